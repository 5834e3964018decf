//! The facts that memory needs from the index.

use std::{collections::HashMap, path::Path};

use hoarder_domain::archive::CatalogKey;

use super::{Within, hidden, scope, with_index};
use crate::{
    Result,
    conversation::Hidden,
    index::{Indexer, ports::IndexedSession},
};

/// Some sessions, and what a model may not see of them.
#[derive(Default)]
pub struct Overview {
    pub sessions: HashMap<CatalogKey, IndexedSession>,
    pub hidden: HashMap<CatalogKey, Hidden>,
    /// The index is still being built.
    pub incomplete: bool,
}

/// The sessions of the project that a folder belongs to, or all.
pub fn overview(indexer: &Indexer, project: Option<&Path>) -> Result<Overview> {
    let within = Within { project: project.map(Into::into), ..Within::default() };
    let (overview, incomplete) = with_index(indexer, |index| {
        let sessions = scope::sessions_within(&indexer.archive, index, &within)?;
        let hidden = hidden::by_session(index, |number| sessions.contains_key(&number))?;
        let hidden = hidden.into_iter().map(|(it, hidden)| (sessions[&it].key.clone(), hidden));
        let hidden = hidden.collect();
        let sessions = sessions.into_values().map(|it| (it.key.clone(), it)).collect();
        Ok(Overview { sessions, hidden, incomplete: false })
    })?;
    Ok(Overview { incomplete, ..overview })
}
