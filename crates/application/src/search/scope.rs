//! Which documents a search may find.

use std::collections::{HashMap, HashSet};

use hoarder_domain::{
    conversation::EntrySpeaker,
    search::{EntryKey, Posting, Table},
};

use super::{Search, Within, hidden, project::Project};
use crate::{
    Result,
    archive::Archive,
    index::{
        self, Titles,
        ports::{EntryFilter, IndexReader, IndexedSession, Outline},
    },
};

pub struct Scope {
    sessions: Option<HashSet<i64>>,
    /// The sessions that were deleted, and those that a model may not see.
    excluded: HashSet<i64>,
    /// The entries that pass the filters, if there are any, each with whether it is a prompt.
    entries: Option<HashMap<EntryKey, bool>>,
    /// The table whose part of each prompt a filter by role leaves out.
    left_out_of_prompts: Option<Table>,
    /// What a model may not see, and entries that a fork copied from another that is in scope.
    left_out: foldhash::HashSet<EntryKey>,
    /// What a model may not see.
    hidden: HashSet<EntryKey>,
    pub for_model: bool,
    /// How many sessions are excluded because their projects have opted out.
    pub opted_out: usize,
    pub titles: Titles,
    /// Whether to search what a model says between its tool calls.
    pub intermediate: bool,
}

impl Scope {
    pub fn of(archive: &Archive, index: &dyn IndexReader, search: &Search) -> Result<Self> {
        let within = &search.within;
        let sessions = match within {
            _ if *within == Within::default() => None,
            Within { project, provider: None, session, cwd, own_only, .. } => {
                let numbers = index.numbers(session.as_ref(), cwd.as_deref(), *own_only)?;
                Some(match project {
                    Some(asked) => &Project::sessions_in(archive, index, asked)? & &numbers,
                    None => numbers,
                })
            }
            _ => Some(sessions_within(archive, index, within)?.into_keys().collect()),
        };
        Self::among(archive, index, search, sessions)
    }

    /// The scope among `sessions`, ignoring the session filters of `search`.
    pub fn among(
        archive: &Archive,
        index: &dyn IndexReader,
        search: &Search,
        sessions: Option<HashSet<i64>>,
    ) -> Result<Self> {
        let within = &search.within;
        let (mut excluded, mut keys) = (HashSet::new(), archive.hidden()?);
        keys.retain(|key| within.session.as_ref() != Some(key));
        if search.for_model {
            excluded = opted_out(archive, index, sessions.as_ref())?;
            keys.extend(index::rewritten_since(archive));
        }
        let opted_out = excluded.len();
        for key in &keys {
            excluded.extend(index.numbers(Some(key), None, false)?);
        }
        let (filter, left_out_of_prompts) = for_prompts(&search.entries);
        let filtered = (filter != EntryFilter::default()).then(|| index.passing(&filter));
        let mut entries = filtered.transpose()?;
        if let Some((leaf, session)) = within.branch.as_ref().zip(sessions.iter().flatten().next())
        {
            let passed = |key| {
                Some((key, entries.as_ref().map_or(Some(false), |all| all.get(&key).copied())?))
            };
            entries = Some(
                index.branch(*session, leaf.as_deref())?.into_iter().filter_map(passed).collect(),
            );
        }

        let (hidden, titles) = if search.for_model {
            let hidden = &hidden::excluded(index)? | &index.removed()?;
            (hidden.clone(), Titles::for_model(hidden))
        } else {
            (HashSet::new(), Titles::for_person(index)?)
        };
        let mut scope = Self {
            sessions,
            excluded,
            entries,
            left_out_of_prompts,
            left_out: hidden.iter().copied().collect(),
            hidden,
            for_model: search.for_model,
            opted_out,
            titles,
            intermediate: archive.task.settings.search.index_intermediate,
        };
        let mut repeated = Vec::new();
        for copies in index.copies()?.chunk_by(|a, b| a.0 == b.0) {
            // If the original is out of scope, its first copy is found instead.
            let standing_in = usize::from(!scope.has(copies[0].0));
            let in_scope = copies.iter().map(|(_, copy)| *copy).filter(|copy| scope.has(*copy));
            repeated.extend(in_scope.skip(standing_in));
        }
        scope.left_out.extend(repeated);
        Ok(scope)
    }

    /// The only sessions that may be in scope, unless any may be.
    pub fn sessions(&self) -> Option<&HashSet<i64>> {
        self.sessions.as_ref()
    }

    pub fn has_session(&self, number: i64) -> bool {
        self.sessions.as_ref().is_none_or(|sessions| sessions.contains(&number))
            && (self.excluded.is_empty() || !self.excluded.contains(&number))
    }

    pub fn has(&self, key: EntryKey) -> bool {
        self.has_session(key.session())
            && self.entries.as_ref().is_none_or(|entries| entries.contains_key(&key))
            && (self.left_out.is_empty() || !self.left_out.contains(&key))
    }

    /// Whether an entry of a session in scope may be quoted, even if it is a fork's copy.
    pub fn shows(&self, key: EntryKey) -> bool {
        !self.hidden.contains(&key)
    }

    pub fn admits(&self, table: Table, posting: Posting) -> bool {
        let hidden = table == Table::Conversation && posting.is_marked() && !self.intermediate;
        let is_prompt =
            || self.entries.as_ref().is_some_and(|all| all.get(&posting.entry()) == Some(&true));
        !hidden
            && self.has(posting.entry())
            && !(self.left_out_of_prompts == Some(table) && is_prompt())
    }

    /// The session that a subagent is folded under, if that one is in scope too.
    pub fn top(&self, outline: &Outline) -> Option<i64> {
        outline.folded_under.filter(|top| self.has_session(*top))
    }
}

/// A prompt has the person's words in one table and injected text in the other. If `filter` wants
/// only one of the two, this gives a filter that passes prompts, and the table to leave out.
fn for_prompts(filter: &EntryFilter) -> (EntryFilter, Option<Table>) {
    let wants = |speaker: EntrySpeaker| filter.roles.iter().any(|role| role == speaker.role());
    let mut widened = filter.clone();
    match (wants(EntrySpeaker::Person), wants(EntrySpeaker::Software)) {
        (true, false) => (widened, Some(Table::Output)),
        (false, true) => {
            widened.roles.push(EntrySpeaker::Person.role().into());
            (widened, Some(Table::Conversation))
        }
        _ => (widened, None),
    }
}

/// Those of the `sessions`, or of all, whose projects have opted out.
fn opted_out(
    archive: &Archive,
    index: &dyn IndexReader,
    sessions: Option<&HashSet<i64>>,
) -> Result<HashSet<i64>> {
    let mut folders = index.folders()?;
    folders.retain(|(number, _)| sessions.is_none_or(|sessions| sessions.contains(number)));
    let by_folder = folders.chunk_by(|a, b| a.1 == b.1);
    let closed = by_folder.filter(|sessions| !archive.projects.collects(Some(&sessions[0].1)));
    let mut closed: HashSet<_> = closed.flatten().map(|(number, _)| *number).collect();
    for key in archive.opted_out_elsewhere()? {
        let numbers = index.numbers(Some(key), None, false)?.into_iter();
        closed.extend(numbers.filter(|number| sessions.is_none_or(|it| it.contains(number))));
    }
    Ok(closed)
}

/// The sessions that `within` names, by number.
pub fn sessions_within(
    archive: &Archive,
    index: &dyn IndexReader,
    within: &Within,
) -> Result<HashMap<i64, IndexedSession>> {
    let mut sessions = index.sessions()?;
    if let Some(asked) = &within.project {
        let project = Project::find(archive, &sessions, asked)?;
        sessions.retain(|(number, _)| project.sessions.contains(number));
    }
    sessions.retain(|(_, session)| {
        within.session.as_ref().is_none_or(|key| *key == session.key)
            && within.provider.as_ref().is_none_or(|provider| *provider == session.session.provider)
            && within.cwd.as_ref().is_none_or(|cwd| session.opening.cwd.as_ref() == Some(cwd))
            && !(within.own_only && session.root.is_some())
    });
    Ok(sessions.into_iter().collect())
}
