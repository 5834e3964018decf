//! What memory asks of the index.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

use hoarder_domain::archive::CatalogKey;

use super::{Within, scope, with_index};
use crate::{Result, archive::Run, index::ports::IndexedSession};

/// Some sessions, and what a model may not see of them.
#[derive(Default)]
pub struct Overview {
    pub sessions: HashMap<CatalogKey, IndexedSession>,
    /// The ids of the entries that are veiled, in the session itself or in a fork of it.
    pub veiled: HashMap<CatalogKey, BTreeSet<String>>,
    /// The index is still being built.
    pub incomplete: bool,
}

/// The sessions of the project that a folder belongs to, or all.
pub fn overview(run: &Run, project: Option<&Path>) -> Result<Overview> {
    let within = Within { project: project.map(Into::into), ..Within::default() };
    let (overview, incomplete) = with_index(run, |index| {
        let sessions = scope::sessions_within(run, index, &within)?;
        let mut veiled = HashMap::<_, BTreeSet<_>>::new();
        for entry in scope::veiled(index, &index.copies()?)? {
            if let Some(session) = sessions.get(&entry.session()) {
                veiled.entry(session.key.clone()).or_default().insert(index.entry(entry)?.id);
            }
        }
        let sessions = sessions.into_values().map(|it| (it.key.clone(), it)).collect();
        Ok(Overview { sessions, veiled, incomplete: false })
    })?;
    Ok(Overview { incomplete, ..overview })
}
