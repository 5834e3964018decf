use std::sync::Arc;

use hoarder_domain::archive::Provider;

use super::Agent;
use crate::{Error, Result};

/// Every agent whose sessions can be read, whether or not it is collected from.
#[derive(Clone)]
pub struct Registry(Vec<Arc<dyn Agent>>);

impl Registry {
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

    pub(super) fn pi(&self) -> &dyn Agent {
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
}
