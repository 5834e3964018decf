//! A tool's or a command's output.

use maud::{Markup, html};
use session_hoarder::{Block, Body, words::size};

use super::{
    folds,
    text::{Highlighter, plain},
    tools::MAX_OUTPUT_BYTES,
    view::{Part, View},
};
use crate::words::shortened;

/// Agents say in the first or the last lines of a result how a command ended.
const FIRST_LINES: usize = 3;
const LAST_LINES: usize = 5;
const MAX_LINE_BYTES: usize = 300;

/// The script replaces the text with the sidecar, if there is one.
pub fn output(view: &View, at: usize, language: &str, highlighter: &Highlighter) -> Markup {
    let (entry, part) = (&view.step(at).entry, Part::whole(at));
    let text = match &entry.body {
        Body::Command { output, .. } => output.clone(),
        _ => entry.text(),
    };
    let bytes = view.conversation().sidecar(entry).map(|sidecar| sidecar.content.bytes());
    let fits = bytes.is_some_and(|bytes| bytes <= MAX_OUTPUT_BYTES);
    html! {
        div.output data-load=[fits.then(|| view.link_for("/session/full", part))] {
            (folds::code(view, part, &text, language, highlighter))
            @if text.trim().is_empty() && entry.content().iter().all(|block| matches!(block, Block::Text { .. })) {
                p.cut { "No output" }
            }
        }
        @if (fits || text.len() > folds::MAX_BYTES) && !text.trim().is_empty() {
            @let whole = view.link_for("/session/text", part);
            div.ends data-whole=(whole) {
                p.cut { "The start and end of " a href=(whole) { "what the agent saw" } }
                pre { (ends(&text)) }
            }
        }
        (folds::attachments(view, at))
        @match bytes {
            Some(bytes) => {
                @let whole = view.link_for("/session/output", part);
                p.cut data-whole=[(!fits).then_some(&whole)] {
                    "The agent saw only part of this output. "
                    a href=(whole) { "Open all " (size(bytes)) " as plain text" }
                }
            },
            None if entry.sidecar().is_some() => p.cut { "The full output was gone before it could be archived." },
            None => {},
        }
    }
}

/// The first and the last lines of `text` that are not blank.
fn ends(text: &str) -> String {
    let text = plain(text);
    let mut lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    if lines.len() > FIRST_LINES + LAST_LINES + 1 {
        lines.splice(FIRST_LINES..lines.len() - LAST_LINES, ["⋯"]);
    }
    lines.into_iter().map(|line| shortened(line, MAX_LINE_BYTES)).collect::<Vec<_>>().join("\n")
}
