//! The values by which the list of sessions can be filtered.

use std::collections::{BTreeMap, BTreeSet};

use hoarder_domain::archive::Provider;

use super::{models::ModelNames, with_index};
use crate::{
    Result,
    index::{
        Indexer,
        ports::{IndexedSession, Period},
    },
};

/// What the list can be filtered by.
#[derive(Clone, Debug, Default)]
pub struct Facets {
    /// The sources that have sessions.
    pub providers: BTreeSet<Provider>,
    /// The projects, with how many sessions each has.
    pub projects: BTreeMap<String, usize>,
    /// The working folders, with how many sessions each has.
    pub folders: BTreeMap<String, usize>,
    /// The models that replied, each once, however many providers served it.
    pub models: BTreeSet<String>,
}

/// The values that the filters of [`Browse`](super::Browse) can take.
pub fn facets(indexer: &Indexer) -> Result<Facets> {
    let facets = with_index(indexer, |index| {
        let models = ModelNames::of(&index.tallies(None, Period::default())?).all();
        let mut facets = Facets { models, ..Facets::default() };
        for (_, IndexedSession { session, opening, project, .. }) in index.sessions()? {
            facets.providers.insert(session.provider);
            project.into_iter().for_each(|name| *facets.projects.entry(name).or_default() += 1);
            opening.cwd.into_iter().for_each(|cwd| *facets.folders.entry(cwd).or_default() += 1);
        }
        Ok(facets)
    });
    Ok(facets?.0)
}
