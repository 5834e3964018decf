//! The supported agents, and which of them a session or a file belongs to.

use std::{path::Path, sync::Arc};

use hoarder_domain::archive::{CatalogKey, Provider, SessionId};

use super::{
    Run,
    ports::{Agent, Recognition},
};
use crate::{Error, Result};

/// Every agent whose sessions can be read, whether or not it is collected from.
#[derive(Clone)]
pub struct Agents(Vec<Arc<dyn Agent>>);

impl Agents {
    /// Starts with Pi, which is also asked about a file that nothing ties to another agent.
    pub fn new(pi: impl Agent + 'static) -> Self {
        Self(vec![Arc::new(pi)])
    }

    /// Adds an agent.
    #[must_use]
    pub fn with(mut self, agent: impl Agent + 'static) -> Self {
        self.0.push(Arc::new(agent));
        self
    }

    /// All of them, in the order in which they were added.
    pub fn all(&self) -> impl Iterator<Item = &dyn Agent> {
        self.0.iter().map(|agent| &**agent)
    }

    /// The agent of all that the replaced tools stored.
    pub(crate) fn pi(&self) -> &dyn Agent {
        &*self.0[0]
    }

    /// The agent with this name. A newer Hoarder may have archived one that this does not know.
    pub(crate) fn named(&self, provider: &Provider) -> Result<&dyn Agent> {
        let found = self.all().find(|agent| agent.provider() == *provider);
        found.ok_or_else(|| Error::UnknownSource {
            name: provider.as_str().into(),
            known: self.all().map(|agent| agent.provider().as_str().into()).collect(),
        })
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
}

impl Run {
    /// The agent with the innermost folder around `path`, or else Pi.
    pub(crate) fn agent_at(&self, path: &Path) -> &dyn Agent {
        let folders = self.folders.get_or_init(|| self.agents.all().map(Agent::folders).collect());
        let inside = self.agents.all().zip(folders).filter_map(|(agent, folders)| {
            let around = folders.iter().filter(|folder| folder.holds(path));
            Some((around.map(|folder| folder.path.components().count()).max()?, agent))
        });
        inside.max_by_key(|(depth, _)| *depth).map_or(self.agents.pi(), |(_, agent)| agent)
    }

    /// Whether a file is named like the sessions of the folder that it is in.
    pub(crate) fn may_be_session(&self, path: &Path) -> bool {
        self.agent_at(path).may_be_session(path)
    }
}
