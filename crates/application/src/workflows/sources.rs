//! Lists the sources, and switches them on and off.

use std::path::PathBuf;

use hoarder_domain::{
    Time,
    archive::Provider,
    settings::{Edit, Sources},
};

use super::App;
use crate::{
    Error, Result,
    replica::{self, Consent},
    sources::Source,
};

/// A supported source, and its state on this machine.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceStatus {
    /// The source's name as people type it, such as `codex`.
    pub provider: Provider,
    /// The source's name in a sentence, such as `Codex`.
    pub title: &'static str,
    /// Whether it is an account's export, which is imported from a file. That is never installed
    /// or enabled.
    pub export: bool,
    /// Whether the source has been used on this machine.
    pub installed: bool,
    /// Whether a handoff can start its agent on a brief.
    pub takes_briefs: bool,
    /// Whether its sessions are collected.
    pub enabled: bool,
    /// Whether its sessions are uploaded to the bucket. `None` unless S3 is selected.
    pub uploaded: Option<bool>,
    /// The folders that are searched for its sessions.
    pub folders: Vec<PathBuf>,
    /// When an import, a sweep or the watcher last scanned its folders or read one of its sessions.
    pub last_import: Option<Time>,
}

impl SourceStatus {
    /// If S3 is selected but its sessions stay local, a sentence that says how to upload them.
    pub fn local_notice(&self) -> Option<String> {
        (self.uploaded == Some(false)).then(|| replica::stays_local(self.title, &self.provider))
    }
}

/// Every supported source.
pub fn sources(app: &App) -> Vec<SourceStatus> {
    // An unreadable consent must not fail an import, so it counts as allowing nothing.
    let nothing = Consent { confirmed: true, ..Consent::default() };
    let consent = Consent::selected(&app.replica).unwrap_or(Some(nothing));
    let status = |source: &dyn Source| SourceStatus {
        provider: source.name(),
        title: source.title(),
        export: source.is_export(),
        installed: source.is_installed(),
        takes_briefs: source.resumer().start_command("").is_some(),
        enabled: app.archive.sources.collects(source),
        uploaded: consent.as_ref().map(|consent| consent.permits(&source.name())),
        folders: source.folders().into_iter().map(|folder| folder.path).collect(),
        last_import: app.archive.cache.last_import(&source.name()),
    };
    app.archive.sources.all().map(status).collect()
}

/// Replaces the choice of sources.
pub fn set_sources(app: &App, sources: Sources) -> Result<()> {
    if let Sources::Listed(names) = &sources {
        names.iter().try_for_each(|name| check_is_agent(app, name))?;
    }
    edit_sources(app, &Edit::Sources(sources))
}

/// Switches some sources on or off, and leaves the others as they are.
pub fn switch_sources(app: &App, names: Vec<Provider>, on: bool) -> Result<()> {
    names.iter().try_for_each(|name| check_is_agent(app, name))?;
    let installed =
        app.archive.sources.all().filter(|it| it.is_installed()).map(Source::name).collect();
    edit_sources(app, &Edit::SwitchSources { names, on, installed })
}

fn check_is_agent(app: &App, name: &Provider) -> Result<()> {
    let source = app.archive.sources.named(name)?;
    if !source.is_export() {
        return Ok(());
    }
    Err(Error::Refused(format!(
        "{} is read from an export, so it is never on or off; run `hoarder import FILE`",
        source.title()
    )))
}

fn edit_sources(app: &App, edit: &Edit) -> Result<()> {
    replica::pin_consents(&app.replica)?;
    app.settings_file.edit(edit)
}
