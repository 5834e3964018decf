use hoarder_domain::settings::Settings;

use crate::Result;

/// The user's own settings file.
pub trait SettingsFile: Send + Sync {
    /// The settings as they are now.
    fn read(&self) -> Result<Settings>;
}
