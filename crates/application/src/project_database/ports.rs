//! What project databases need from SQLite.

use std::path::Path;

use hoarder_domain::conversation::{Entry, Opening};

use super::DatabaseError;
use crate::{Cancel, Result};

/// Databases in pi-archive's layout.
pub trait ProjectDatabases: Send + Sync {
    /// Opens ours at `path`, or creates it. `prepare` runs first, once it is clear that nobody
    /// else's is there.
    fn open(
        &self,
        path: &Path,
        cancel: &Cancel,
        prepare: &dyn Fn() -> Result<()>,
    ) -> Result<Box<dyn ProjectDatabase>>;

    /// Removes every trace of the session `id` from ours at `path`, if there is a database. Fails
    /// if that is somebody else's.
    fn erase(&self, path: &Path, id: &str, cancel: &Cancel) -> Result<()>;
}

/// Our database in one project.
pub trait ProjectDatabase {
    /// Whether it has once been given all of the project's sessions.
    fn is_filled(&self) -> Result<bool, DatabaseError>;

    /// Records that it has.
    fn set_filled(&self) -> Result<(), DatabaseError>;

    /// Removes what its files still hold of deleted rows.
    fn scrub(&self) -> Result<(), DatabaseError>;

    /// Starts a transaction on one session. Dropping it rolls back.
    fn session<'a>(&'a self, id: &'a str) -> Result<Box<dyn SessionRows + 'a>, DatabaseError>;
}

/// One session's rows, while no other process can write.
pub trait SessionRows {
    /// What the last commit left for the next.
    fn progress(&self) -> Result<Option<String>, DatabaseError>;

    /// Removes its entries.
    fn clear(&self) -> Result<(), DatabaseError>;

    /// Adds an entry, and says whether its id was new.
    fn add(&self, entry: &Entry, parent: Option<&str>, raw: &str) -> Result<bool, DatabaseError>;

    /// Describes the session, and makes it all visible.
    fn commit(
        self: Box<Self>,
        opening: &Opening,
        file: &str,
        bytes: u64,
        progress: &str,
    ) -> Result<(), DatabaseError>;
}
