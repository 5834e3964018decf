use std::sync::Arc;

use hoarder_domain::archive::Provider;

use super::{Source, SourceError};
use crate::Result;

/// Every agent whose sessions can be read, whether or not it is collected from.
#[derive(Clone)]
pub struct Registry(Vec<Arc<dyn Source>>);

impl Registry {
    /// Starts with Pi, which is also asked about a file that nothing ties to another agent.
    pub fn new(pi: impl Source + 'static) -> Self {
        Self(vec![Arc::new(pi)])
    }

    /// Adds an agent.
    #[must_use]
    pub fn with(mut self, source: Arc<dyn Source>) -> Self {
        self.0.push(source);
        self
    }

    /// All of them, in the order in which they were added.
    pub fn all(&self) -> impl Iterator<Item = &dyn Source> {
        self.0.iter().map(|source| &**source)
    }

    pub(super) fn pi(&self) -> &dyn Source {
        &*self.0[0]
    }

    /// The agent with this name. A newer Hoarder may have archived one that this does not know.
    pub(crate) fn named(&self, provider: &Provider) -> Result<&dyn Source, SourceError> {
        let found = self.all().find(|source| source.name() == *provider);
        found.ok_or_else(|| SourceError::UnknownSource {
            name: provider.as_str().into(),
            known: self.all().map(|source| source.name().as_str().into()).collect(),
        })
    }
}
