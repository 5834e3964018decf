use std::path::{Path, PathBuf};

use hoarder_domain::{Repository, settings::ProjectSettings};
use serde::{Deserialize, Serialize};

use crate::Result;

/// The folders in which people work.
pub trait Projects: Send + Sync {
    /// The project of the working folder `cwd`, which need not exist.
    fn repository(&self, cwd: &str) -> Repository;

    /// `folder` with the symlinks in its existing part resolved.
    fn real_path(&self, folder: &Path) -> PathBuf;

    /// Whether `folder` is still there.
    fn exists(&self, folder: &Path) -> bool;

    /// The top level of the Git worktree in or above `folder`.
    fn worktree_root(&self, folder: &Path) -> Option<PathBuf>;

    /// Hoarder's settings in exactly this folder.
    fn settings(&self, folder: &Path) -> ProjectSettings;
}

/// The projects that said `enabled: false`, kept durably so that it outlasts their folders.
pub trait OptOuts: Send + Sync {
    /// All of them.
    fn all(&self) -> Result<Vec<OptOut>>;

    /// Adds one, or replaces that of the same folder.
    fn remember(&self, opt_out: &OptOut) -> Result<()>;

    /// Removes that of `folder`.
    fn forget(&self, folder: &Path) -> Result<()>;
}

/// A folder whose sessions are not to be archived.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OptOut {
    /// Its real path.
    pub folder: PathBuf,
    /// It is the top of a worktree, so it speaks for the folders below it too.
    pub worktree: bool,
}
