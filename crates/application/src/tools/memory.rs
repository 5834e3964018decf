//! The tools that recall, store and forget memories.

use hoarder_domain::{
    memory::{Held, MemoryKind, Recalled},
    secrets::MASK,
};
use itertools::Itertools;

use super::{OPTED_OUT, ToolAnswer, Tools, gap_note};
use crate::{
    Result,
    conversation::Caller,
    memory::{self, Recall, Remember},
    words::memories,
};

/// The most bytes in a recall answer, including its frame.
const BUDGET: usize = 4_096;
/// The most memories on a page.
const PAGE: usize = 10;
/// A limit, because each page has to rank all the pages before it.
const MAX_PAGES: usize = 50;
const QUOTES: &str = " No memory has every word, so this includes sentences of the user's, marked \
    \"quote\". A quote is not a standing rule: it may have been meant for one task.";
const UNLEARNED: &str =
    " No session has been learned; the user can run `hoarder memory learn --all`.";
const UNREAD: &str = " Some memories could not be read; `hoarder memory status` says why.";

pub fn recall(cx: &Tools, mut recall: Recall, page: usize) -> Result<ToolAnswer> {
    recall.limit = PAGE * page.min(MAX_PAGES);
    let found = memory::recall(&cx.memories, &recall)?;
    let (get, search) = (cx.host.get_tool(), cx.host.search_tool());
    let advice = match (found.memories.is_empty(), found.is_blank, recall.project.is_some()) {
        (false, ..) => format!("{get} with a session and an entry id gives the context."),
        (true, true, true) => {
            format!("Nothing is remembered about this project yet. Try {search}.")
        }
        (true, true, false) => format!("Nothing is remembered yet. Try {search}."),
        (true, false, _) => {
            format!("Nothing that is remembered matches. Try other words, or {search}.")
        }
    };
    let quotes = found.memories.iter().any(|recalled| recalled.memory.is_fallback());
    let notes = [
        (quotes, QUOTES),
        (found.is_unlearned, UNLEARNED),
        (found.incomplete, UNREAD),
        (found.opted_out, OPTED_OUT),
    ];
    let notes: String =
        notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
    let advice = advice + &notes + &gap_note(found.semantic_gap.as_ref());
    let items: Vec<_> =
        found.memories.iter().map(|recalled| item(recalled, recall.project.is_none())).collect();

    let answer = |items: &[String], page, more| {
        let summary = match items.len() {
            0 => format!("No memories{}", if page > 1 { " on this page" } else { "" }),
            count => memories(count) + if more { ", and more" } else { "" },
        };
        ToolAnswer::quoting(&items.join("\n\n"), summary, page, more, &advice)
    };
    // A page ends where the next memory would not fit. A single memory always fits.
    let take = |rest: &[String]| {
        let fits = |count: &usize| answer(&rest[..*count], MAX_PAGES, true).text.len() <= BUDGET;
        (2..=rest.len().min(PAGE)).take_while(fits).last().unwrap_or(rest.len().min(1))
    };
    let mut rest = items.as_slice();
    for _ in 1..page.min(MAX_PAGES + 1) {
        rest = &rest[take(rest)..];
    }
    let count = if page > MAX_PAGES { 0 } else { take(rest) };
    Ok(answer(&rest[..count], page, page < MAX_PAGES && (count < rest.len() || found.more)))
}

fn item(recalled: &Recalled, with_project: bool) -> String {
    let Recalled { memory, reversed_by, .. } = recalled;
    let Held { said, source } = memory;
    let project = source.project.as_ref().filter(|_| with_project);
    let parts = [
        Some(format!("[{}] {}", said.hash.short(), memory.label())),
        Some(memory.author().to_owned()),
        said.at.map(|at| format!("{:.10}", at.to_string())),
        memory.session().map(|it| format!("session {}:{}", it.provider.as_str(), cut(&it.id, 100))),
        said.entry.as_ref().map(|entry| format!("entry {}", cut(entry, 64))),
        project.map(|name| format!("project {}", cut(name, 60))),
    ];
    let heading = parts.into_iter().flatten().join(", ").replace(char::is_control, " ");
    let reversal = reversed_by.as_ref().map(|later| {
        let (hash, text) = (later.said.hash.short(), cut(&later.said.text, 300));
        format!("NO LONGER CURRENT, reversed by [{hash}]: {text}\nIt was: ")
    });
    // Indented, a quote cannot pass for the heading of another memory.
    let text = reversal.unwrap_or_default() + &cut(&said.text, 2_000);
    format!("{heading}\n  {}", cut(&text.replace('\n', "\n  "), 2_800))
}

fn cut(text: &str, bytes: usize) -> String {
    let end = text.floor_char_boundary(bytes);
    format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" })
}

pub fn remember(
    cx: &Tools,
    caller: &Caller,
    text: &str,
    kind: Option<MemoryKind>,
) -> Result<ToolAnswer> {
    let kind = kind.unwrap_or(MemoryKind::Fact);
    let note = Remember { text: text.to_owned(), kind, project: caller.cwd.clone() };
    let Held { said, .. } = memory::remember(&cx.memories, &note, Some(caller))?;
    let masked = said.text.matches(MASK).count() > text.matches(MASK).count();
    let summary = format!("Remembered as {} [{}]", kind.name(), said.hash.short());
    let advice = if masked { "A secret in it was masked." } else { "" };
    Ok(ToolAnswer::quoting("", summary, 1, false, advice))
}

pub fn forget(cx: &Tools, target: &str) -> Result<ToolAnswer> {
    Ok(ToolAnswer::quoting("", memory::forget(&cx.memories, target)?.to_string(), 1, false, ""))
}

pub fn status(cx: &Tools, caller: &Caller) -> Result<ToolAnswer> {
    let status = memory::status(&cx.memories, Some(&caller.cwd))?;
    let body = status.lines().iter().map(|(label, value)| format!("{label}: {value}")).join("\n");
    Ok(ToolAnswer { text: body.clone(), body, summary: memories(status.memories), more: false })
}
