//! Sessions, messages, tokens and cost. An entry that a fork copied counts once.

use std::collections::{BTreeMap, HashMap, HashSet};

use hoarder_domain::{
    archive::CatalogKey,
    conversation::{Usage, UsageKind},
};
use itertools::Itertools;

use super::{Within, scope::sessions_within, with_index};
use crate::{
    Result,
    index::{
        Indexer, Titles,
        ports::{IndexedSession, Tally},
    },
};

/// What to break totals down by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupBy {
    /// The local date.
    Day,
    /// The model that was asked.
    Model,
    /// The project.
    Project,
}

/// The totals of some entries.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Totals {
    /// How many sessions they are in.
    pub sessions: usize,
    /// How many are prompts and replies.
    pub messages: u64,
    /// What they cost in all.
    pub usage: Usage,
    /// The part of `usage` that was spent on summaries.
    pub summaries: Usage,
}

/// The archive in numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stats {
    /// Everything.
    pub totals: Totals,
    /// The totals by day in order, or by model or project with the costliest first. Entries without
    /// one, such as a summary with no model, are under `None`.
    pub groups: Vec<(Option<String>, Totals)>,
    /// The length of the sessions' files.
    pub session_bytes: u64,
    /// The space that all objects take here.
    pub archive_bytes: u64,
    /// The space that the index takes.
    pub index_bytes: u64,
    /// The index is still being built, or could not be brought up to date.
    pub incomplete: bool,
}

/// A snapshot of the index's totals, which can be grouped in several ways.
#[derive(Debug, Default)]
pub struct Activity {
    sessions: HashMap<i64, IndexedSession>,
    tallies: Vec<Tally>,
    /// The index is still being built, or could not be brought up to date.
    pub incomplete: bool,
}

impl Activity {
    /// Only what happened on the local date `day`, written as `2026-01-02`, or later.
    #[must_use]
    pub fn since(mut self, day: &str) -> Self {
        self.tallies.retain(|tally| tally.day.as_deref() >= Some(day));
        let active: HashSet<_> = self.tallies.iter().map(|tally| tally.session).collect();
        self.sessions.retain(|number, _| active.contains(number));
        self
    }

    /// Everything.
    pub fn totals(&self) -> Totals {
        Totals { sessions: self.sessions.len(), ..total(&self.tallies) }
    }

    /// The same as [`Stats::groups`].
    pub fn by(&self, by: GroupBy) -> Vec<(Option<String>, Totals)> {
        let groups = self.grouped(|tally| match by {
            GroupBy::Day => Some(tally.day.clone()),
            GroupBy::Model if tally.model.is_none() && tally.kind.is_none() => None,
            GroupBy::Model => Some(tally.model.clone()),
            GroupBy::Project => Some(self.sessions[&tally.session].project.clone()),
        });
        let mut groups: Vec<_> = groups.into_iter().collect();
        if by != GroupBy::Day {
            let cost = |totals: &Totals| totals.usage.cost.unwrap_or(0.0);
            groups.sort_by(|(_, a), (_, b)| cost(b).total_cmp(&cost(a)));
        }
        groups
    }

    /// By the longer period, such as a week, that each local date is in. A session counts once in
    /// each. What has no date or no period is under `None`.
    pub fn by_period<P: Ord>(&self, of: impl Fn(&str) -> Option<P>) -> BTreeMap<Option<P>, Totals> {
        self.grouped(|tally| Some(tally.day.as_deref().and_then(&of)))
    }

    /// The first local date on which anything happened.
    pub fn first_day(&self) -> Option<&str> {
        self.tallies.iter().filter_map(|tally| tally.day.as_deref()).min()
    }

    /// How many sessions have replies whose cost was not recorded.
    pub fn unpriced_sessions(&self) -> usize {
        let replies = self.tallies.iter().filter(|it| it.model.is_some() && it.messages > 0);
        total(replies.filter(|it| it.usage.cost.is_none())).sessions
    }

    fn grouped<K: Ord>(&self, group: impl Fn(&Tally) -> Option<K>) -> BTreeMap<K, Totals> {
        let mut grouped = BTreeMap::<_, Vec<_>>::new();
        for (name, tally) in self.tallies.iter().filter_map(|tally| Some((group(tally)?, tally))) {
            grouped.entry(name).or_default().push(tally);
        }
        grouped.into_iter().map(|(name, tallies)| (name, total(tallies))).collect()
    }
}

/// What happened in the sessions that `within` names.
pub fn activity(indexer: &Indexer, within: &Within) -> Result<Activity> {
    let (activity, incomplete) = with_index(indexer, |index| {
        let sessions = sessions_within(&indexer.archive, index, within)?;
        let mut tallies = index.tallies(None)?;
        tallies.retain(|tally| sessions.contains_key(&tally.session));
        Ok(Activity { sessions, tallies, incomplete: false })
    })?;
    Ok(Activity { incomplete, ..activity })
}

/// The totals of the sessions that `within` names.
pub fn stats(indexer: &Indexer, within: &Within, by: Option<GroupBy>) -> Result<Stats> {
    let activity = activity(indexer, within)?;
    Ok(Stats {
        totals: activity.totals(),
        groups: by.map(|by| activity.by(by)).unwrap_or_default(),
        session_bytes: activity.sessions.values().map(|session| session.bytes).sum(),
        archive_bytes: indexer.archive.objects.sizes()?.values().sum(),
        index_bytes: indexer.store.bytes(),
        incomplete: activity.incomplete,
    })
}

/// What the index knows about each session, with its totals.
pub fn session_details(indexer: &Indexer) -> Result<HashMap<CatalogKey, (IndexedSession, Totals)>> {
    let details = with_index(indexer, |index| {
        let tallies = index.tallies(None)?.into_iter().into_group_map_by(|tally| tally.session);
        let detail = |(number, session): (i64, IndexedSession)| {
            (session.key.clone(), (session, total(tallies.get(&number).into_iter().flatten())))
        };
        Ok(Titles::for_person(index)?.sessions(index)?.into_iter().map(detail).collect())
    });
    Ok(details?.0)
}

pub(super) fn total<'a>(tallies: impl IntoIterator<Item = &'a Tally>) -> Totals {
    let (mut totals, mut sessions) = (Totals::default(), HashSet::new());
    for tally in tallies {
        sessions.insert(tally.session);
        totals.messages += tally.messages;
        totals.usage += tally.usage;
        if tally.kind.as_deref() == Some(UsageKind::Summary.name()) {
            totals.summaries += tally.usage;
        }
    }
    Totals { sessions: sessions.len(), ..totals }
}
