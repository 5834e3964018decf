use std::path::Path;

use hoarder_domain::settings::{Edit, Settings};

use crate::Result;

/// The user's own settings file.
pub trait SettingsFile: Send + Sync {
    /// The settings as they are now.
    fn read(&self) -> Result<Settings>;

    /// Where the file is, or would be.
    fn path(&self) -> &Path;

    /// Changes the file in one step.
    fn edit(&self, edit: &Edit) -> Result<()>;
}
