//! The agents whose sessions are collected.

use hoarder_domain::settings::Sources;

use super::{
    Run,
    ports::{Agent, SessionFolder},
};

/// The session folders of the enabled sources, which need not exist.
pub fn source_folders(run: &Run) -> Vec<SessionFolder> {
    run.agents.all().filter(|agent| run.collects(*agent)).flat_map(Agent::folders).collect()
}

impl Run {
    /// Whether the user's settings make `agent` a source.
    pub(crate) fn collects(&self, agent: &dyn Agent) -> bool {
        match &self.settings.sources {
            Sources::Auto => agent.is_installed(),
            Sources::Listed(names) => names.contains(&agent.provider()),
        }
    }
}
