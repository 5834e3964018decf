use std::path::PathBuf;

use hoarder_domain::archive::Provider;
use serde::Serialize;

use super::{Installer, ports::Owner};
use crate::{Error, Result};

/// What setup does, or did, for one agent or for the watcher.
#[derive(Debug)]
#[non_exhaustive]
pub struct SetupStep {
    /// The agent, or `None` for the watcher.
    pub source: Option<Provider>,
    /// Its name in a sentence.
    pub title: String,
    /// The agent's settings, or the service's file.
    pub file: Option<PathBuf>,
    /// What happens to Hoarder's entry.
    pub action: SetupAction,
    /// The other program's command that adds or updates the entry.
    pub command: Option<String>,
    /// What the user can do by hand, if setup cannot do it.
    pub instructions: Option<String>,
    /// Why the step failed.
    pub error: Option<Error>,
}

/// What happens to Hoarder's entry in an agent's settings, or to the watcher's service.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum SetupAction {
    /// There is none, and it is added.
    Add,
    /// Setup's own names another program or other folders, or was not finished.
    Update,
    /// It is removed.
    Remove,
    /// It has already been removed.
    Gone,
    /// It is already as it should be.
    Unchanged,
    /// The user made or changed it, so it is left alone.
    Keep,
    /// Only the user can add it.
    Manual,
    /// It could not be read or changed.
    Failed,
}

impl SetupStep {
    pub(super) fn new(title: impl Into<String>, action: SetupAction) -> Self {
        let (source, file, command, instructions, error) = Default::default();
        Self { source, title: title.into(), file, action, command, instructions, error }
    }

    /// A step for `owner`, which changes nothing so far.
    pub(super) fn of(installer: &Installer, owner: &Owner, file: Option<PathBuf>) -> Self {
        let (source, title) = match owner {
            Owner::Agent(name) => {
                let title = installer.sources.named(name).map_or(name.as_str(), |it| it.title());
                (Some(name.clone()), title)
            }
            Owner::Service(_) => (None, WATCHER),
        };
        Self { source, file, ..Self::new(title, SetupAction::Unchanged) }
    }

    /// Takes the outcome of the step's work. Only a cancellation stops the other steps.
    pub(super) fn after(self, outcome: Result<SetupAction>) -> Result<Self> {
        match outcome {
            Ok(action) => Ok(Self { action, ..self }),
            Err(Error::Cancelled) => Err(Error::Cancelled),
            Err(error) => Ok(Self { action: SetupAction::Failed, error: Some(error), ..self }),
        }
    }
}

pub(super) const WATCHER: &str = "Watcher";
