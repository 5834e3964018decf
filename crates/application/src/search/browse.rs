//! The list of sessions as a person browses it: searched, filtered and sorted, a page at a time.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use hoarder_domain::{
    Time,
    archive::{CatalogKey, Provider},
    prices::Cost,
};
use itertools::Itertools;

use super::{
    Hit, Search, Semantic, SemanticGap, Totals, hits, models::ModelNames, ranking,
    results::Candidate, scope::Scope, stats::total, with_index,
};
use crate::{
    Result,
    archive::Archive,
    index::{
        Indexer, Titles, peek,
        ports::{IndexReader, IndexedSession, Outline, Period, Tally},
    },
};

/// How many of a query's best sessions are counted and sorted.
const MAX_MATCHES: usize = 10_000;

/// Which sessions to list. A filter that is `None` passes all.
#[derive(Clone, Debug, Default)]
pub struct Browse {
    /// Plain text to search for. If it is empty, every session matches.
    pub query: String,
    /// Their source.
    pub provider: Option<Provider>,
    /// A time at or after which they had messages. Only those count in the totals.
    pub since: Option<Time>,
    /// Their project's whole name.
    pub project: Option<String>,
    /// Their working folder.
    pub folder: Option<String>,
    /// Any name of a model that replied in them. Only its replies count in the totals.
    pub model: Option<String>,
    /// What comes first.
    pub order: Order,
    /// How many to skip.
    pub offset: usize,
    /// The most to return.
    pub limit: usize,
}

/// What comes first in a list of sessions. In any order, exact matches come before weaker ones.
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
    /// The totals of all that pass the filters, as in [`Activity`](super::Activity): with subagents, and
    /// with the sessions that the user deleted.
    pub totals: Totals,
    /// How many of those the user deleted. They are not listed.
    pub deleted: usize,
    /// How many match, if there is a query.
    pub matches: Option<Matches>,
    /// The [`list_version`] that it was made from.
    pub version: u64,
    /// There is another page.
    pub more: bool,
    /// The index is still being built, or could not be brought up to date.
    pub incomplete: bool,
    /// What semantic search could not look at.
    pub semantic_gap: Option<SemanticGap>,
}

/// How many sessions match a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Matches {
    /// Those that have its very words.
    pub exact: usize,
    /// Those with longer or similar words, only some of the words, or a similar meaning.
    pub weaker: usize,
    /// There are more, which are neither counted nor listed.
    pub is_cut: bool,
}

/// A session in the list.
#[derive(Clone, Debug)]
pub struct Listed {
    /// What it is.
    pub session: IndexedSession,
    /// The machine that it came from, if that is another one.
    pub machine: Option<String>,
    /// What it cost within the filters, without the entries that it copied from a parent.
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
}

/// One page of sessions. Those that the user deleted are left out, as in a search.
pub fn browse(indexer: &Indexer, browse: &Browse) -> Result<Browsed> {
    let _span = tracing::debug_span!("browse").entered();
    let (page, incomplete) = with_index(indexer, |index| page(indexer, index, browse))?;
    Ok(Browsed { incomplete, ..page })
}

/// A number that changes when a session is added, grows or goes. It is far quicker than the list.
pub fn list_version(indexer: &Indexer) -> Result<u64> {
    Ok(with_index(indexer, |index| version(&indexer.archive, &index.outlines()?))?.0)
}

fn version(archive: &Archive, outlines: &[Outline]) -> Result<u64> {
    let mut hasher = DefaultHasher::new();
    archive.hidden()?.len().hash(&mut hasher);
    for Outline { number, updated_at, size, folded_under } in outlines {
        (number, updated_at, size.texts, folded_under).hash(&mut hasher);
    }
    Ok(hasher.finish())
}

/// A session with its subagents, if it has any. It neither builds the index nor waits for it.
pub fn subagents(indexer: &Indexer, session: CatalogKey) -> Option<Listed> {
    let machines = indexer.archive.cache.origins();
    peek(indexer, move |index| {
        let Some(number) = index.numbers(Some(&session), None, false)?.into_iter().next() else {
            return Ok(None);
        };
        let own =
            index.outlines()?.into_iter().filter(|outline| outline.folded_under == Some(number));
        let own: Vec<_> = own.map(|outline| outline.number).collect();
        if own.is_empty() {
            return Ok(None);
        }
        let tallies = own
            .iter()
            .chain([&number])
            .sorted()
            .map(|each| index.tallies(Some(*each), Period::default()));
        let tallies: Vec<_> = tallies.flatten_ok().try_collect()?;
        let (titles, models) = (&Titles::for_person(index)?, ModelNames::of(&tallies));
        Lister { index, titles, tallies: &tallies, models, machines }.listed(number, &own).map(Some)
    })
}

/// Describes sessions for the list.
struct Lister<'a> {
    index: &'a dyn IndexReader,
    titles: &'a Titles,
    tallies: &'a [Tally],
    models: ModelNames<'a>,
    machines: HashMap<String, String>,
}

impl Lister<'_> {
    fn listed(&self, number: i64, subagents: &[i64]) -> Result<Listed> {
        let (tallies, mut replies) = (of_session(self.tallies, number), BTreeMap::<_, u64>::new());
        for (model, tally) in tallies.iter().filter_map(|it| Some((self.models.name(it)?, it))) {
            *replies.entry(model).or_default() += tally.messages;
        }
        let busiest = replies.into_iter().sorted_by_key(|(_, replies)| Reverse(*replies));
        let models = busiest.map(|(model, _)| model.into()).collect();
        let mut subagents: Vec<_> =
            subagents.iter().map(|number| self.listed(*number, &[])).try_collect()?;
        subagents.sort_by_key(|listed: &Listed| listed.session.opening.started_at);
        let session = self.titles.session(self.index, number)?;
        let machine = self.machines.get(&session.key.to_string()).cloned();
        Ok(Listed { session, machine, totals: total(tallies), models, hit: None, subagents })
    }
}

fn of_session(tallies: &[Tally], number: i64) -> &[Tally] {
    let start = |number| tallies.partition_point(|tally| tally.session < number);
    &tallies[start(number)..start(number + 1)]
}

fn page(indexer: &Indexer, index: &dyn IndexReader, browse: &Browse) -> Result<Browsed> {
    let (archive, mut outlines) = (&indexer.archive, index.outlines()?);
    let version = version(archive, &outlines)?;
    let (passing, tallies) = passing(index, browse, &outlines)?;
    let totals = Totals { sessions: passing.len(), ..total(&tallies) };
    let has_query = !browse.query.trim().is_empty();
    let is_ranked = has_query && browse.order == Order::Relevance;
    let search = Search {
        sessions: true,
        exact_first: true,
        limit: MAX_MATCHES,
        // In another order than by relevance, matches by meaning would bury those by words.
        semantic: if is_ranked { Semantic::Quick } else { Semantic::LastResort },
        ..Search::for_text(&browse.query)
    };
    let scope = Scope::among(archive, index, &search, Some(passing))?;
    outlines.retain(|outline| scope.has_session(outline.number));
    let deleted = totals.sessions - outlines.len();
    let tops: HashMap<_, _> =
        outlines.iter().filter_map(|it| Some((it.number, scope.top(it)?))).collect();
    let folded = tops.iter().map(|(number, top)| (*top, *number)).into_group_map();
    let subagents = |number: i64| folded.get(&number).map_or(&[][..], Vec::as_slice);
    let unfolded = outlines.iter().filter(|outline| !tops.contains_key(&outline.number));
    let updated: HashMap<_, _> = unfolded.map(|it| (it.number, it.updated_at)).collect();

    let mut ranked =
        has_query.then(|| ranking::rank(indexer, index, &search, &scope)).transpose()?;
    let session_of = |match_: &Candidate| {
        let own = match_.scored.posting.entry().session();
        tops.get(&own).copied().unwrap_or(own)
    };
    // Each session, with whether it is a weaker match.
    let mut order: Vec<_> = match &ranked {
        Some(ranked) => {
            ranked.page.iter().map(|it| (session_of(it), !it.scored.fit.is_exact())).collect()
        }
        None => updated.keys().map(|number| (*number, false)).collect(),
    };
    if !is_ranked {
        order.sort_by_cached_key(|(number, _)| Reverse((updated[number], *number)));
    }
    if browse.order == Order::Cost {
        order.sort_by_cached_key(|&(number, _)| {
            let family = subagents(number).iter().copied().chain([number]);
            let cost = total(family.flat_map(|each| of_session(&tallies, each))).cost.total();
            Reverse(cost.map(|dollars| (dollars * 1e9) as i128))
        });
    }
    order.sort_by_key(|(_, is_weaker)| *is_weaker);
    let exact = order.partition_point(|(_, is_weaker)| !is_weaker);
    let matches =
        ranked.as_ref().map(|it| Matches { exact, weaker: order.len() - exact, is_cut: it.more });
    let shown = order.iter().skip(browse.offset).take(browse.limit);
    let shown: Vec<_> = shown.map(|(number, _)| *number).collect();

    let mut hits = HashMap::new();
    if let Some(ranked) = &mut ranked {
        ranked.page.retain(|candidate| shown.contains(&session_of(candidate)));
        for hit in hits::describe(archive, index, ranked, &scope)? {
            hits.insert(hit.under.as_ref().unwrap_or(&hit.session).key.clone(), hit);
        }
    }
    let (titles, models, machines) =
        (&scope.titles, ModelNames::of(&tallies), archive.cache.origins());
    let lister = Lister { index, titles, tallies: &tallies, models, machines };
    let listed = |number: &i64| {
        let listed = lister.listed(*number, subagents(*number))?;
        Ok(Listed { hit: hits.remove(&listed.session.key), ..listed })
    };
    Ok(Browsed {
        sessions: shown.iter().map(listed).collect::<Result<_>>()?,
        filtered: updated.len(),
        totals,
        deleted,
        matches,
        version,
        more: order.len() > browse.offset.saturating_add(browse.limit),
        incomplete: false,
        semantic_gap: ranked.and_then(|ranked| ranked.meaning.gap),
    })
}

/// The sessions that pass the filters, and those of their tallies that do.
fn passing(
    index: &dyn IndexReader,
    browse: &Browse,
    all: &[Outline],
) -> Result<(HashSet<i64>, Vec<Tally>)> {
    let Browse { provider, since, project, folder, model, .. } = browse;
    let mut tallies = index.tallies(None, Period { since: *since, until: None })?;
    if let Some(model) = model {
        let names = ModelNames::of(&tallies);
        let name = names.find(model);
        tallies =
            tallies.iter().filter(|it| name.is_some() && names.name(it) == name).cloned().collect();
    }
    let mut numbers: HashSet<_> = match since.is_some() || model.is_some() {
        true => tallies.iter().map(|tally| tally.session).collect(),
        false => all.iter().map(|outline| outline.number).collect(),
    };
    if provider.is_some() || project.is_some() || folder.is_some() {
        for (number, session) in index.sessions()? {
            let passes = provider.as_ref().is_none_or(|asked| *asked == session.session.provider)
                && (project.is_none() || *project == session.project)
                && (folder.is_none() || *folder == session.opening.cwd);
            if !passes {
                numbers.remove(&number);
            }
        }
        tallies.retain(|tally| numbers.contains(&tally.session));
    }
    Ok((numbers, tallies))
}
