//! The facts that memory needs from the index.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use hoarder_domain::{Digest, archive::CatalogKey};

use super::{hidden, project::Project, with_index};
use crate::{
    Error, Result,
    conversation::Hidden,
    index::{Indexer, ports::IndexedSession},
};

/// Some sessions, and what a model may not see of them.
#[derive(Default)]
pub struct Overview {
    pub sessions: HashMap<CatalogKey, IndexedSession>,
    /// If one project was asked for, every id that its sessions and notes can be filed under.
    pub project_ids: Option<HashSet<Digest>>,
    pub hidden: HashMap<CatalogKey, Hidden>,
    /// The index is still being built.
    pub incomplete: bool,
}

/// The sessions of the project that has this name or folder, or all.
pub fn overview(indexer: &Indexer, project: Option<&Path>) -> Result<Overview> {
    let find = |sessions: &[_]| {
        project.map(|asked| Project::find(&indexer.archive, sessions, asked)).transpose()
    };
    let (overview, incomplete) = with_index(indexer, |index| {
        let mut sessions = index.sessions()?;
        let project = find(&sessions)?;
        sessions
            .retain(|(number, _)| project.as_ref().is_none_or(|it| it.sessions.contains(number)));
        let sessions: HashMap<_, _> = sessions.into_iter().collect();
        let hidden = hidden::by_session(index, |number| sessions.contains_key(&number))?;
        let hidden = hidden.into_iter().map(|(it, hidden)| (sessions[&it].key.clone(), hidden));
        let hidden = hidden.collect();
        let sessions = sessions.into_values().map(|it| (it.key.clone(), it)).collect();
        Ok(Some(Overview {
            sessions,
            project_ids: project.map(|it| it.ids),
            hidden,
            incomplete: false,
        }))
    })?;
    // There can be notes without an index.
    let without_index = || {
        Ok::<_, Error>(Overview { project_ids: find(&[])?.map(|it| it.ids), ..Overview::default() })
    };
    Ok(Overview { incomplete, ..overview.map_or_else(without_index, Ok)? })
}
