//! The tools that look inside one session.

use std::collections::HashSet;

use hoarder_domain::{
    conversation::Body,
    search::{Pattern, Snippet},
};

use super::{
    Chosen, ToolAnswer, Tools,
    across::{listed, overview, paged},
    quote::{BUDGET, PAGE, heading},
};
use crate::{
    Error, OrLog, Result,
    conversation::{Step, Viewed, read_sidecar},
    index::{MAX_SIDECAR_TEXT_BYTES, ports::Period},
    search::{self, Search, Within},
};

/// How much of a sidecar can be paged through, which is far more than any context holds.
const MAX_PAGED_BYTES: u64 = 32_000_000;
const MAX_IDS: usize = 100;

const EXPAND: &str = "goose_get with ids gives whole entries.";
const WIDEN: &str = "Try other words, or scope \"all\".";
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
    Ok(listed(&found, overview, "result", page, if found.hits.is_empty() { WIDEN } else { EXPAND }))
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
        true if Pattern::looks_like_regex(pattern) => NO_REGEX,
        true => WIDEN,
        false => EXPAND,
    };
    Ok(ToolAnswer::listing(&items, "result", page, more, advice))
}

pub fn get(cx: &Tools, chosen: &Chosen, ids: &[String], page: usize) -> Result<ToolAnswer> {
    let seen = Scoped::of(cx, chosen)?;
    let in_scope: HashSet<_> = seen.steps().iter().map(|step| step.entry.id.as_str()).collect();
    let (mut shown, mut found, mut bytes, mut notes) = (String::new(), 0, 0, Vec::new());
    for id in ids.iter().take(MAX_IDS).map(|id| id.trim_matches(['[', ']', ' '])) {
        let step = seen.viewed.conversation.step(id);
        match step.and_then(|step| Some((step, seen.text(step, MAX_PAGED_BYTES)?))) {
            Some((step, text)) if in_scope.contains(id) => {
                // Each entry may be a large sidecar, so only its share of the page is kept.
                let entry =
                    format!("{}{}\n{text}", if found > 0 { "\n\n" } else { "" }, title(step));
                let at = |page: usize| {
                    entry.floor_char_boundary(page.saturating_mul(BUDGET).saturating_sub(bytes))
                };
                shown += &entry[at(page - 1)..at(page)];
                (found, bytes) = (found + 1, bytes + entry.len());
            }
            Some(_) => notes.push(format!("{id:.64} is on another branch: use scope \"all\".")),
            None => notes.push(format!("There is no entry {id:.64} to show.")),
        }
    }
    notes.truncate(10);
    if ids.len() > MAX_IDS {
        notes.push(format!("Only the first {MAX_IDS} ids were read: ask again for the others."));
    }

    let pages = bytes.div_ceil(BUDGET);
    let summary = match (found, pages) {
        (0, _) => "Nothing found".into(),
        (count, 1) if page == 1 => format!("{count} of {} entries", ids.len()),
        _ => format!("Page {page} of {pages}"),
    };
    notes.extend((pages > 1).then(|| format!("It has {pages} pages.")));
    Ok(ToolAnswer::quoting(&shown, summary, page, page < pages, &notes.join(" ")))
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
