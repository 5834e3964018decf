//! Reads what the five tools that Hoarder replaces have left on this machine.

mod installed;
mod pi_archive;

use std::{
    fs,
    path::{Path, PathBuf},
};

use hoarder_application::{
    Cancel, Result,
    predecessors::{Predecessors, ReplacedTool, Snapshot},
};

use crate::sqlite::project;

/// The folders in which the replaced tools are looked for.
#[derive(Debug)]
pub struct LocalPredecessors {
    /// Pi's agent folder.
    pub agent_dir: PathBuf,
    /// The folder that Pi would be started in.
    pub current_dir: PathBuf,
    /// Where a database is copied to be read.
    pub temp_dir: PathBuf,
}

impl Predecessors for LocalPredecessors {
    fn installed(&self) -> Vec<ReplacedTool> {
        installed::installed(&self.agent_dir, &self.current_dir.join(".pi"))
    }

    fn snapshot(&self, path: &Path, cancel: &Cancel) -> Result<Option<Box<dyn Snapshot>>> {
        if !path.is_file() {
            return Ok(None);
        }
        let _lock = project::lock(cancel)?;
        if !project::is_database(path) {
            return Ok(None);
        }
        Ok(Some(Box::new(pi_archive::Copied::of(path, &self.temp_dir)?)))
    }
}

/// The archive at pi-session-hoarder's fixed path, if there is one and it is not `in_use`.
pub fn old_archive(home: &Path, in_use: &Path) -> Option<PathBuf> {
    let old = home.join(".pi/agent/session-hoarder");
    let is_in_use = fs::canonicalize(&old).ok() == fs::canonicalize(in_use).ok();
    (!is_in_use && old.join("catalog").is_dir()).then_some(old)
}
