//! Which documents a search may find.

use std::collections::{HashMap, HashSet};

use hoarder_domain::{
    Digest,
    conversation::ModelView,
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
    deleted: HashSet<i64>,
    entries: Option<HashSet<EntryKey>>,
    /// What a model may not see, and entries that a fork copied from another that is in scope.
    left_out: HashSet<EntryKey>,
    /// What a model may not see, if the search is for one.
    pub veiled: Option<HashSet<EntryKey>>,
    /// What a model says between its tool calls is searched.
    pub intermediate: bool,
}

impl Scope {
    pub fn of(run: &Run, index: &dyn IndexReader, search: &Search) -> Result<Self> {
        let within = &search.within;
        let sessions = match within {
            _ if *within == Within::default() => None,
            Within { project: None, provider: None, session, cwd, own_only, .. } => {
                Some(index.numbers(session.as_ref(), cwd.as_deref(), *own_only)?)
            }
            _ => Some(sessions_within(run, index, within)?.into_keys().collect()),
        };
        Self::among(run, index, search, sessions)
    }

    /// The same among these sessions, whatever `search` says of sessions.
    pub fn among(
        run: &Run,
        index: &dyn IndexReader,
        search: &Search,
        sessions: Option<HashSet<i64>>,
    ) -> Result<Self> {
        let within = &search.within;
        let mut deleted = HashSet::new();
        for key in
            run.decisions.deleted()?.iter().filter(|key| within.session.as_ref() != Some(key))
        {
            deleted.extend(index.numbers(Some(key), None, false)?);
        }
        let filtered =
            (search.entries != EntryFilter::default()).then(|| index.passing(&search.entries));
        let mut entries = filtered.transpose()?;
        if let Some((leaf, session)) = within.branch.as_ref().zip(sessions.iter().flatten().next())
        {
            let mut branch = index.branch(*session, leaf.as_deref())?;
            branch.retain(|key| entries.as_ref().is_none_or(|entries| entries.contains(key)));
            entries = Some(branch);
        }

        let copies = index.copies()?;
        let veiled = search.for_model.then(|| veiled(index, &copies)).transpose()?;
        let (left_out, intermediate) =
            (veiled.clone().unwrap_or_default(), run.settings.search.index_intermediate);
        let mut scope = Self { sessions, deleted, entries, left_out, veiled, intermediate };
        let mut copies: Vec<_> = copies.into_iter().filter(|(copy, _)| scope.has(*copy)).collect();
        copies.sort_unstable();
        // Where the original is out of scope, its first copy stands for it.
        let mut stood_for = HashSet::new();
        copies.retain(|(_, original)| scope.has(*original) || !stood_for.insert(*original));
        scope.left_out.extend(copies.into_iter().map(|(copy, _)| copy));
        Ok(scope)
    }

    pub fn has_session(&self, number: i64) -> bool {
        self.sessions.as_ref().is_none_or(|sessions| sessions.contains(&number))
            && (self.deleted.is_empty() || !self.deleted.contains(&number))
    }

    pub fn has(&self, key: EntryKey) -> bool {
        self.has_session(key.session())
            && self.entries.as_ref().is_none_or(|entries| entries.contains(&key))
            && (self.left_out.is_empty() || !self.left_out.contains(&key))
    }

    pub fn admits(&self, table: Table, posting: Posting) -> bool {
        let hidden = table == Table::Conversation && posting.is_marked() && !self.intermediate;
        !hidden && self.has(posting.entry())
    }
}

/// The entries whose own text a model may not see, in their session or as a copy in any other.
pub fn veiled(
    index: &dyn IndexReader,
    copies: &HashMap<EntryKey, EntryKey>,
) -> Result<HashSet<EntryKey>> {
    let mut veiled = HashSet::new();
    for of_session in index.veils()?.chunk_by(|a, b| a.0.session() == b.0.session()) {
        let view =
            ModelView::new(of_session.iter().map(|(_, id, veil)| (id.as_str(), veil.clone())));
        for id in view.veiled() {
            veiled.extend(index.named(of_session[0].0.session(), id)?);
        }
    }
    let originals: HashSet<_> = veiled.iter().map(|key| *copies.get(key).unwrap_or(key)).collect();
    veiled.extend(
        copies.iter().filter(|(_, original)| originals.contains(original)).map(|(copy, _)| *copy),
    );
    veiled.extend(originals);
    Ok(veiled)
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
            && within.cwd.as_ref().is_none_or(|cwd| it.opening.cwd.as_ref() == Some(cwd))
            && !(within.own_only && it.root.is_some())
    });
    Ok(sessions.into_iter().collect())
}
