//! The list of sessions as a person browses it: searched, filtered and sorted, a page at a time.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use hoarder_domain::{Time, archive::Provider};

use super::{Hit, Search, Totals, hits, ranking, scope::Scope, stats::total, with_index};
use crate::{
    Result,
    index::{
        Indexer,
        ports::{IndexReader, IndexedSession},
    },
};

/// How many of a query's best sessions are sorted by date or cost.
const MAX_SORTED_MATCHES: usize = 10_000;

/// Which sessions to list. A filter that is `None` passes all.
#[derive(Clone, Debug, Default)]
pub struct Browse {
    /// Plain text to search for. If it is empty, every session matches.
    pub query: String,
    /// Their source.
    pub provider: Option<Provider>,
    /// The time at or after which they were last written.
    pub since: Option<Time>,
    /// Their working folder.
    pub folder: Option<String>,
    /// A model that replied in them, as [`Facets::models`] names it.
    pub model: Option<String>,
    /// What comes first.
    pub order: Order,
    /// How many to skip.
    pub offset: usize,
    /// The most to return.
    pub limit: usize,
}

/// What comes first in a list of sessions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// The best match, or without a query the latest.
    #[default]
    Relevance,
    /// The last written.
    Date,
    /// The costliest.
    Cost,
}

/// One page of the list.
#[derive(Clone, Debug, Default)]
pub struct Browsed {
    /// Its sessions.
    pub sessions: Vec<Listed>,
    /// How many pass the filters, whether or not they match the query.
    pub filtered: usize,
    /// There is another page.
    pub more: bool,
    /// The index is still being built, or could not be brought up to date.
    pub incomplete: bool,
}

/// A session in the list.
#[derive(Clone, Debug)]
pub struct Listed {
    /// What it is.
    pub session: IndexedSession,
    /// What it cost, without the entries that it copied from a parent.
    pub totals: Totals,
    /// The models that replied in it, the busiest first.
    pub models: Vec<String>,
    /// Its best match for the query.
    pub hit: Option<Hit>,
}

/// What the list can be filtered by.
#[derive(Clone, Debug, Default)]
pub struct Facets {
    /// The sources that have sessions.
    pub providers: BTreeSet<Provider>,
    /// The working folders, with how many sessions each has.
    pub folders: BTreeMap<String, usize>,
    /// The models that replied, as `provider/id`.
    pub models: BTreeSet<String>,
}

/// One page of sessions. Those that the user deleted are left out, as in a search.
pub fn browse(indexer: &Indexer, browse: &Browse) -> Result<Browsed> {
    let (page, incomplete) = with_index(indexer, |index| page(indexer, index, browse))?;
    Ok(Browsed { incomplete, ..page })
}

/// The values that the filters of [`Browse`] can take.
pub fn facets(indexer: &Indexer) -> Result<Facets> {
    let facets = with_index(indexer, |index| {
        let mut facets = Facets { models: index.models()?, ..Facets::default() };
        for (_, IndexedSession { session, opening, .. }) in index.sessions()? {
            facets.providers.insert(session.provider);
            opening.cwd.into_iter().for_each(|cwd| *facets.folders.entry(cwd).or_default() += 1);
        }
        Ok(facets)
    });
    Ok(facets?.0)
}

fn page(indexer: &Indexer, index: &dyn IndexReader, browse: &Browse) -> Result<Browsed> {
    let mut sessions = passing(index, browse)?;
    let (has_query, end) =
        (!browse.query.trim().is_empty(), browse.offset.saturating_add(browse.limit));
    let is_ranked = has_query && browse.order == Order::Relevance;
    let limit = if is_ranked { end.saturating_add(1) } else { MAX_SORTED_MATCHES };
    let search = Search { sessions: true, limit, ..Search::for_text(&browse.query) };
    let scope =
        Scope::among(&indexer.archive, index, &search, Some(sessions.keys().copied().collect()))?;
    sessions.retain(|number, _| scope.has_session(*number));

    let mut ranked =
        has_query.then(|| ranking::rank(&indexer.archive, index, &search, &scope)).transpose()?;
    let session_of = |match_: &ranking::Candidate| match_.scored.posting.entry().session();
    let mut numbers: Vec<_> = match &ranked {
        Some(ranked) => ranked.page.iter().map(session_of).collect(),
        None => sessions.keys().copied().collect(),
    };
    if !is_ranked {
        numbers.sort_by_key(|number| Reverse((sessions[number], *number)));
    }
    if browse.order == Order::Cost {
        let costs = index.costs()?;
        let cost = |number: &i64| costs.get(number).copied().unwrap_or(-1.0);
        numbers.sort_by(|a, b| cost(b).total_cmp(&cost(a)));
    }
    let shown = &numbers[browse.offset.min(numbers.len())..end.min(numbers.len())];

    let mut hits = HashMap::new();
    if let Some(ranked) = &mut ranked {
        ranked.page.retain(|candidate| shown.contains(&session_of(candidate)));
        let described = hits::describe(&indexer.archive, index, ranked, &scope)?;
        hits.extend(described.into_iter().map(|hit| (hit.session.key.clone(), hit)));
    }
    let listed = |number: &i64| {
        let (session, tallies) =
            (scope.titles.session(index, *number)?, index.tallies(Some(*number))?);
        let mut replies = BTreeMap::<_, u64>::new();
        for (model, tally) in tallies.iter().filter_map(|it| Some((it.model.clone()?, it))) {
            *replies.entry(model).or_default() += tally.messages;
        }
        let mut models: Vec<_> = replies.keys().cloned().collect();
        models.sort_by_key(|model| Reverse(replies[model]));
        Ok(Listed { totals: total(&tallies), models, hit: hits.remove(&session.key), session })
    };
    Ok(Browsed {
        sessions: shown.iter().map(listed).collect::<Result<_>>()?,
        filtered: sessions.len(),
        more: numbers.len() > end,
        incomplete: false,
    })
}

/// The sessions that pass the filters, each with the time of its last entry.
fn passing(index: &dyn IndexReader, browse: &Browse) -> Result<HashMap<i64, Option<Time>>> {
    let mut sessions: HashMap<_, _> =
        index.outlines()?.into_iter().map(|outline| (outline.number, outline.updated_at)).collect();
    sessions.retain(|_, updated_at| *updated_at >= browse.since);
    let in_folder = browse.folder.as_deref().map(|folder| index.numbers(None, Some(folder), false));
    let using = browse.model.as_deref().map(|model| index.using(model));
    let of_provider = browse.provider.as_ref().map(|provider| {
        let mut sessions = index.sessions()?;
        sessions.retain(|(_, session)| session.session.provider == *provider);
        Ok(sessions.into_iter().map(|(number, _)| number).collect())
    });
    for numbers in [in_folder, using, of_provider].into_iter().flatten() {
        let numbers = numbers?;
        sessions.retain(|number, _| numbers.contains(number));
    }
    Ok(sessions)
}
