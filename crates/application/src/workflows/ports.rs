//! The ports that only the workflows use.

use std::path::{Path, PathBuf};

use hoarder_domain::settings::{Edit, Settings};

use crate::{Error, Result, sources::SessionFolder};

/// The user's own settings file.
pub trait SettingsFile: Send + Sync {
    /// The settings as they are now.
    fn read(&self) -> Result<Settings>;

    /// Where the file is, or would be.
    fn path(&self) -> &Path;

    /// Changes the file atomically.
    fn edit(&self, edit: &Edit) -> Result<()>;
}

/// Where the archive is kept.
pub trait Location: Send + Sync {
    /// Fails with [`Error::ArchiveMissing`] if an archive was there and is now gone, as when its
    /// disk is not mounted. If an archive is there, records that for later checks.
    fn check(&self) -> Result<()>;
}

/// Reports writes to files.
pub trait FileEvents: Send + Sync {
    /// Calls `on_change` from any thread after a write in `folders`, until the returned guard is
    /// dropped. It gets the paths that changed, or none if they are not known. Also returns an error
    /// for each folder that cannot be watched.
    fn follow(
        &self,
        folders: &[SessionFolder],
        on_change: Box<dyn Fn(Vec<PathBuf>) + Send>,
    ) -> (Box<dyn Send>, Vec<Error>);
}
