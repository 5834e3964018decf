//! Splits a branch into turns: a request, and all up to the next one.

use std::ops::Range;

use crate::conversation::{Body, PARENT_AGENT, PLAN, SCHEDULE, SLASH_COMMAND, Seen};

/// The positions of each turn's entries. The first is its request.
pub fn turns(entries: &[Seen<'_>]) -> Vec<Range<usize>> {
    let (mut starts, mut command) = (Vec::new(), None);
    for (position, seen) in entries.iter().enumerate() {
        if seen.is_request() {
            starts.push(position);
            command = None;
        } else if note_source(seen) == Some(SLASH_COMMAND) {
            command = Some(position);
        } else if seen.is_reply() {
            // `/review` is a request and `/model` is not. Only the first kind gets a reply.
            starts.extend(command.take());
        }
    }
    let ends = starts.iter().skip(1).copied().chain([entries.len()]);
    starts.iter().zip(ends).map(|(start, end)| *start..end).collect()
}

/// Who made a request, in the summary's words.
pub fn asker(request: &Seen<'_>) -> &'static str {
    match note_source(request) {
        Some(PLAN) => APPROVED_PLAN,
        Some(SCHEDULE) => "Schedule",
        Some(PARENT_AGENT) => "Parent agent",
        _ => "User",
    }
}

pub const APPROVED_PLAN: &str = "Plan that the user approved";

/// The positions of the replies in `turn` that have any text, latest first.
pub fn replies<'a>(
    entries: &'a [Seen<'_>],
    turn: Range<usize>,
) -> impl Iterator<Item = usize> + 'a {
    turn.rev()
        .filter(|at| entries[*at].is_reply() && !entries[*at].entry().text().trim().is_empty())
}

/// Whether the agent ended `turn` with a message, and not in the middle of its work.
pub fn is_finished(entries: &[Seen<'_>], turn: Range<usize>) -> bool {
    let last = entries[turn].iter().rev().map(Seen::entry).find_map(|entry| match &entry.body {
        Body::Reply(reply) => Some(
            reply.error.is_none()
                && !matches!(
                    reply.stop_reason.as_deref(),
                    Some("aborted" | "length" | "max_tokens")
                )
                && entry.calls().next().is_none()
                && !entry.text().is_empty(),
        ),
        Body::ToolResult { .. } => Some(false),
        _ => None,
    });
    last.unwrap_or_default()
}

fn note_source<'a>(seen: &'a Seen<'_>) -> Option<&'a str> {
    let Body::Note { source, .. } = &seen.entry().body else { return None };
    source.as_deref()
}
