//! Splits a branch into turns: a request, and all up to the next one.

use std::{collections::HashSet, ops::Range};

use crate::conversation::{Body, HANDOFF, PARENT_AGENT, PLAN, SCHEDULE, SLASH_COMMAND, Seen};

/// The most turns that count as the work in hand.
const MAX_IN_HAND: usize = 5;

/// The positions of each turn's entries. The first is its request. The prompts at the positions of
/// `answers` begin no turn.
pub fn turns(entries: &[Seen<'_>], answers: &HashSet<usize>) -> Vec<Range<usize>> {
    let (mut starts, mut command) = (Vec::new(), None);
    for (position, seen) in entries.iter().enumerate() {
        // A message that was queued while the agent worked can be on record twice.
        let is_repeat = |last: &usize| {
            matches!(entries[position - 1].entry().body, Body::ToolResult { .. })
                && entries[*last].entry().body == seen.entry().body
        };
        if answers.contains(&position) || starts.last().is_some_and(is_repeat) {
            continue;
        } else if seen.is_request() {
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

/// How many of the last `turns` are the work in hand. A request that arrives while the agent is at
/// work mostly steers that work, and cannot be understood without the request before it.
pub fn in_hand(entries: &[Seen<'_>], turns: &[Range<usize>]) -> usize {
    let Some((latest, earlier)) = turns.split_last() else { return 0 };
    if !entries[latest.start].is_prompt() {
        return 1;
    }
    let recent = earlier.iter().rev().take(MAX_IN_HAND - 1).cloned();
    let cut_short: Vec<_> = recent.take_while(|turn| !is_finished(entries, turn.clone())).collect();
    let first_with_work =
        cut_short.into_iter().rposition(|turn| entries[turn].iter().any(Seen::is_reply));
    first_with_work.map_or(1, |age| age + 2)
}

/// Who made a request, in the summary's words.
pub fn asker(request: &Seen<'_>) -> &'static str {
    match note_source(request) {
        Some(PLAN) => APPROVED_PLAN,
        Some(SCHEDULE) => "Schedule",
        Some(HANDOFF) => "Handoff",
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
