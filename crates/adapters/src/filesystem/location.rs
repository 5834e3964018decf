//! Distinguishes an archive on an unmounted disk from one that has not been created yet.

use std::path::{Path, PathBuf};

use hoarder_application::{Error, OrLog, Result, workflows::ports::Location};
use hoarder_domain::{Digest, settings::Settings};

use super::{disk::parent, replace_file};

/// An existing archive has at least one of these folders.
const CONTENTS: [&str; 5] = ["catalog", "history", "objects", "memory", "opt-outs"];

/// An archive's folder, and a record beside the settings that says an archive was created there.
#[derive(Clone, Debug)]
pub struct FsLocation {
    pub(super) root: PathBuf,
    /// `None` for an archive inside Pi's folder, which cannot be unmounted separately.
    record: Option<PathBuf>,
}

impl FsLocation {
    /// The folder `root`, which `settings` chose.
    pub fn new(root: &Path, settings: &Settings) -> Self {
        let name = Digest::of(root.as_os_str().as_encoded_bytes()).short();
        let record = parent(&settings.file).join("session-hoarder-roots").join(name);
        let elsewhere = settings.storage_root.is_some() || root.is_symlink();
        Self { root: root.to_owned(), record: elsewhere.then_some(record) }
    }
}

impl From<PathBuf> for FsLocation {
    fn from(root: PathBuf) -> Self {
        Self { root, record: None }
    }
}

impl Location for FsLocation {
    fn check(&self) -> Result<()> {
        let Some(record) = &self.record else { return Ok(()) };
        // The record is written after the archive, so check it first to avoid a race.
        let recorded = record.exists();
        let mut is_there = false;
        for folder in CONTENTS.map(|name| self.root.join(name)) {
            is_there = is_there || folder.try_exists().map_err(Error::io("read", &self.root))?;
        }
        if recorded && !is_there {
            return Err(Error::ArchiveMissing { root: self.root.clone(), record: record.clone() });
        }
        if is_there && !recorded {
            // Settings on a read-only disk must not stop the archive. The next task tries again.
            replace_file(record, format!("{}\n", self.root.display()).as_bytes())
                .or_log("record where the archive is");
        }
        Ok(())
    }
}
