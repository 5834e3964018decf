//! What the agent reported, and what earlier summaries said.

use super::{
    Item, Part, Story,
    quote::{plain, quote_without},
    size::{UNIT, clip},
    summary_by_others,
    turns::{is_finished, replies},
};
use crate::{
    conversation::{Body, Seen, ToolCall},
    language::sentences,
    tool_runs::was_stopped_by_user,
};

const AGENT: &str = "Agent";
const REFUSED_AGENT: &str = "Agent, before an edit that the user refused";
/// The most tokens of the agent's last message.
const LAST_TOKENS: usize = 650;
/// The same for the reports before it, latest first. Older ones are cut to their opening.
const REPORT_TOKENS: [usize; 3] = [300, 160, 100];
const OPENING_TOKENS: usize = 50;
/// The same for a proposal that the user approved in one of the last turns.
const PROPOSAL_TOKENS: usize = 300;
const PROPOSAL_TURNS: usize = 3;
/// How many turns have their last reply quoted.
const MAX_TURNS: usize = 30;
/// How many of the latest turn's messages are quoted before its last one.
const MAX_REMARKS: usize = 8;
/// A shorter message is a remark, not a report.
const REPORT_BYTES: usize = 400;
/// A reply this short, such as "Understood.", says nothing about the work.
const MAX_ACKNOWLEDGEMENT_BYTES: usize = 12;
/// The most tokens of a model's summary: if nothing else is left of what it covers, if it was written
/// during the work in hand, and if it is older.
const SUMMARY_TOKENS: [usize; 3] = [1500, 700, 300];
/// Words in the headings of a model's summary under which it says what was going on at the time.
const PASSING_TOPICS: [&str; 8] = [
    "in progress",
    "next step",
    "current work",
    "current state",
    "current status",
    "pending",
    "blocked",
    "remaining",
];

pub fn items(story: &Story<'_>) -> Vec<Item> {
    let mut items = latest_turn(story);
    let has_report = items.iter().any(|item| item.text.len() > REPORT_BYTES);
    items.extend(earlier_turns(story, has_report));
    items.extend(earlier_summaries(story));
    items
}

/// The agent's last message, and what led up to it.
fn latest_turn(story: &Story<'_>) -> Vec<Item> {
    let (entries, turn) = (story.told(), story.latest_turn());
    let is_report = |at: &usize| entries[*at].entry().text().len() > REPORT_BYTES;
    let mut earlier = replies(entries, turn.clone());
    let Some(last) = earlier.next() else { return Vec::new() };
    let mut items = vec![reply(story, AGENT, last, Part::State, LAST_TOKENS)];
    // A final report covers the remarks that were made on the way to it.
    let remarks = match is_finished(entries, turn) {
        true if is_report(&last) => 0,
        true => MAX_REMARKS / 3,
        false => MAX_REMARKS,
    };
    let remarks = earlier.by_ref().take(remarks).collect::<Vec<_>>();
    let ends_a_reply = |at: &usize| entries[*at].is_report(entries.get(at + 1));
    let reports = earlier.filter(|at| is_report(at) && ends_a_reply(at)).take(2);
    let steps = remarks.into_iter().chain(reports);
    items.extend(steps.map(|at| reply(story, AGENT, at, Part::Steps, REPORT_TOKENS[1])));
    items
}

/// The last reply of each recent turn. If the latest turn has no report, the one before says more.
fn earlier_turns(story: &Story<'_>, has_report: bool) -> Vec<Item> {
    let (entries, turns) = (story.told(), &story.told_turns);
    let mut sizes = REPORT_TOKENS.into_iter().skip(has_report.into());
    let mut items = Vec::new();
    for (age, pair) in turns.windows(2).rev().take(MAX_TURNS).enumerate() {
        let (turn, next) = (&pair[0], &pair[1]);
        let length = |at: usize| entries[at].entry().text().len();
        let last =
            replies(entries, turn.clone()).find(|at| length(*at) > MAX_ACKNOWLEDGEMENT_BYTES);
        // The reason for a refused edit may be wrong, so a report from before it says more.
        let refused = last.filter(|at| ends_with_a_refused_edit(&entries[*at..turn.end]));
        let report = |_| replies(entries, turn.clone()).find(|at| length(*at) > REPORT_BYTES);
        let last = refused.and_then(report).or(last);
        let is_telling = |at: &usize| {
            age < PROPOSAL_TURNS || length(*at) > REPORT_BYTES || is_finished(entries, turn.clone())
        };
        let Some(at) = last.filter(is_telling) else { continue };
        let tokens = match length(at) > REPORT_BYTES {
            true => sizes.next().unwrap_or(OPENING_TOKENS),
            false if age < PROPOSAL_TURNS => REPORT_TOKENS[2],
            false => OPENING_TOKENS,
        };
        let is_approved = age < PROPOSAL_TURNS && story.approvals.contains(&next.start);
        let tokens = if is_approved { PROPOSAL_TOKENS } else { tokens };
        let who = if refused == Some(at) { REFUSED_AGENT } else { AGENT };
        items.push(reply(story, who, at, Part::Replies, tokens));
    }
    items
}

fn ends_with_a_refused_edit(entries: &[Seen<'_>]) -> bool {
    let call = entries.iter().rev().find_map(|seen| seen.entry().calls().last());
    let last = entries.iter().rfind(|seen| matches!(seen.entry().body, Body::ToolResult { .. }));
    call.is_some_and(ToolCall::changes_a_file)
        && last.is_some_and(|result| was_stopped_by_user(&result.entry().text()))
}

fn reply(story: &Story<'_>, who: &str, position: usize, part: Part, tokens: usize) -> Item {
    let text = still_true(story, position, &story.told()[position].words(), tokens);
    let text = if text.is_empty() { text } else { format!("{who}: {text}") };
    Item::new(part, position, text).clipped_at(tokens)
}

/// The last summary by a model, which covers the earlier ones, and those of abandoned branches.
fn earlier_summaries(story: &Story<'_>) -> Vec<Item> {
    let (mut items, mut has_compaction) = (Vec::new(), false);
    for (position, seen) in story.branch.entries.iter().enumerate().rev() {
        let is_compaction = matches!(seen.entry().body, Body::Compaction { .. });
        let is_lost = if is_compaction { !has_compaction } else { position < story.branch.dropped };
        let Some(mut summary) = summary_by_others(seen).filter(|_| is_lost) else { continue };
        has_compaction |= is_compaction;
        // Claude Code has the model think aloud before it sums up.
        if let Some(end) = summary.find("\nSummary:\n").filter(|_| summary.starts_with("Analysis:"))
        {
            summary = summary.split_off(end);
        }
        if story.turns.last().is_some_and(|turn| turn.start > position) {
            summary = without_passing_topics(&summary);
        }
        let tokens = match () {
            () if !is_compaction => REPORT_TOKENS[0],
            () if story.turns.first().is_none_or(|turn| turn.start > position) => SUMMARY_TOKENS[0],
            () if position > story.present() => SUMMARY_TOKENS[1],
            () => SUMMARY_TOKENS[2],
        };
        // Only its start is kept, as its last lines mean little without their heading.
        let text = clip(&still_true(story, position, &summary, tokens), tokens * UNIT);
        let item = Item::new(Part::Earlier, position, text);
        items.push(item.ranked(is_compaction.into()).clipped_at(tokens));
    }
    items
}

fn without_passing_topics(summary: &str) -> String {
    let mut is_passing = false;
    let lasting = summary.lines().filter(|line| {
        let is_numbered = line.starts_with(|c: char| c.is_ascii_digit());
        let heading = plain(line).to_lowercase();
        if line.starts_with('#') || (is_numbered && heading.ends_with(':') && line.len() < 50) {
            is_passing = PASSING_TOPICS.iter().any(|topic| heading.contains(topic));
        }
        !is_passing
    });
    lasting.collect::<Vec<_>>().join("\n")
}

/// A model's text without the lines that the user has overturned. It is empty if none is left.
fn still_true(story: &Story<'_>, position: usize, text: &str, tokens: usize) -> String {
    let may_be_outdated = story.last_reversal.is_some_and(|reversal| position < reversal);
    let quoted = quote_without(text, tokens, |line| {
        may_be_outdated && sentences(line).any(|sentence| story.rules.is_outdated(sentence))
    });
    if quoted.contains(char::is_alphanumeric) { quoted } else { String::new() }
}
