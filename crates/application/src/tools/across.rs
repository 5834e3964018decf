//! The tools that look across sessions.

use std::fmt::Write;

use hoarder_domain::archive::Provider;
use itertools::Itertools;

use super::{
    OPTED_OUT, ToolAnswer, Tools, gap_note,
    quote::{PAGE, heading, minute},
};
use crate::{
    Result,
    conversation::Caller,
    index::ports::{EntryFilter, IndexedSession, Period},
    search::{self, Found, Hit, Search, Semantic, Within},
};

/// How many sessions a model is given to rank, and how many passages of each.
const CANDIDATES: usize = 20;
const PASSAGES: usize = 3;
const BUILDING: &str = " The index is still being built, so this is incomplete.";

pub fn paged(query: &str, Period { since, until }: Period, page: usize) -> Search {
    let (offset, entries) =
        ((page - 1) * PAGE, EntryFilter { since, until, ..EntryFilter::default() });
    Search { for_model: true, entries, offset, limit: PAGE, ..Search::for_text(query) }
}

pub fn overview(hit: &Hit) -> String {
    let caveat = hit.fit.caveat().map(|caveat| format!(" ({caveat})")).unwrap_or_default();
    let heading = heading(&hit.entry_id, hit.at, &hit.role, hit.tool.as_deref(), hit.standing);
    format!("{heading}{caveat}\n{}", hit.snippet.marked(">>>", "<<<"))
}

pub fn listed(
    found: &Found,
    item: impl Fn(&Hit) -> String,
    noun: &str,
    page: usize,
    advice: &str,
) -> ToolAnswer {
    let caveat = if found.incomplete { BUILDING } else { "" };
    let opted_out = if found.opted_out > 0 { OPTED_OUT } else { "" };
    let items: Vec<_> = found.hits.iter().map(item).collect();
    let gap = gap_note(found.semantic_gap.as_ref());
    let advice = format!("{advice}{caveat}{opted_out}{gap}");
    ToolAnswer::listing(&items, noun, page, found.more, advice.trim())
}

fn with_session(hit: &Hit) -> String {
    format!("{}\n{}", about_hit(hit), overview(hit))
}

fn about_hit(hit: &Hit) -> String {
    let under = hit.under.as_ref().map(|top| format!("\na subagent of {}", about(top)));
    about(&hit.session) + &under.unwrap_or_default()
}

pub fn about(session: &IndexedSession) -> String {
    let project = session.project.as_deref().unwrap_or("no project");
    let title = session.title.as_deref().unwrap_or_default();
    let own = &session.session;
    let name = if own.provider == Provider::pi() { own.id.clone() } else { own.to_string() };
    format!("session {name:.140} ({project:.60}) {title}")
}

fn reach(caller: &Caller, all_projects: bool) -> Within {
    Within { project: (!all_projects).then(|| caller.cwd.clone()), ..Within::default() }
}

pub fn messages(
    cx: &Tools,
    caller: &Caller,
    query: &str,
    all_projects: bool,
    period: Period,
    page: usize,
) -> Result<ToolAnswer> {
    let within = reach(caller, all_projects);
    let search =
        Search { fts: true, forgiving: true, by_date: true, within, ..paged(query, period, page) };
    let found = search::search(&cx.indexer, &search)?;
    let advice = match (found.hits.is_empty(), all_projects) {
        (false, _) => &cx.host.reading_advice(),
        (true, false) => "Try fewer words, or set allProjects to true.",
        (true, true) => "Try fewer words.",
    };
    Ok(listed(&found, with_session, "result", page, advice))
}

/// The best match in each of the best sessions, or with no query the latest sessions.
pub fn history(
    cx: &Tools,
    caller: &Caller,
    query: &str,
    all_projects: bool,
    period: Period,
    page: usize,
) -> Result<ToolAnswer> {
    let within = reach(caller, all_projects);
    if query.trim().is_empty() {
        return latest(cx, caller, &within, period, page);
    }
    let search = Search { sessions: true, within, ..paged(query, period, page) };
    let found = search::search(&cx.indexer, &search)?;
    let advice = match (found.hits.is_empty(), all_projects) {
        (false, _) => {
            &(cx.host.reading_advice() + " search_history with a session finds more in it.")
        }
        (true, false) => "Try other words, or set allProjects to true.",
        (true, true) => "Try other words.",
    };
    Ok(listed(&found, with_session, "session", page, advice))
}

pub fn sessions(cx: &Tools, query: &str, period: Period, page: usize) -> Result<ToolAnswer> {
    let found =
        search::search(&cx.indexer, &Search { sessions: true, ..paged(query, period, page) })?;
    let item = |hit: &Hit| {
        let there = |file: &&String| cx.archive.sources.exists(file.as_ref());
        let file = match hit.session.file.as_ref().filter(there) {
            None => "(only in the archive)",
            // Its path is not one that the model could read.
            Some(file) if cx.archive.sources.is_contained(file.as_ref()) => "(none of its own)",
            Some(file) => file,
        };
        format!("{}\nfile: {file:.400}\n{}", about_hit(hit), overview(hit))
    };
    let advice = if found.hits.is_empty() {
        "Try other words."
    } else {
        "goose_search with a session looks inside it."
    };
    Ok(listed(&found, item, "session", page, advice))
}

pub fn list(cx: &Tools, caller: &Caller, page: usize) -> Result<ToolAnswer> {
    let cwd = Some(caller.cwd.to_string_lossy().into_owned());
    latest(
        cx,
        caller,
        &Within { cwd, own_only: true, ..Within::default() },
        Period::default(),
        page,
    )
}

/// The sessions that were last written in `period`, latest first.
fn latest(
    cx: &Tools,
    caller: &Caller,
    within: &Within,
    period: Period,
    page: usize,
) -> Result<ToolAnswer> {
    let limit = if period == Period::default() { page * PAGE + 1 } else { usize::MAX };
    let (mut sessions, is_incomplete) = search::recent(&cx.indexer, within, true, limit)?;
    sessions.retain(|session| {
        session.updated_at >= period.since
            && period.until.is_none_or(|until| session.updated_at < Some(until))
    });
    let own = caller.file.as_ref().and_then(|file| cx.archive.key_of_file(file));
    let item = |session: &IndexedSession| {
        let active = if own.as_ref() == Some(&session.key) { ", active" } else { "" };
        let updated = session.updated_at.map(minute).unwrap_or_default();
        format!("{}\n{updated}, {} entries{active}", about(session), session.entries)
    };
    let items: Vec<_> = sessions.iter().skip((page - 1) * PAGE).take(PAGE).map(item).collect();
    let opted_out = if cx.archive.projects.collects(caller.cwd.to_str()) { "" } else { OPTED_OUT };
    let advice = format!("{}{opted_out}", if is_incomplete { BUILDING } else { "" });
    Ok(ToolAnswer::listing(&items, "session", page, sessions.len() > page * PAGE, advice.trim()))
}

/// Sessions for a model to put in order.
#[derive(Clone, Debug, Default)]
pub struct Reranking {
    /// The best by the plain ranking, which is used if the model fails.
    pub candidates: Vec<Hit>,
    /// What to ask the model.
    pub prompt: String,
}

impl Reranking {
    /// How many the user is shown.
    pub const SHOWN: usize = 5;

    /// The indexes of the candidates that the model's answer names, each with its reason.
    pub fn read(answer: &str, candidates: usize) -> Vec<(usize, String)> {
        let pick = |line: &str| {
            let line = line.trim_start_matches(|c: char| !c.is_alphanumeric());
            let (number, reason) = line.split_at(line.find(|c: char| !c.is_ascii_digit())?);
            let place =
                number.parse::<usize>().ok()?.checked_sub(1).filter(|place| *place < candidates)?;
            let reason = reason.trim_start_matches([':', '.', ')', ']', '*', '-', ' ']).trim();
            Some((place, format!("{reason:.200}")))
        };
        answer.lines().filter_map(pick).unique_by(|(place, _)| *place).take(Self::SHOWN).collect()
    }
}

/// The top sessions for `topic`, and the prompt that asks a model to rank them.
pub fn reranking(cx: &Tools, topic: &str) -> Result<Reranking> {
    let top = Search { sessions: true, limit: CANDIDATES, ..paged(topic, Period::default(), 1) };
    let candidates = search::search(&cx.indexer, &top)?.hits;
    let mut body = String::new();
    for (number, hit) in (1..).zip(&candidates) {
        let within = Within { session: Some(hit.session.key.clone()), ..Within::default() };
        let best = Search {
            within,
            limit: PASSAGES,
            semantic: Semantic::Quick,
            ..paged(topic, Period::default(), 1)
        };
        let passages = search::search(&cx.indexer, &best)?.hits;
        let passages: String =
            passages.iter().map(|hit| format!("\n  {}: {}", hit.role, hit.snippet.text)).collect();
        let title = hit.session.title.as_deref().unwrap_or_default();
        let _ = writeln!(body, "{number}. {title}{passages}");
    }
    let task = format!(
        "Which of these sessions are most about: {topic}\nAnswer with up to {} lines, best first, each as \
         `number: a one-line reason`, and nothing else.",
        Reranking::SHOWN
    );
    let prompt = ToolAnswer::quoting(body.trim_end(), String::new(), 1, false, &task).text;
    Ok(Reranking { candidates, prompt })
}
