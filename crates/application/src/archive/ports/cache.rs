use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    time::SystemTime,
};

use hoarder_domain::{
    Digest, Time,
    archive::{CatalogKey, Provider},
};
use serde::{Deserialize, Serialize};

use crate::{
    Error, Result,
    sources::{SidecarRef, Stamp},
};

/// Caches what is known about this machine's session files.
///
/// It only saves work and explains failures, so losing it loses no data. Only forgetting can fail: an
/// unreadable entry counts as absent, and a failed write is ignored.
pub trait FileCache: Send + Sync {
    /// What is known about the file at `path`.
    fn file(&self, path: &Path) -> Option<CachedFile>;

    /// What is known about every file.
    fn files(&self) -> Vec<CachedFile>;

    /// Replaces what is known about a file.
    fn set_file(&self, file: &CachedFile);

    /// Removes what is known about a file, and its failure.
    fn forget(&self, path: &Path) -> Result<()>;

    /// Why the last checkpoint of the file at `path` failed, if it did.
    fn failure(&self, path: &Path) -> Option<Failure>;

    /// The failures of all files.
    fn failures(&self) -> Vec<Failure>;

    /// Replaces or clears the failure of the file at `path`.
    fn set_failure(&self, path: &Path, failure: Option<&Failure>);

    /// The latest failure of any kind, even one that has since been cleared.
    fn last_failure(&self) -> Option<Failure>;

    /// The stray files: sessions that an agent has used outside its usual folders.
    fn strays(&self) -> Vec<PathBuf>;

    /// Adds a stray file, or records that it is still in use.
    fn add_stray(&self, path: &Path);

    /// Removes a stray file, unless it was in use at `unused_since` or later.
    fn expire_stray(&self, path: &Path, unused_since: SystemTime);

    /// When a source was last imported from.
    fn last_import(&self, source: &Provider) -> Option<Time>;

    /// Records that a source was imported from just now.
    fn mark_import(&self, source: &Provider);

    /// The machine that each session from another machine came from.
    fn origins(&self) -> Origins;

    /// Replaces the origins.
    fn set_origins(&self, origins: &Origins);
}

/// Machines' names, by the text of a session's [`CatalogKey`].
pub type Origins = HashMap<String, String>;

/// Lists new revisions, so that derived data such as the index can catch up after a crash. Like
/// [`FileCache`], it cannot fail.
pub trait NewRevisions: Send + Sync {
    /// The session and number of each revision that no reader has processed yet. A revision is
    /// listed just before its commit, so it may not exist.
    fn all(&self) -> Vec<(CatalogKey, u32)>;

    /// Adds a revision to the list, or removes it.
    fn set(&self, key: &CatalogKey, revision: u32, is_new: bool);
}

/// What is known about one session file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CachedFile {
    /// The file's path.
    pub path: PathBuf,
    /// The working folder that its header named.
    pub cwd: Option<String>,
    /// The folder for which the session was restored or resumed, if that differs from `cwd`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub placed_in: Option<String>,
    /// The file's last checkpoint. `None` if its project opted out.
    pub archived: Option<Archived>,
}

impl CachedFile {
    /// Every folder that the session is known to work in.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &str> {
        let moved_to = self.archived.as_ref().and_then(|archived| archived.scan.moved_to.as_ref());
        self.cwd.iter().chain(moved_to).chain(&self.placed_in).map(String::as_str)
    }
}

/// A file's state at its last checkpoint.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Archived {
    /// The key of the session's catalog.
    pub key: CatalogKey,
    /// The session's id.
    pub id: String,
    /// The file's state before it was read.
    pub stamp: Stamp,
    /// The file was read so soon after a write that another write might not have changed the stamp.
    pub racy: bool,
    /// The digest of the revision that holds the file's bytes.
    pub digest: Digest,
    /// The file was that whole revision, and not just a part of it.
    pub exact: bool,
    /// The file came from a partial restore, so some objects of that revision are known to be lost.
    pub salvaged: bool,
    /// How far the file was searched for sidecars.
    pub scan: Scan,
}

/// The result of searching a file for sidecars. The next search continues from it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scan {
    /// The offset after the last line feed.
    pub offset: u64,
    /// The number of line feeds before `offset`.
    pub lines: u64,
    /// The first reference to each path.
    pub sidecars: Vec<SidecarRef>,
    /// The last working folder to which a line moved the session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<String>,
    /// The source's [`scan_version`](crate::sources::Format::scan_version) at the time.
    #[serde(default)]
    pub version: u32,
}

/// Consecutive failed checkpoints of one file, or consecutive failed uploads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// The file, or the bucket's address.
    pub path: PathBuf,
    /// The last error, with its hint.
    pub message: String,
    /// When the first attempt failed.
    pub since: Time,
    /// When the last attempt failed.
    pub last_at: Time,
    /// How many attempts failed.
    pub attempts: u32,
}

impl Failure {
    /// Adds `error` to the `earlier` failures, if there are any.
    pub(crate) fn after(earlier: Option<Self>, path: &Path, error: &Error) -> Self {
        let now = SystemTime::now().into();
        Self {
            path: path.to_owned(),
            message: error.explained(),
            since: earlier.as_ref().map_or(now, |earlier| earlier.since),
            last_at: now,
            attempts: earlier.map_or(1, |earlier| earlier.attempts.saturating_add(1)),
        }
    }
}
