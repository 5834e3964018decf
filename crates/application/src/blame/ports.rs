//! What blame needs from a project's files and from Git.

use std::{
    ops::{Range, RangeInclusive},
    path::Path,
};

use hoarder_domain::blame::{Commit, CommitTimes};

use crate::Result;

/// The largest file, and the most of a commit's diff, that is read.
pub const MAX_TEXT_BYTES: u64 = 4_000_000;

/// A project's files and their history. No method changes anything or uses the network. A `name` is
/// a path from the worktree's `root`, and `None` means that Git has no answer.
pub trait CodeHistory: Send + Sync {
    /// Whether there is a file at `path`.
    fn is_file(&self, path: &Path) -> bool;

    /// The text of the file at `path`, unless it is missing or over [`MAX_TEXT_BYTES`].
    fn text(&self, path: &Path) -> Result<Option<String>>;

    /// The text of a file in a commit.
    fn text_at(&self, root: &Path, name: &str, revision: &str) -> Option<String>;

    /// The commits that changed a file, through its renames, newest first.
    fn log(&self, root: &Path, name: &str) -> Option<Vec<FileCommit>>;

    /// The commits that added some or all of a file's lines, in the worktree or in `revision`. Lines
    /// that are not committed are left out.
    fn origins(
        &self,
        root: &Path,
        name: &str,
        revision: Option<&str>,
        lines: Option<&RangeInclusive<usize>>,
    ) -> Option<Vec<Origin>>;

    /// The one commit that a hash, a branch or any other revision names.
    fn commit(&self, root: &Path, revision: &str) -> Option<Commit>;

    /// What a commit added to its first parent.
    fn additions(&self, root: &Path, hash: &str) -> Option<Additions>;

    /// The [safe names](hoarder_domain::archive::SessionId::safe_name) of the sessions whose Git
    /// catalogs a commit adds or changes.
    fn catalogs(&self, root: &Path, hash: &str) -> Vec<String>;
}

/// A commit that changed a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileCommit {
    /// Its hash.
    pub hash: String,
    /// Its dates.
    pub times: CommitTimes,
    /// The file's earlier name, if the commit renamed it.
    pub renamed_from: Option<String>,
    /// The commit deleted the file.
    pub deletes: bool,
}

/// Lines that come from one commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The lines, counted from 0.
    pub lines: Range<usize>,
    /// The commit's hash.
    pub hash: String,
    /// Its dates.
    pub times: CommitTimes,
    /// The file's name in it.
    pub name: String,
}

/// The lines that a commit added.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Additions {
    /// Each file that it added lines to.
    pub files: Vec<FileAdditions>,
    /// The diff is over [`MAX_TEXT_BYTES`], so only its start was read.
    pub is_cut: bool,
}

/// The lines that a commit added to one file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileAdditions {
    /// The file's name, and then its earlier one if the commit renamed it.
    pub names: Vec<String>,
    /// The added lines, with some of the lines around them.
    pub text: String,
    /// Which lines of that text were added, counted from 0.
    pub added: Vec<usize>,
}
