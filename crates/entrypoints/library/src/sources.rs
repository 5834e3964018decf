//! The handle's methods for the agents that it collects from.

use hoarder_application::archive::{self, ports::Agent};

use crate::{
    Environment, Hoarder, Import, ImportOptions, Provider, Result, SourceStatus, Sources, builder,
};

/// The sources. While S3 is selected, what they add to the archive is uploaded like all else.
impl Hoarder {
    /// The names of the supported agents.
    pub fn providers() -> Vec<Provider> {
        builder::agents(&Environment::at("/")).all().map(Agent::provider).collect()
    }

    /// Every supported agent, and whether it is installed and collected from.
    pub async fn sources(&self) -> Result<Vec<SourceStatus>> {
        self.job.run(|run| Ok(archive::sources(run))).await
    }

    /// Replaces the choice of sources in the user's settings.
    pub async fn set_sources(&self, sources: Sources) -> Result<()> {
        self.job.run(move |run| archive::set_sources(run, sources)).await
    }

    /// Switches some sources on or off. Switching one off ends [`Sources::Auto`].
    pub async fn switch_sources(&self, names: Vec<Provider>, on: bool) -> Result<()> {
        self.job.run(move |run| archive::switch_sources(run, names, on)).await
    }

    /// Like [`Hoarder::import`] for one agent's sessions alone, even if that source is off.
    pub async fn import_source(&self, source: Provider, options: ImportOptions) -> Result<Import> {
        let mut only = self.clone();
        only.job = self.job.collecting_only(source)?;
        only.import(options).await
    }
}
