use std::sync::Arc;

use hoarder_domain::archive::Provider;

use super::{Source, SourceError};
use crate::Result;

/// Every source whose sessions can be read, whether or not it is enabled.
#[derive(Clone)]
pub struct Registry(Vec<Arc<dyn Source>>);

impl Registry {
    /// Starts with Pi, which is also the default for a file that belongs to no other source.
    pub fn new(pi: impl Source + 'static) -> Self {
        Self(vec![Arc::new(pi)])
    }

    /// Adds a source.
    #[must_use]
    pub fn with(mut self, source: Arc<dyn Source>) -> Self {
        self.0.push(source);
        self
    }

    /// All sources, in the order in which they were added.
    pub fn all(&self) -> impl Iterator<Item = &dyn Source> {
        self.0.iter().map(|source| &**source)
    }

    pub(super) fn pi(&self) -> &dyn Source {
        &*self.0[0]
    }

    /// The source with this name. A newer Hoarder may have archived one that is unknown here.
    pub(crate) fn named(&self, provider: &Provider) -> Result<&dyn Source, SourceError> {
        let found = self.all().find(|source| source.name() == *provider);
        found.ok_or_else(|| SourceError::UnknownSource {
            name: provider.as_str().into(),
            known: self.all().map(|source| source.name().as_str().into()).collect(),
        })
    }
}
