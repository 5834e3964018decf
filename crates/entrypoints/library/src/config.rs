//! The user's settings file, apart from any archive.

use std::path::Path;

use hoarder_adapters::filesystem::FsSettings;
use hoarder_application::{replica::pin_consents, workflows::ports::SettingsFile};
use hoarder_domain::settings::{Assignment, Edit};

use crate::{Environment, Error, Hoarder, Result, Settings};

/// The user's settings file. It needs no archive, so it can correct a `storageRoot` that keeps the
/// archive from opening. Its methods read and write one small file on the calling thread.
#[derive(Debug)]
pub struct Config {
    file: FsSettings,
    environment: Environment,
}

impl Config {
    /// The file in the agent folder of `environment`.
    pub fn of(environment: &Environment) -> Self {
        let file = FsSettings::in_folder(&environment.agent_dir);
        Self { file, environment: environment.clone() }
    }

    /// Where it is, or would be.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// The settings as they are now.
    pub fn read(&self) -> Result<Settings> {
        self.file.read()
    }

    /// Sets one key atomically, and keeps all others. `value` is JSON, or bare text where the key
    /// takes text. Only [`Hoarder::select_s3`](crate::Hoarder::select_s3) chooses a bucket.
    pub fn set(&self, key: &str, value: &str) -> Result<()> {
        let assignment = Assignment::parse(key, value).map_err(Error::Refused)?;
        if key == "sources"
            && let Ok(hoarder) = Hoarder::builder(self.environment.clone()).open()
        {
            hoarder.job.run_here(|app| pin_consents(&app.replica))?;
        }
        self.file.edit(&Edit::Set(assignment))
    }
}
