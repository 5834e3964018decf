//! What projects need from the world.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use hoarder_domain::{Digest, Repository, projects::History, settings::ProjectSettings};
use serde::{Deserialize, Serialize};

use crate::Result;

/// The folders in which people work.
pub trait ProjectFolders: Send + Sync {
    /// The project of the working folder `cwd`, which need not exist.
    fn repository(&self, cwd: &str) -> Repository;

    /// The hash of the commit that the history in `folder` begins with, if it has one.
    fn first_commit(&self, folder: &Path) -> Option<String>;

    /// Whether the repository in `folder` has the commit with this hash.
    fn has_commit(&self, folder: &Path, hash: &str) -> bool;

    /// `folder` with the symlinks in its existing part resolved.
    fn real_path(&self, folder: &Path) -> PathBuf;

    /// Whether `folder` is still there.
    fn exists(&self, folder: &Path) -> bool;

    /// The top level of the Git worktree in or above `folder`.
    fn worktree_root(&self, folder: &Path) -> Option<PathBuf>;

    /// All worktrees of the repository, if `folder` is the top level of one.
    fn checkouts(&self, folder: &Path) -> Option<Checkouts>;

    /// Hoarder's settings in exactly this folder.
    fn settings(&self, folder: &Path) -> ProjectSettings;
}

/// Where a Git repository is on this machine. All paths are real ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkouts {
    /// The Git folder that its worktrees share.
    pub git_folder: PathBuf,
    /// The top level of each worktree.
    pub worktrees: Vec<PathBuf>,
    /// The worktree that holds the Git folder. A bare repository has none.
    pub main: Option<PathBuf>,
}

/// Remembers the first commit of each repository that has no remote, to recognise the repository
/// after its folder is renamed. Git cannot be asked about the old folder, so histories are kept
/// outside the index and the cache.
pub trait Histories: Send + Sync {
    /// Each history, by the project id that comes from its folder's path.
    fn all(&self) -> Result<HashMap<Digest, History>>;

    /// Adds or replaces a history.
    fn set(&self, id: Digest, history: &History) -> Result<()>;
}

/// The projects that said `enabled: false`, kept durably so that an opt-out outlasts its folder.
pub trait OptOuts: Send + Sync {
    /// Every remembered opt-out.
    fn all(&self) -> Result<Vec<OptOut>>;

    /// Adds an opt-out, replacing any for the same folder.
    fn remember(&self, opt_out: &OptOut) -> Result<()>;

    /// Removes the opt-out of `folder`.
    fn forget(&self, folder: &Path) -> Result<()>;
}

/// A folder in and below which no session is to be archived.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OptOut {
    /// Its real path.
    pub folder: PathBuf,
    /// The folders in other worktrees that it has been seen to cover, which may be gone by now.
    #[serde(default)]
    pub also: BTreeSet<PathBuf>,
}

impl OptOut {
    /// Its own folder and all others that it has been seen to cover.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &Path> {
        [&self.folder].into_iter().chain(&self.also).map(PathBuf::as_path)
    }
}

/// Where Hoarder runs: the user's folders, and Pi's decisions about trust.
pub trait Host: Send + Sync {
    /// The user's saved decision whether to trust the project in `folder`.
    fn trusts(&self, folder: &Path) -> Option<bool>;

    /// The folder that the user is in.
    fn current_dir(&self) -> &Path;

    /// The user's home folder.
    fn home(&self) -> Option<&Path>;
}
