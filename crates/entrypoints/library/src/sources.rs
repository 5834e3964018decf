//! The handle's methods for listing and choosing sources.

use hoarder_application::{sources::Source, workflows};

use crate::{
    Environment, Hoarder, Import, ImportOptions, Provider, Result, SourceStatus, Sources, builder,
};

/// The sources. Collecting from one is not consent to [upload](Hoarder::allow_uploads) it.
impl Hoarder {
    /// The names of the supported sources.
    pub fn providers() -> Vec<Provider> {
        builder::sources(&Environment::at("/")).all().map(Source::name).collect()
    }

    /// Every supported source, and whether it is installed and collected from.
    pub async fn sources(&self) -> Result<Vec<SourceStatus>> {
        self.job.run(|app| Ok(workflows::sources(app))).await
    }

    /// Replaces the choice of sources in the user's settings.
    pub async fn set_sources(&self, sources: Sources) -> Result<()> {
        self.job.run(move |app| workflows::set_sources(app, sources)).await
    }

    /// Switches some sources on or off. This stores a list, unless it adds to [`Sources::Auto`].
    pub async fn switch_sources(&self, names: Vec<Provider>, on: bool) -> Result<()> {
        self.job.run(move |app| workflows::switch_sources(app, names, on)).await
    }

    /// A handle for Pi's extension, which collects only from Pi unless the user has set `sources`.
    #[must_use]
    pub fn inside_pi(&self) -> Self {
        Self { job: self.job.inside_pi(), ..self.clone() }
    }

    /// Like [`Hoarder::import`] for one source alone, even if that source is off.
    pub async fn import_source(&self, source: Provider, options: ImportOptions) -> Result<Import> {
        Self { job: self.job.collecting_only(source)?, ..self.clone() }.import(options).await
    }
}
