//! Finds entries and sessions, and sums up what they cost. Nothing here downloads anything.

mod browse;
mod current;
mod entries;
mod facets;
mod first_page;
mod hidden;
mod hits;
mod list;
mod matcher;
mod meaning;
mod models;
mod named;
mod overview;
mod period;
mod project;
mod project_files;
mod ranking;
mod results;
mod scope;
mod stats;

use std::path::PathBuf;

pub use browse::{Browse, Browsed, Listed, Matches, Order, browse, list_version, subagents};
pub use facets::{Facets, facets};
pub use first_page::first_page;
pub use hidden::export;
pub(crate) use hidden::{check_fork_is_known, check_visible, view};
pub use hits::Hit;
use hoarder_domain::archive::{CatalogKey, Provider};
pub use hoarder_domain::search::Fit;
pub use list::{list, load, lost, outline, parent};
pub use meaning::{Semantic, SemanticGap};
pub(crate) use overview::{Overview, overview};
pub use project::project_folder;
pub use project_files::{ChangedFile, ProjectFiles, project_files};
pub use stats::{Activity, GroupBy, Stats, Totals, activity, session_details, stats};

use self::current::with_index;
pub(crate) use self::{current::read_index, entries::read_entries, project::Project, scope::Scope};
use crate::{
    Error, Result,
    archive::is_named,
    index::{
        Indexer,
        ports::{EntryFilter, IndexedSession},
        semantic,
    },
};

/// What to look for, and where.
#[derive(Clone, Debug)]
pub struct Search {
    /// The query.
    pub query: String,
    /// The query is in FTS5's syntax, and not plain text.
    pub fts: bool,
    /// With `fts`, a query that is not valid syntax is taken as plain text.
    pub forgiving: bool,
    /// Return each session once, with the best match in it or in its subagents.
    pub sessions: bool,
    /// Sort by date, newest first, instead of by relevance.
    pub by_date: bool,
    /// List the [exact](Fit::is_exact) matches before all others, whatever their scores.
    pub exact_first: bool,
    /// Leave out tool arguments, tool results and sidecars.
    pub conversation_only: bool,
    /// The results go to a model, and hold only what it may see.
    pub for_model: bool,
    /// Search the index as it is, without first bringing it up to date.
    pub impatient: bool,
    /// How much of semantic search to use, if it is on.
    pub semantic: Semantic,
    /// Which sessions to look in.
    pub within: Within,
    /// Which of their entries to look in.
    pub entries: EntryFilter,
    /// How many results to skip.
    pub offset: usize,
    /// The most results to return.
    pub limit: usize,
}

impl Search {
    /// The best twenty entries, in all projects.
    pub fn for_text(query: impl Into<String>) -> Self {
        Self {
            query: query.into(),
            fts: false,
            forgiving: false,
            sessions: false,
            by_date: false,
            exact_first: false,
            conversation_only: false,
            for_model: false,
            impatient: false,
            semantic: Semantic::default(),
            within: Within::default(),
            entries: EntryFilter::default(),
            offset: 0,
            limit: 20,
        }
    }
}

/// Which sessions to look in. The default is all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Within {
    /// Only this one.
    pub session: Option<CatalogKey>,
    /// With `session`, only one of its branches: that up to this entry, or else the resumed one.
    pub branch: Option<Option<String>>,
    /// Only those begun in exactly this working folder.
    pub cwd: Option<String>,
    /// Only those of the project with this name, or of the one that this folder belongs to, in any
    /// of its worktrees and clones.
    pub project: Option<PathBuf>,
    /// Only this source's.
    pub provider: Option<Provider>,
    /// Leave out those from extra roots.
    pub own_only: bool,
}

/// One page of results.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// The results, best or newest first.
    pub hits: Vec<Hit>,
    /// There is another page.
    pub more: bool,
    /// The index is still being built, or could not be brought up to date.
    pub incomplete: bool,
    /// How many sessions a search for a model left out, because their projects have opted out.
    pub opted_out: usize,
    /// What semantic search could not look at.
    pub semantic_gap: Option<SemanticGap>,
}

/// Searches. An index that is missing, outdated or corrupt is built first. If another process is
/// building it, the results are marked as incomplete.
pub fn search(indexer: &Indexer, search: &Search) -> Result<Found> {
    let _span = tracing::debug_span!("search").entered();
    if search.semantic != Semantic::Off && !search.impatient {
        semantic::embed_latest(indexer);
    }
    let (found, incomplete) = read_index(indexer, search.impatient, |index| {
        let scope = scope::Scope::of(&indexer.archive, index, search)?;
        let rank = |search: &Search| ranking::rank(indexer, index, search, &scope);
        let ranked = match rank(search) {
            Err(Error::QuerySyntax(_)) if search.forgiving => {
                rank(&Search { fts: false, ..search.clone() })?
            }
            ranked => ranked?,
        };
        let hits = hits::describe(&indexer.archive, index, &ranked, &scope)?;
        let (more, semantic_gap) = (ranked.more, ranked.meaning.gap);
        Ok(Found { hits, more, incomplete: false, opted_out: scope.opted_out, semantic_gap })
    })?;
    Ok(Found { incomplete, ..found })
}

/// The one session that `name` matches among those begun in the folder `cwd`.
pub fn session_in_folder(indexer: &Indexer, name: &str, cwd: String) -> Result<IndexedSession> {
    let within = Within { cwd: Some(cwd), own_only: true, ..Within::default() };
    let (sessions, _) =
        latest(indexer, &Search { within, limit: usize::MAX, ..Search::for_text("") })?;
    let named = |partly| -> Vec<_> {
        sessions.iter().filter(|one| is_named(name, &one.key, &one.session, partly)).collect()
    };
    match (&named(false)[..], &named(true)[..]) {
        ([session], _) | ([], [session]) => Ok((*session).clone()),
        _ => Err(Error::Refused("name exactly one of this directory's sessions by its id".into())),
    }
}

/// The sessions that `within` names, last written first and without their subagents, with titles
/// for a model or for a person. Also returns whether the index is still being built.
pub fn recent(
    indexer: &Indexer,
    within: &Within,
    for_model: bool,
    limit: usize,
) -> Result<(Vec<IndexedSession>, bool)> {
    latest(
        indexer,
        &Search {
            within: within.clone(),
            for_model,
            sessions: true,
            limit,
            ..Search::for_text("")
        },
    )
}

/// The latest sessions in the scope of `search`. Subagents are folded if it asks for `sessions`.
fn latest(indexer: &Indexer, search: &Search) -> Result<(Vec<IndexedSession>, bool)> {
    with_index(indexer, |index| {
        let scope = scope::Scope::of(&indexer.archive, index, search)?;
        let mut outlines = index.outlines()?;
        outlines.retain(|outline| {
            scope.has_session(outline.number) && !(search.sessions && scope.top(outline).is_some())
        });
        outlines.sort_by_key(|outline| std::cmp::Reverse(outline.updated_at));
        outlines.truncate(search.limit);
        outlines.iter().map(|outline| scope.titles.session(index, outline.number)).collect()
    })
}

/// Brings the index up to date, as a search does first.
pub fn catch_up(indexer: &Indexer) -> Result<()> {
    with_index(indexer, |_| Ok(())).map(drop)
}
