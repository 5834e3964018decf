//! The list of sessions as a person browses it: searched, filtered and sorted, a page at a time.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use hoarder_domain::{
    Time,
    archive::{CatalogKey, Provider},
    prices::Cost,
};
use itertools::Itertools;

use super::{
    Hit, Search, Semantic, SemanticGap, Totals, hits, ranking, results::Candidate, scope::Scope,
    stats::total, with_index,
};
use crate::{
    Result,
    index::{
        Indexer, Titles, peek,
        ports::{IndexReader, IndexedSession, Period},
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
    /// How many pass the filters, apart from folded subagents, whether or not they match the query.
    pub filtered: usize,
    /// There is another page.
    pub more: bool,
    /// The index is still being built, or could not be brought up to date.
    pub incomplete: bool,
    /// What semantic search could not look at.
    pub semantic_gap: Option<SemanticGap>,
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
    /// The best match for the query, which may be in one of its subagents.
    pub hit: Option<Hit>,
    /// The subagents that are folded under it, in the order in which they began.
    pub subagents: Vec<Listed>,
}

impl Listed {
    /// What it cost together with its subagents.
    pub fn cost_with_subagents(&self) -> Cost {
        let mut cost = self.totals.cost;
        self.subagents.iter().for_each(|subagent| cost += subagent.totals.cost);
        cost
    }

    fn of(
        index: &dyn IndexReader,
        titles: &Titles,
        number: i64,
        subagents: &[i64],
    ) -> Result<Self> {
        let tallies = index.tallies(Some(number), Period::default())?;
        let mut replies = BTreeMap::<_, u64>::new();
        for (model, tally) in tallies.iter().filter_map(|it| Some((it.model.clone()?, it))) {
            *replies.entry(model).or_default() += tally.messages;
        }
        let mut models: Vec<_> = replies.keys().cloned().collect();
        models.sort_by_key(|model| Reverse(replies[model]));
        let subagents = subagents.iter().map(|number| Self::of(index, titles, *number, &[]));
        let mut subagents = subagents.collect::<Result<Vec<_>>>()?;
        subagents.sort_by_key(|listed| listed.session.opening.started_at);
        let session = titles.session(index, number)?;
        Ok(Self { session, totals: total(&tallies), models, hit: None, subagents })
    }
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

/// A session with its subagents, if it has any. It neither builds the index nor waits for it.
pub fn subagents(indexer: &Indexer, session: CatalogKey) -> Option<Listed> {
    peek(indexer, move |index| {
        let Some(number) = index.numbers(Some(&session), None, false)?.into_iter().next() else {
            return Ok(None);
        };
        let own =
            index.outlines()?.into_iter().filter(|outline| outline.folded_under == Some(number));
        let own: Vec<_> = own.map(|outline| outline.number).collect();
        let listed = || Listed::of(index, &Titles::for_person(index)?, number, &own);
        (!own.is_empty()).then(listed).transpose()
    })
}

fn page(indexer: &Indexer, index: &dyn IndexReader, browse: &Browse) -> Result<Browsed> {
    let mut sessions = passing(index, browse)?;
    let (has_query, end) =
        (!browse.query.trim().is_empty(), browse.offset.saturating_add(browse.limit));
    let is_ranked = has_query && browse.order == Order::Relevance;
    let limit = if is_ranked { end.saturating_add(1) } else { MAX_SORTED_MATCHES };
    // In another order than by relevance, matches by meaning would bury those by words.
    let semantic = if is_ranked { Semantic::Quick } else { Semantic::LastResort };
    let search = Search { sessions: true, limit, semantic, ..Search::for_text(&browse.query) };
    let scope =
        Scope::among(&indexer.archive, index, &search, Some(sessions.keys().copied().collect()))?;
    let outlines = index.outlines()?.into_iter().filter(|it| scope.has_session(it.number));
    let tops: HashMap<_, _> =
        outlines.filter_map(|it| Some((it.number, scope.top(&it)?))).collect();
    let folded = tops.iter().map(|(number, top)| (*top, *number)).into_group_map();
    let subagents = |number: &i64| folded.get(number).map_or(&[][..], Vec::as_slice);
    sessions.retain(|number, _| scope.has_session(*number) && !tops.contains_key(number));

    let mut ranked =
        has_query.then(|| ranking::rank(indexer, index, &search, &scope)).transpose()?;
    let session_of = |match_: &Candidate| {
        let own = match_.scored.posting.entry().session();
        tops.get(&own).copied().unwrap_or(own)
    };
    let mut numbers: Vec<_> = match &ranked {
        Some(ranked) => ranked.page.iter().map(session_of).collect(),
        None => sessions.keys().copied().collect(),
    };
    if !is_ranked {
        numbers.sort_by_key(|number| Reverse((sessions[number], *number)));
    }
    if browse.order == Order::Cost {
        let costs = index.costs()?;
        let cost = |number: &i64| {
            let known = subagents(number).iter().chain([number]).filter_map(|each| costs.get(each));
            known.copied().reduce(|a, b| a + b).unwrap_or(-1.0)
        };
        numbers.sort_by(|a, b| cost(b).total_cmp(&cost(a)));
    }
    let shown = &numbers[browse.offset.min(numbers.len())..end.min(numbers.len())];

    let mut hits = HashMap::new();
    if let Some(ranked) = &mut ranked {
        ranked.page.retain(|candidate| shown.contains(&session_of(candidate)));
        let described = hits::describe(&indexer.archive, index, ranked, &scope)?;
        hits.extend(
            described
                .into_iter()
                .map(|hit| (hit.under.as_ref().unwrap_or(&hit.session).key.clone(), hit)),
        );
    }
    let listed = |number: &i64| {
        let listed = Listed::of(index, &scope.titles, *number, subagents(number))?;
        Ok(Listed { hit: hits.remove(&listed.session.key), ..listed })
    };
    Ok(Browsed {
        sessions: shown.iter().map(listed).collect::<Result<_>>()?,
        filtered: sessions.len(),
        more: numbers.len() > end,
        incomplete: false,
        semantic_gap: ranked.and_then(|ranked| ranked.meaning.gap),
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
