//! What project databases need from SQLite.

use std::path::Path;

use hoarder_domain::conversation::{Entry, Opening};

use super::DatabaseError;
use crate::{Cancel, Result};

/// Databases in pi-archive's layout.
pub trait ProjectDatabases: Send + Sync {
    /// Opens or creates Hoarder's database at `path`. `prepare` runs first, but only after checking
    /// that no other program's database is there.
    fn open(
        &self,
        path: &Path,
        cancel: &Cancel,
        prepare: &dyn Fn() -> Result<()>,
    ) -> Result<Box<dyn ProjectDatabase>>;

    /// Removes every trace of the session `id` from the database at `path`, if there is one. Fails
    /// if another program wrote it.
    fn erase(&self, path: &Path, id: &str, cancel: &Cancel) -> Result<()>;
}

/// Hoarder's database in one project.
pub trait ProjectDatabase {
    /// Whether all of the project's sessions have been written at least once.
    fn is_filled(&self) -> Result<bool, DatabaseError>;

    /// Records that all sessions have been written.
    fn set_filled(&self) -> Result<(), DatabaseError>;

    /// Erases what remains of deleted rows from the database's files.
    fn scrub(&self) -> Result<(), DatabaseError>;

    /// Starts a transaction on one session. Dropping it rolls back.
    fn session<'a>(&'a self, id: &'a str) -> Result<Box<dyn SessionRows + 'a>, DatabaseError>;
}

/// A write transaction on one session's rows. No other process can write meanwhile.
pub trait SessionRows {
    /// The progress that the last commit stored.
    fn progress(&self) -> Result<Option<String>, DatabaseError>;

    /// Removes the session's entries.
    fn clear(&self) -> Result<(), DatabaseError>;

    /// Adds an entry, and says whether its id was new.
    fn add(&self, entry: &Entry, parent: Option<&str>, raw: &str) -> Result<bool, DatabaseError>;

    /// Writes the session's own row, and commits.
    fn commit(
        self: Box<Self>,
        opening: &Opening,
        file: &str,
        bytes: u64,
        progress: &str,
    ) -> Result<(), DatabaseError>;
}
