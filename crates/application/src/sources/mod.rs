//! Where sessions come from: the supported sources, which of them are on, and their files.

mod files;
mod port;
mod reader;
mod registry;

use std::{
    path::Path,
    sync::{Arc, OnceLock},
};

pub use files::{Files, NewFile, Refusal, SourceFile, Stamp};
use hoarder_domain::{
    archive::{CatalogKey, Provider, SessionId},
    settings,
};
pub use port::{Agent, Base, Habits, Header, Recognition, SessionFolder, SidecarRef, WorksIn};
pub(crate) use port::{Captures, MAX_LINE_BYTES};
pub use reader::{Item, LineProblem, LineReader};
pub use registry::Registry;

use crate::{Result, Task};

/// The largest sidecar that is captured.
const MAX_SIDECAR_BYTES: u64 = 4_000_000_000;

/// Which sources are collected from.
#[derive(Clone)]
pub(crate) enum Collecting {
    /// Those that the settings name, or else all that are installed.
    Enabled,
    /// Those that the settings name, or else only Pi.
    InsidePi,
    /// This one, whatever the settings say.
    Only(Provider),
}

/// The sources, as one task sees them.
pub struct Sources {
    task: Arc<Task>,
    registry: Registry,
    pub(crate) files: Arc<dyn Files>,
    pub(crate) collecting: Collecting,
    /// Each source's folders, in the registry's order.
    folders: OnceLock<Vec<Vec<SessionFolder>>>,
}

impl Sources {
    pub(crate) fn new(
        task: Arc<Task>,
        registry: Registry,
        files: Arc<dyn Files>,
        collecting: Collecting,
    ) -> Self {
        Self { task, registry, files, collecting, folders: OnceLock::new() }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &dyn Agent> {
        self.registry.all()
    }

    /// The agent of all that the replaced tools stored.
    pub(crate) fn pi(&self) -> &dyn Agent {
        self.registry.pi()
    }

    pub(crate) fn named(&self, provider: &Provider) -> Result<&dyn Agent> {
        self.registry.named(provider)
    }

    /// The agent whose session `id` is filed under `key`.
    pub(crate) fn filed_under(&self, key: &CatalogKey, id: &str) -> Option<&dyn Agent> {
        self.all().find(|agent| key.fits(&SessionId { provider: agent.provider(), id: id.into() }))
    }

    /// Whether some agent gives its spill files such a name.
    pub(crate) fn is_spill_name(&self, name: &str) -> bool {
        self.all().any(|agent| agent.is_spill_name(name))
    }

    /// The agent to whom `look` shows a session, starting with `likely`. If there is none, what it
    /// shows to `likely`.
    pub(crate) fn recognise<'a, E>(
        &'a self,
        likely: &'a dyn Agent,
        mut look: impl FnMut(&dyn Agent) -> Result<Recognition, E>,
    ) -> Result<(&'a dyn Agent, Recognition), E> {
        let first = look(likely)?;
        if let Recognition::Foreign(_) = first {
            for other in self.all().filter(|agent| agent.provider() != likely.provider()) {
                if let session @ Recognition::Session(_) = look(other)? {
                    return Ok((other, session));
                }
            }
        }
        Ok((likely, first))
    }

    /// The agent with the innermost folder around `path`, or else Pi.
    pub(crate) fn at(&self, path: &Path) -> &dyn Agent {
        let folders = self.folders.get_or_init(|| self.all().map(Agent::folders).collect());
        let inside = self.all().zip(folders).filter_map(|(agent, folders)| {
            let around = folders.iter().filter(|folder| folder.holds(path));
            Some((around.map(|folder| folder.path.components().count()).max()?, agent))
        });
        inside.max_by_key(|(depth, _)| *depth).map_or(self.pi(), |(_, agent)| agent)
    }

    /// Whether a file is named like the sessions of the folder that it is in.
    pub(crate) fn may_be_session(&self, path: &Path) -> bool {
        self.at(path).may_be_session(path)
    }

    /// Whether sessions are collected from `agent`.
    pub(crate) fn collects(&self, agent: &dyn Agent) -> bool {
        use settings::Sources::{Auto, Listed, Unset};
        match (&self.collecting, &self.task.settings.sources) {
            (Collecting::Only(only), _) => *only == agent.provider(),
            (_, Listed(names)) => names.contains(&agent.provider()),
            (_, Unset) if agent.provider() == Provider::pi() => true,
            (Collecting::InsidePi, Unset) => false,
            (_, Unset | Auto) => agent.is_installed(),
        }
    }

    /// The name of `source` in a sentence, even if only a newer Hoarder knows it.
    pub(crate) fn title_of(&self, source: &Provider) -> String {
        self.named(source).map_or(source.as_str(), |agent| agent.title()).into()
    }

    /// The version of what is at `path`, found without opening it.
    pub(crate) fn stamp(&self, path: &Path) -> Result<Option<Stamp>> {
        self.files.stamp(path)
    }

    /// Whether something is known to be at `path`.
    pub(crate) fn exists(&self, path: &Path) -> bool {
        matches!(self.stamp(path), Ok(Some(_)))
    }

    /// Whether nothing is at `path`. If it cannot be looked at, it neither exists nor is gone.
    pub(crate) fn is_gone(&self, path: &Path) -> bool {
        matches!(self.stamp(path), Ok(None))
    }

    /// The length of a sidecar, if it may be read.
    pub(crate) fn sidecar_bytes(&self, reference: &SidecarRef) -> Result<u64, Refusal> {
        if reference.within.is_none() && !self.is_spill_name(reference.name()) {
            return Err(Refusal::Name);
        }
        let bytes = self.files.sidecar_bytes(reference)?;
        if bytes > MAX_SIDECAR_BYTES { Err(Refusal::TooLarge) } else { Ok(bytes) }
    }
}
