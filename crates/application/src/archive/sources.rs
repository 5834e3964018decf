//! The agents whose sessions are collected.

use std::{collections::BTreeSet, path::PathBuf};

use hoarder_domain::{
    Time,
    archive::Provider,
    settings::{Edit, Sources},
};

use super::{
    Checkpoint, Run, Skip,
    job::Collecting,
    ports::{Agent, Consent},
};
use crate::{Result, replica};

/// A supported agent, and how it stands on this machine.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceStatus {
    /// Its name, as people type it.
    pub provider: Provider,
    /// Its name in a sentence.
    pub title: &'static str,
    /// Whether it has been used here.
    pub installed: bool,
    /// Whether its sessions are collected.
    pub enabled: bool,
    /// Whether they go to the bucket: `None` unless S3 is selected.
    pub uploaded: Option<bool>,
    /// Where they are looked for.
    pub folders: Vec<PathBuf>,
    /// When an import, a sweep or the watcher last went through those, or read one of its sessions.
    pub last_import: Option<Time>,
}

impl SourceStatus {
    /// If S3 is selected and its sessions stay local, a sentence on that and what changes it.
    pub fn local_notice(&self) -> Option<String> {
        (self.uploaded == Some(false)).then(|| replica::stays_local(self.title, &self.provider))
    }
}

/// Every supported agent.
pub fn sources(run: &Run) -> Vec<SourceStatus> {
    // No import may fail for this. What cannot be read lets nothing go up.
    let nothing = Consent { confirmed: true, ..Consent::default() };
    let consent = Consent::selected(run).unwrap_or(Some(nothing));
    let status = |agent: &dyn Agent| SourceStatus {
        provider: agent.provider(),
        title: agent.title(),
        installed: agent.is_installed(),
        enabled: run.collects(agent),
        uploaded: consent.as_ref().map(|it| it.permits(&agent.provider())),
        folders: agent.folders().into_iter().map(|folder| folder.path).collect(),
        last_import: run.notes.last_import(&agent.provider()),
    };
    run.agents.all().map(status).collect()
}

/// Replaces the choice of sources.
pub fn set_sources(run: &Run, sources: Sources) -> Result<()> {
    if let Sources::Listed(names) = &sources {
        names.iter().try_for_each(|name| run.agents.named(name).map(drop))?;
    }
    edit_sources(run, &Edit::Sources(sources))
}

/// Switches some sources on or off, and leaves the others as they are.
pub fn switch_sources(run: &Run, names: Vec<Provider>, on: bool) -> Result<()> {
    names.iter().try_for_each(|name| run.agents.named(name).map(drop))?;
    let installed = run.agents.all().filter(|it| it.is_installed()).map(Agent::provider).collect();
    edit_sources(run, &Edit::SwitchSources { names, on, installed })
}

fn edit_sources(run: &Run, edit: &Edit) -> Result<()> {
    replica::pin_consents(run)?;
    run.settings_file.edit(edit)
}

impl Run {
    /// Notes that an import has just read these files, and if it was `whole` every installed source
    /// and every stray file.
    pub(crate) fn note_import(&self, checkpoints: &[Checkpoint], whole: bool) {
        let read = checkpoints.iter().filter_map(|it| Some(it.saved()?.session.provider.clone()));
        let searched =
            self.agents.all().filter(|it| whole && self.collects(*it) && it.is_installed());
        for source in read.chain(searched.map(Agent::provider)).collect::<BTreeSet<_>>() {
            self.notes.mark_import(&source);
        }
        if whole {
            super::strays::expire(self);
        }
    }

    /// Whether `agent` is a source.
    pub(crate) fn collects(&self, agent: &dyn Agent) -> bool {
        match (&self.collecting, &self.settings.sources) {
            (Collecting::Only(only), _) => *only == agent.provider(),
            (_, Sources::Listed(names)) => names.contains(&agent.provider()),
            (_, Sources::Unset) if agent.provider() == Provider::pi() => true,
            (Collecting::InsidePi, Sources::Unset) => false,
            (_, Sources::Unset | Sources::Auto) => agent.is_installed(),
        }
    }

    /// The name of `source` in a sentence, even if only a newer Hoarder knows it.
    pub(crate) fn title_of(&self, source: &Provider) -> String {
        self.agents.named(source).map_or(source.as_str(), |agent| agent.title()).into()
    }

    /// Why a session of `agent` is left out, if it is. One that the user has `named` needs no
    /// enabled source.
    pub(crate) fn leaves_out(&self, agent: &dyn Agent, named: bool) -> Option<Skip> {
        match &self.collecting {
            _ if self.collects(agent) => None,
            Collecting::Only(_) => Some(Skip::NoSession("it is another agent's session")),
            _ => (!named).then(|| Skip::SourceOff(agent.provider())),
        }
    }
}
