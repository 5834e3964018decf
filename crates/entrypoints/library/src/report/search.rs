//! Searching, totals and the index.

use super::*;
use crate::{
    CatalogKey, Error, Fit, IndexReport, IndexedSession, LineProblem, Origin, Prices,
    ProjectReport, Provider, Snippet, Standing, Time, Usage,
};

/// Shown in place of a snippet whose sidecar is only in the bucket.
pub const SNIPPET_UNAVAILABLE: &str =
    "(this output is not on this machine; `hoarder get` fetches it)";

reports! {
    /// An entry that matches. In a list of the latest sessions, it is a session with no entry.
    struct Hit(session: &IndexedSession, hit: Option<&crate::Hit>, incomplete: Option<bool>) {
        session_id: String = session.session.id.clone(),
        entry_id: Option<String> = hit.map(|hit| hit.entry_id.clone()),
        /// The snippet in pieces, of which every second one matches.
        snippet: Dual<String, Vec<String>> = Dual {
            json: hit
                .map(|hit| hit.snippet.text.clone())
                .filter(|text| !text.is_empty())
                .unwrap_or_else(|| SNIPPET_UNAVAILABLE.into()),
            node: hit.map(|hit| pieces(&hit.snippet)).unwrap_or_default(),
        },
        /// The start and end of each match, in characters.
        highlights: Option<Vec<[usize; 2]>> = hit.map(|hit| highlights(&hit.snippet)),
        r#match: Option<&'static str> = hit.map(|hit| hit.fit.name()),
        r#in: Option<Origin> = hit.map(|hit| hit.origin),
        /// What to call the speaker. For a tool's result, it is the tool's name.
        role: Option<Dual<String, String>> =
            hit.map(|hit| Dual { json: hit.role.clone(), node: hit.label().into() }),
        tool: Option<String> = hit.and_then(|hit| hit.tool.clone()),
        timestamp: Option<Time> = hit.and_then(|hit| hit.at),
        standing: Option<Standing> = hit.map(|hit| hit.standing),
        provider: Provider = session.session.provider.clone(),
        project: Option<String> = session.project.clone(),
        title: Option<String> = session.title.clone(),
        /// The id of the session that it was forked from, or whose subagent it is.
        parent_id: Option<String> = session.parent_id.clone(),
        subagent: bool = session.opening.subagent,
        /// For a subagent, the session that lists show it under.
        under: Option<Under> = hit.and_then(|hit| hit.under.as_ref()).map(Under::of),
        file: Option<String> = session.file.clone(),
        /// The label of the extra root that it came from.
        root: Option<String> = session.root.clone(),
        #[schemars(skip)]
        incomplete: Option<bool> = incomplete,
    } node {
        /// The same as `sessionId`.
        id: String = session.session.id.clone(),
        /// A name that matches only this session.
        handle: String = session.key.handle(&session.session),
        /// When the entry was written, or with no entry, when the session last was.
        at: Option<Time> = hit.map_or(session.updated_at, |hit| hit.at),
        speaker: Option<crate::EntrySpeaker> = hit.and_then(|hit| hit.speaker),
        /// It has only some of the words.
        partial: bool = hit.is_some_and(|hit| hit.fit == Fit::Partial),
        /// It has a similar meaning, and some of the words or none.
        by_meaning: bool = hit.is_some_and(|hit| hit.fit == Fit::Meaning),
        /// It is not on the branch that its agent resumes.
        abandoned: bool = hit.is_some_and(|hit| hit.standing != Standing::Active),
    }

    /// The session that a subagent is folded under.
    struct Under(session: &IndexedSession) {
        session_id: String = session.session.id.clone(),
        title: Option<String> = session.title.clone(),
    } node {
        /// A name that matches only this session.
        handle: String = session.key.handle(&session.session),
    }

    struct Found(hits: Vec<Hit>, more: bool, incomplete: bool) {
        hits: Vec<Hit> = hits,
        more: bool = more,
        /// The index is still being built.
        incomplete: bool = incomplete,
        /// A sentence about what semantic search could not look at.
        semantic_gap: Option<String> = None,
    }

    struct Reranking(reranking: &crate::Reranking) {
        candidates: Vec<Hit> = each(&reranking.candidates, Hit::from),
        /// What to ask the model.
        prompt: String = reranking.prompt.clone(),
    }

    /// A candidate that the model chose.
    struct Ranked(place: usize, reason: String) {
        place: usize = place,
        reason: String = reason,
    }

    struct Stats(stats: &crate::Stats) {
        #[serde(flatten)]
        totals: Totals = Totals::of(&stats.totals),
        cost_is_estimate: bool = true,
        groups: Vec<Group> = each(&stats.groups, |(name, totals)| Group::of(name.clone(), totals)),
        /// The models that have tokens with no price, most first.
        unpriced_models: Vec<Unpriced> = each(&stats.unpriced, |(model, tokens)| Unpriced::of(model.clone(), *tokens)),
        /// The day of the table of list prices.
        prices_date: &'static str = Prices::date(),
        session_bytes: u64 = stats.session_bytes,
        archive_bytes: u64 = stats.archive_bytes,
        index_bytes: u64 = stats.index_bytes,
        incomplete: bool = stats.incomplete,
    } node {
        /// The same as `totalTokens`.
        tokens: Option<u64> = stats.totals.usage.tokens(),
        /// The same as `totalCost`.
        cost: Option<f64> = stats.totals.cost.total(),
    }

    struct Totals(totals: &crate::Totals) {
        sessions: usize = totals.sessions,
        messages: u64 = totals.messages,
        total_tokens: Option<u64> = totals.usage.tokens(),
        #[serde(flatten)]
        cost: Cost = Cost::of(&totals.cost),
        usage: Usage = totals.usage,
        summary_usage: Usage = totals.summaries,
    }

    /// A cost in dollars.
    struct Cost(cost: &crate::Cost) {
        /// The recorded cost, and the list price of the tokens that have none.
        total_cost: Option<f64> = cost.total(),
        /// The agents' own estimates.
        recorded_cost: Option<f64> = cost.recorded,
        /// The list price of the tokens that have no recorded cost.
        list_cost: Option<f64> = cost.list,
        /// The tokens that have neither, and are missing from `totalCost`.
        unpriced_tokens: u64 = cost.unpriced_tokens,
    }

    struct Unpriced(model: Option<String>, tokens: u64) {
        model: Option<String> = model,
        tokens: u64 = tokens,
    }

    struct Group(name: Option<String>, totals: &crate::Totals) {
        #[serde(flatten)]
        totals: Totals = Totals::of(totals),
        name: Option<String> = name,
    }

    struct Index(report: &IndexReport, failure: Option<&Error>) {
        sessions: usize = report.sessions,
        kept: usize = report.kept,
        problems: Vec<IndexProblem> =
            each(&report.problems, |(key, problem)| IndexProblem::of(key, problem)),
        unread: Vec<SessionMessage> = session_failures(&report.unread),
        failure: Option<String> = failure.map(Error::explained),
    }

    struct Semantic(status: Option<&crate::SemanticStatus>) {
        enabled: bool = status.is_some(),
        model: Option<String> = status.map(|it| it.models.embedder.name.clone()),
        reranker: Option<String> = status.and_then(|it| Some(it.models.reranker.clone()?.name)),
        /// The entries with conversation text.
        entries: usize = status.map_or(0, |it| it.coverage.total),
        /// Those of them that have no vectors yet.
        waiting: usize = status.map_or(0, |it| it.coverage.waiting),
        /// Some process is embedding right now.
        embedding: bool = status.is_some_and(|it| it.is_embedding),
    }

    struct IndexProblem(key: &CatalogKey, problem: &LineProblem) {
        id: String = key.id(),
        line: u64 = problem.line,
        message: String = problem.text.clone(),
    }

    struct ProjectDatabase(report: &ProjectReport) {
        path: String = path_text(&report.path),
        sessions: usize = report.sessions,
        added_entries: u64 = report.added,
        unread: Vec<SessionMessage> = session_failures(&report.unread),
    }
}

impl From<&crate::Hit> for Hit {
    fn from(hit: &crate::Hit) -> Self {
        Self::of(&hit.session, Some(hit), None)
    }
}

impl From<&crate::Found> for Found {
    fn from(found: &crate::Found) -> Self {
        let semantic_gap = found.semantic_gap.as_ref().map(ToString::to_string);
        Self {
            semantic_gap,
            ..Self::of(each(&found.hits, Hit::from), found.more, found.incomplete)
        }
    }
}

fn pieces(Snippet { text, highlights }: &Snippet) -> Vec<String> {
    let edges = highlights.iter().flat_map(|range| [range.start, range.end]);
    let cuts: Vec<_> = [0].into_iter().chain(edges).chain([text.len()]).collect();
    each(cuts.windows(2), |cut| text[cut[0]..cut[1]].to_owned())
}

fn highlights(Snippet { text, highlights }: &Snippet) -> Vec<[usize; 2]> {
    each(highlights, |range| [range.start, range.end].map(|byte| text[..byte].chars().count()))
}
