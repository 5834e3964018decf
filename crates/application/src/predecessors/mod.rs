//! Imports the data of the five tools that Hoarder replaces: pi-session-hoarder, pi-archive, Hansard,
//! pi-session-search and pi-goosedump.

mod pi_archive;
mod pi_session_hoarder;

use std::path::{Path, PathBuf};

pub(crate) use pi_archive::PiArchives;
pub(crate) use pi_session_hoarder::import_bucket;

use crate::{Cancel, Result, project_database::DatabaseError, sources::Header};

/// What the replaced tools have left on this machine.
pub trait Predecessors: Send + Sync {
    /// The replaced tools that are still installed in Pi.
    fn installed(&self) -> Vec<ReplacedTool>;

    /// A private copy of the file at `path`, if it is a database. The file is only read.
    fn snapshot(&self, path: &Path, cancel: &Cancel) -> Result<Option<Box<dyn Snapshot>>>;
}

/// An installed tool that Hoarder replaces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReplacedTool {
    /// The tool's name.
    pub name: &'static str,
    /// How to remove the tool, as a phrase such as "run `pi remove npm:x`".
    pub removal: String,
}

/// A copy of a pi-archive database. Dropping this deletes the copy and the files extracted from it.
pub trait Snapshot {
    /// Each session, with the file that it was read from.
    fn sessions(&self) -> Result<Vec<(Header, Option<PathBuf>)>, DatabaseError>;

    /// Rebuilds a session's file under `name`, dated by its last entry. `None` if it is empty.
    fn extract(&self, id: &str, name: &str) -> Result<Option<PathBuf>, DatabaseError>;
}
