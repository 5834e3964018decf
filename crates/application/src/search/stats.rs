//! Sessions, messages, tokens and cost. An entry that a fork copied counts once.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
};

use hoarder_domain::{
    archive::CatalogKey,
    conversation::{Usage, UsageKind},
    monday_of,
    prices::Cost,
};
use itertools::Itertools;

use super::{Within, models::ModelNames, scope::sessions_within, with_index};
use crate::{
    Result,
    index::{
        Indexer, Titles,
        ports::{IndexedSession, Period, Tally},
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
    /// The week, which is named by the date of its Monday.
    Week,
    /// The month, as `2026-01`.
    Month,
    /// The source.
    Source,
}

/// The totals of some entries.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Totals {
    /// How many sessions they are in.
    pub sessions: usize,
    /// How many are prompts and replies.
    pub messages: u64,
    /// Their tokens, and the cost that was recorded.
    pub usage: Usage,
    /// What they cost in all.
    pub cost: Cost,
    /// The part of `usage` that was spent on summaries.
    pub summaries: Usage,
    /// The part of `cost` that was spent on summaries.
    pub summary_cost: Cost,
}

/// The archive in numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stats {
    /// Everything.
    pub totals: Totals,
    /// The totals by day, week or month in order, or else with the costliest first. Entries without
    /// one, such as a summary with no model, are under `None`.
    pub groups: Vec<(Option<String>, Totals)>,
    /// The models that have tokens with no price, with how many, most first.
    pub unpriced: Vec<(Option<String>, u64)>,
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
        self.without_idle_sessions()
    }

    /// Only what happened in the project with exactly this name.
    #[must_use]
    pub fn in_project(mut self, name: &str) -> Self {
        self.sessions.retain(|_, session| session.project.as_deref() == Some(name));
        self.tallies.retain(|tally| self.sessions.contains_key(&tally.session));
        self
    }

    fn without_idle_sessions(mut self) -> Self {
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
        let session = |tally: &Tally| &self.sessions[&tally.session];
        let mut groups = match by {
            GroupBy::Day => self.named(|tally| Some(tally.day.as_deref())),
            GroupBy::Week => self.by_period(monday_of).into_iter().collect(),
            GroupBy::Month => {
                self.named(|tally| Some(tally.day.as_deref().and_then(|day| day.get(..7))))
            }
            GroupBy::Source => {
                self.named(|tally| Some(Some(session(tally).session.provider.as_str())))
            }
            GroupBy::Model => {
                self.named(|tally| tally.has_usage_or_model().then_some(tally.model.as_deref()))
            }
            GroupBy::Project => self.named(|tally| Some(session(tally).project.as_deref())),
        };
        if !matches!(by, GroupBy::Day | GroupBy::Week | GroupBy::Month) {
            let cost = |totals: &Totals| totals.cost.total().unwrap_or(0.0);
            groups.sort_by(|(_, a), (_, b)| cost(b).total_cmp(&cost(a)));
        }
        groups
    }

    /// By model, with one group for each however many providers served it, named as in
    /// [`Facets::models`](super::Facets::models). Summaries and tools are under `None`.
    pub fn by_model_of_any_provider(&self) -> Vec<(Option<String>, Totals)> {
        let names = ModelNames::of(&self.tallies);
        self.named(|tally| tally.has_usage_or_model().then(|| names.name(tally)))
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

    /// How many sessions have replies with neither a recorded cost nor a list price.
    pub fn unpriced_sessions(&self) -> usize {
        // Codex records a reply's usage in an entry of its own, so a model's tallies count together.
        let lacks_cost = |of_session: &&[Tally]| {
            let by_model = of_session.iter().into_group_map_by(|tally| tally.model.as_deref());
            by_model.into_iter().any(|(model, tallies)| {
                let Totals { messages, cost, .. } = total(tallies);
                cost.unpriced_tokens > 0
                    || (model.is_some() && messages > 0 && cost.total().is_none())
            })
        };
        self.tallies.chunk_by(|a, b| a.session == b.session).filter(lacks_cost).count()
    }

    /// The same as [`Stats::unpriced`].
    pub fn unpriced(&self) -> Vec<(Option<String>, u64)> {
        let models =
            self.named(|tally| (tally.cost.unpriced_tokens > 0).then_some(tally.model.as_deref()));
        let tokens = models.into_iter().map(|(model, totals)| (model, totals.cost.unpriced_tokens));
        tokens.sorted_by_key(|(_, tokens)| Reverse(*tokens)).collect()
    }

    fn named<'a>(
        &'a self,
        name: impl Fn(&'a Tally) -> Option<Option<&'a str>>,
    ) -> Vec<(Option<String>, Totals)> {
        self.grouped(name)
            .into_iter()
            .map(|(name, totals)| (name.map(Into::into), totals))
            .collect()
    }

    fn grouped<'a, K: Ord>(
        &'a self,
        group: impl Fn(&'a Tally) -> Option<K>,
    ) -> BTreeMap<K, Totals> {
        let mut grouped = BTreeMap::<_, Vec<_>>::new();
        for (name, tally) in self.tallies.iter().filter_map(|tally| Some((group(tally)?, tally))) {
            grouped.entry(name).or_default().push(tally);
        }
        grouped.into_iter().map(|(name, tallies)| (name, total(tallies))).collect()
    }
}

/// What happened during `period` in the sessions that `within` names.
pub fn activity(indexer: &Indexer, within: &Within, period: Period) -> Result<Activity> {
    let (activity, incomplete) = with_index(indexer, |index| {
        let sessions = sessions_within(&indexer.archive, index, within)?;
        let mut tallies = index.tallies(None, period)?;
        tallies.retain(|tally| sessions.contains_key(&tally.session));
        Ok(Activity { sessions, tallies, incomplete: false })
    })?;
    let activity = Activity { incomplete, ..activity };
    Ok(if period == Period::default() { activity } else { activity.without_idle_sessions() })
}

/// The totals of [`activity`].
pub fn stats(
    indexer: &Indexer,
    within: &Within,
    period: Period,
    by: Option<GroupBy>,
) -> Result<Stats> {
    let activity = activity(indexer, within, period)?;
    Ok(Stats {
        totals: activity.totals(),
        groups: by.map(|by| activity.by(by)).unwrap_or_default(),
        unpriced: activity.unpriced(),
        session_bytes: activity.sessions.values().map(|session| session.bytes).sum(),
        archive_bytes: indexer.archive.objects.sizes()?.values().sum(),
        index_bytes: indexer.store.bytes(),
        incomplete: activity.incomplete,
    })
}

/// What the index knows about each session, with its totals.
pub fn session_details(indexer: &Indexer) -> Result<HashMap<CatalogKey, (IndexedSession, Totals)>> {
    let details = with_index(indexer, |index| {
        let tallies = index
            .tallies(None, Period::default())?
            .into_iter()
            .into_group_map_by(|tally| tally.session);
        let detail = |(number, session): (i64, IndexedSession)| {
            (session.key.clone(), (session, total(tallies.get(&number).into_iter().flatten())))
        };
        Ok(Titles::for_person(index)?.sessions(index)?.into_iter().map(detail).collect())
    });
    Ok(details?.0)
}

/// Sums up tallies that are in the order of their sessions.
pub(super) fn total<'a>(tallies: impl IntoIterator<Item = &'a Tally>) -> Totals {
    let (mut totals, mut session) = (Totals::default(), None);
    for tally in tallies {
        totals.sessions += usize::from(session.replace(tally.session) != Some(tally.session));
        totals.messages += tally.messages;
        totals.usage += tally.usage;
        totals.cost += tally.cost;
        if tally.kind.as_deref() == Some(UsageKind::Summary.name()) {
            totals.summaries += tally.usage;
            totals.summary_cost += tally.cost;
        }
    }
    totals
}
