//! The tools that look inside one session.

use std::collections::HashSet;

use hoarder_domain::{
    conversation::Body,
    search::{Pattern, Snippet},
};

use super::{
    Chosen, ToolAnswer, Tools,
    across::{listed, overview, paged},
    quote::{PAGE, Pages, heading},
};
use crate::{
    Error, OrLog, Result,
    conversation::{Step, Viewed, read_sidecar},
    handoff::{self, HandoffOptions},
    index::{MAX_SIDECAR_TEXT_BYTES, ports::Period},
    search::{self, Search, Within},
};

/// How much of a sidecar can be paged through, which is far more than any context holds.
const MAX_PAGED_BYTES: u64 = 32_000_000;
const MAX_IDS: usize = 100;

/// The most characters of a call in a conversation.
const CALL_CHARS: usize = 160;

const NO_REGEX: &str = "The pattern is a glob, not a regular expression: use *, ? and [a-z].";

pub fn search(
    cx: &Tools,
    chosen: &Chosen,
    query: &str,
    period: Period,
    page: usize,
) -> Result<ToolAnswer> {
    let (session, branch) = (Some(chosen.catalog.key().clone()), chosen.branch.clone());
    let within = Within { session, branch, ..Within::default() };
    let found = search::search(&cx.indexer, &Search { within, ..paged(query, period, page) })?;
    Ok(listed(&found, overview, "result", page, &next_step(cx, chosen, found.hits.is_empty())))
}

pub fn grep(cx: &Tools, chosen: &Chosen, pattern: &str, page: usize) -> Result<ToolAnswer> {
    let (seen, glob) = (Scoped::of(cx, chosen)?, Pattern::glob(pattern).map_err(Error::Refused)?);
    let item = |step: &Step| {
        cx.task.cancel.check().ok().filter(|()| !step.effect.is_echo)?;
        let text = seen.text(step, MAX_SIDECAR_TEXT_BYTES)?;
        // The call to this very tool holds the pattern too.
        let own_calls: Vec<_> =
            step.entry.calls().filter(|call| call.is_echo()).map(|call| call.text()).collect();
        let own_call = |line: &&str| own_calls.iter().any(|call| call.contains(*line));
        let found = glob.find_lines(&text).map(|(_, line, found)| (line, found));
        let mut lines = found.filter(|(line, _)| !own_call(line));
        let snippet = |(line, at)| Snippet::around(line, &[at]).marked(">>>", "<<<");
        let shown: Vec<_> = lines.by_ref().take(3).map(snippet).collect();
        let rest = match lines.count() {
            0 => String::new(),
            rest => format!("\n({rest} more lines match)"),
        };
        (!shown.is_empty()).then(|| format!("{}\n{}{rest}", title(step), shown.join("\n")))
    };
    let mut items: Vec<_> =
        seen.steps().into_iter().filter_map(item).skip((page - 1) * PAGE).take(PAGE + 1).collect();
    let more = items.len() > PAGE;
    items.truncate(PAGE);
    let advice = match items.is_empty() {
        true if Pattern::looks_like_regex(pattern) => NO_REGEX.into(),
        is_empty => next_step(cx, chosen, is_empty),
    };
    Ok(ToolAnswer::listing(&items, "result", page, more, &advice))
}

fn next_step(cx: &Tools, chosen: &Chosen, found_nothing: bool) -> String {
    match (found_nothing, &chosen.branch) {
        (false, _) => format!("{} with ids gives whole entries.", cx.host.get_tool()),
        (true, Some(_)) => "Try other words, or scope \"all\".".into(),
        (true, None) => "Try other words.".into(),
    }
}

/// What was said, with a line for each call. A result has only its heading.
pub fn read(cx: &Tools, chosen: &Chosen, page: usize) -> Result<ToolAnswer> {
    let seen = Scoped::of(cx, chosen)?;
    let item = |step: &Step| {
        let outline = seen.viewed.see(step)?.outline(CALL_CHARS)?;
        Some(format!("{}\n{outline}", title(step)).trim_end().to_owned())
    };
    let mut pages = Pages::new(page);
    seen.steps().into_iter().filter_map(item).for_each(|item| pages.add(&item));
    let summary = match pages.count() {
        0 => "That session has no messages".into(),
        count => format!("Page {page} of {count}"),
    };
    Ok(pages.answer(summary, vec![next_step(cx, chosen, false)]))
}

pub fn handoff(cx: &Tools, chosen: &Chosen) -> Result<ToolAnswer> {
    let brief = handoff::handoff(&cx.indexer, &chosen.catalog, &HandoffOptions::default())?;
    Ok(ToolAnswer::quoting(&brief.text, "A brief".into(), 1, false, ""))
}

pub fn get(cx: &Tools, chosen: &Chosen, ids: &[String], page: usize) -> Result<ToolAnswer> {
    let seen = Scoped::of(cx, chosen)?;
    let in_scope: HashSet<_> = seen.steps().iter().map(|step| step.entry.id.as_str()).collect();
    let (mut pages, mut found, mut notes) = (Pages::new(page), 0, Vec::new());
    for id in ids.iter().take(MAX_IDS).map(|id| id.trim_matches(['[', ']', ' '])) {
        let step = seen.viewed.conversation.step(id);
        match step.and_then(|step| Some((step, seen.text(step, MAX_PAGED_BYTES)?))) {
            Some((step, text)) if in_scope.contains(id) => {
                pages.add(&format!("{}\n{text}", title(step)));
                found += 1;
            }
            Some(_) => notes.push(format!("{id:.64} is on another branch: use scope \"all\".")),
            None => notes.push(format!("There is no entry {id:.64} to show.")),
        }
    }
    notes.truncate(10);
    if ids.len() > MAX_IDS {
        notes.push(format!("Only the first {MAX_IDS} ids were read: ask again for the others."));
    }

    let summary = match (found, pages.count()) {
        (0, _) => "Nothing found".into(),
        (count, 1) if page == 1 => format!("{count} of {} entries", ids.len()),
        (_, count) => format!("Page {page} of {count}"),
    };
    Ok(pages.answer(summary, notes))
}

fn title(step: &Step) -> String {
    let entry = &step.entry;
    let tool = match &entry.body {
        Body::ToolResult { tool, is_error: Some(true), .. } => {
            Some(format!("{} (failed)", tool.as_deref().unwrap_or_default()))
        }
        Body::ToolResult { tool, .. } => tool.clone(),
        _ => None,
    };
    let role = entry.role().unwrap_or(&entry.kind);
    heading(&entry.id, entry.at, role, tool.as_deref(), step.standing)
}

/// The chosen part of a session, as a model may see it.
struct Scoped<'a> {
    cx: &'a Tools,
    chosen: &'a Chosen,
    viewed: Viewed,
}

impl<'a> Scoped<'a> {
    fn of(cx: &'a Tools, chosen: &'a Chosen) -> Result<Self> {
        Ok(Self { cx, chosen, viewed: search::view(&cx.indexer, &chosen.catalog)? })
    }

    fn steps(&self) -> Vec<&Step> {
        let session = &self.viewed.conversation;
        match &self.chosen.branch {
            Some(leaf) => session.branch(leaf.as_deref().filter(|id| session.step(id).is_some())),
            None => session.steps.iter().collect(),
        }
    }

    /// An entry's text, with up to `limit` bytes of its sidecar. If cut, its own text follows.
    fn text(&self, step: &Step, limit: u64) -> Option<String> {
        let sidecar = || {
            let content = &self.viewed.sidecar(step)?.content;
            let start = read_sidecar(&self.cx.archive, content, limit).or_log("read a sidecar")?;
            if content.bytes() <= limit {
                return Some(start);
            }
            // A line that the limit cut could end in half a secret.
            let whole_lines = start.rsplit_once('\n').map_or("", |(lines, _)| lines);
            Some(format!(
                "{whole_lines}\n[the middle is left out; `hoarder get` gives all of it]\n{}",
                step.entry.text()
            ))
        };
        self.viewed.see(step)?.text(sidecar)
    }
}
