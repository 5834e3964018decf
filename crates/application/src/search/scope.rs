//! Which documents a search may find.

use std::collections::{HashMap, HashSet};

use hoarder_domain::{
    Digest,
    search::{EntryKey, Posting, Table},
};

use super::{Search, Within};
use crate::{
    Result,
    archive::{Run, project_ids},
    index::ports::{EntryFilter, IndexReader, IndexedSession},
};

pub struct Scope {
    sessions: Option<HashSet<i64>>,
    entries: Option<HashSet<EntryKey>>,
    /// Entries that a fork copied from another entry that is in scope.
    repeats: HashSet<EntryKey>,
    intermediate: bool,
}

impl Scope {
    pub fn of(run: &Run, index: &dyn IndexReader, search: &Search) -> Result<Self> {
        let chosen = (search.within != Within::default())
            .then(|| sessions_within(run, index, &search.within));
        let entries =
            (search.entries != EntryFilter::default()).then(|| index.passing(&search.entries));
        let mut scope = Self {
            sessions: chosen.transpose()?.map(|sessions| sessions.into_keys().collect()),
            entries: entries.transpose()?,
            repeats: HashSet::new(),
            intermediate: run.settings.search.index_intermediate,
        };
        let mut copies: Vec<_> =
            index.copies()?.into_iter().filter(|(copy, _)| scope.has(*copy)).collect();
        copies.sort_unstable();
        // Where the original is out of scope, its first copy stands for it.
        let mut stood_for = HashSet::new();
        copies.retain(|(_, original)| scope.has(*original) || !stood_for.insert(*original));
        scope.repeats = copies.into_iter().map(|(copy, _)| copy).collect();
        Ok(scope)
    }

    pub fn has(&self, key: EntryKey) -> bool {
        self.sessions.as_ref().is_none_or(|sessions| sessions.contains(&key.session()))
            && self.entries.as_ref().is_none_or(|entries| entries.contains(&key))
            && (self.repeats.is_empty() || !self.repeats.contains(&key))
    }

    pub fn admits(&self, table: Table, posting: Posting) -> bool {
        let hidden = table == Table::Conversation && posting.is_marked() && !self.intermediate;
        !hidden && self.has(posting.entry())
    }
}

/// The sessions that `within` names, by number.
pub fn sessions_within(
    run: &Run,
    index: &dyn IndexReader,
    within: &Within,
) -> Result<HashMap<i64, IndexedSession>> {
    let mut sessions = index.sessions()?;
    if let Some(folder) = &within.project {
        let ids = project_ids(run, folder)?;
        let by_id = |it: &IndexedSession| {
            ids.contains(&it.key.repository())
                || it.opening.cwd.as_ref().is_some_and(|cwd| ids.contains(&Digest::of(cwd)))
        };
        // A session first archived after its folder had gone is tied to the project by the others there.
        let folders: HashSet<_> = sessions
            .iter()
            .filter(|(_, it)| by_id(it))
            .filter_map(|(_, it)| it.opening.cwd.clone())
            .collect();
        sessions.retain(|(_, it)| {
            by_id(it) || it.opening.cwd.as_ref().is_some_and(|cwd| folders.contains(cwd))
        });
    }
    sessions.retain(|(_, it)| {
        within.session.as_ref().is_none_or(|key| *key == it.key)
            && within.provider.as_ref().is_none_or(|provider| *provider == it.session.provider)
            && !(within.own_only && it.root.is_some())
    });
    Ok(sessions.into_iter().collect())
}
