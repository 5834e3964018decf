//! What a summary says of the work: the last steps, failures and tests.

use super::{
    Item, Part, Story,
    from_dialogs::is_waiting,
    size::{UNIT, clip, clip_middle, size},
    turns::{is_finished, replies},
};
use crate::{
    conversation::Body,
    tool_runs::{Invocation, Outcome, Purpose, ToolRun, error_line, open_failures, test_counts},
};

/// How many of the calls after the agent's last message are shown.
const LAST_CALLS: usize = 3;
const COMMAND_TOKENS: usize = 40;
/// The same for a session's last call. A handoff or a commit may give the state in its message.
const FINAL_CALL_TOKENS: usize = 500;
/// The most tokens of what is said about a call, after the call itself.
const OUTCOME_TOKENS: usize = 90;

pub fn items(story: &Story<'_>) -> Vec<Item> {
    let all = &story.runs;
    let told = story.told_runs();
    let open = open_failures(all, story.branch.entries, &story.turns);
    let is_open = |run: &ToolRun| open.iter().any(|open| open.position == run.position);
    let last_edit = all.iter().rfind(|run| run.changed_a_file()).map(|run| run.position);
    let dated = |run: &ToolRun, part| {
        let mut item = result(story, run, part, COMMAND_TOKENS);
        if run.purpose() >= Purpose::Check && last_edit > Some(run.position) {
            item.text += " (files were changed after this run)";
        }
        item
    };

    let failures = open.iter().filter(|run| run.position < story.branch.dropped);
    let mut items: Vec<_> = failures.map(|run| dated(run, Part::Failures)).collect();
    let last = |purpose| {
        let last =
            told.iter().rfind(|run| run.purpose() == purpose && run.outcome != Outcome::Unknown);
        last.filter(|run| run.outcome == Outcome::Passed || is_open(run))
    };
    let test = last(Purpose::Test);
    // A check from before both the last edit and the last test says nothing about the present.
    let outdated_before = last_edit.min(test.map(|run| run.position));
    let check = last(Purpose::Check).filter(|run| Some(run.position) >= outdated_before);
    items.extend(test.map(|run| dated(run, Part::Tests).ranked(1)));
    items.extend(check.map(|run| dated(run, Part::Tests)));
    items.extend(last_steps(story, told));
    items
}

/// Where the latest turn stopped, if it stopped before the agent's final message.
fn last_steps(story: &Story<'_>, runs: &[ToolRun]) -> Vec<Item> {
    let (entries, turn) = (story.told(), story.latest_turn());
    let is_finished = is_finished(entries, turn.clone());
    let last_reply = turn.clone().rfind(|at| entries[*at].is_reply());
    let is_waiting = story.planned.last().is_some_and(|dialog| is_waiting(story, dialog));
    let status = match last_reply {
        _ if entries.len() < story.branch.entries.len() => {
            "The conversation goes on after this summary."
        }
        None => "The agent has not answered yet.",
        Some(_) if is_waiting => "The agent is waiting for the user's answer.",
        Some(_) if is_finished => "The agent ended its turn here.",
        Some(_) => "The agent had not finished its turn.",
    };
    let mut items = vec![Item::new(Part::Status, entries.len(), status.into())];
    let Some(last_reply) = last_reply.filter(|_| !is_finished) else { return items };

    let since = replies(entries, turn.clone()).next().unwrap_or(turn.start);
    let is_planning =
        |position| story.planned.binary_search_by_key(&position, |call| call.position).is_ok();
    let is_last = |run: &ToolRun| runs.last().is_some_and(|last| last.position == run.position);
    let is_telling = |run: &&ToolRun| match (&run.invocation, run.outcome) {
        _ if is_planning(run.position) => false,
        (_, Outcome::Unknown) => is_last(run),
        (Invocation::Shell(_), _) => run.purpose() > Purpose::Look || is_last(run),
        (_, Outcome::Failed) => run.purpose() > Purpose::Look,
        (_, Outcome::Passed) => !run.facts.is_empty(),
    };
    let latest = runs.iter().rev().take_while(|run| run.position > since);
    let latest = latest.filter(is_telling).take(LAST_CALLS);
    let is_answered = entries[last_reply..]
        .iter()
        .any(|seen| matches!(seen.entry().body, Body::ToolResult { .. }));
    let last_call = entries[last_reply].entry().calls().last();
    let unanswered = last_call.filter(|_| !is_answered && !is_planning(last_reply));
    let tokens = |call: &Invocation, is_last: bool| {
        let is_final = is_last && entries.len() == story.branch.entries.len();
        if is_final && call.purpose() > Purpose::Look { FINAL_CALL_TOKENS } else { COMMAND_TOKENS }
    };
    items.extend(latest.map(|run| {
        let tokens = tokens(&run.invocation, is_last(run) && unanswered.is_none());
        result(story, run, Part::Steps, tokens)
    }));
    if let Some(call) = unanswered.map(|call| Invocation::of(call, story.branch.cwd)) {
        let tokens = tokens(&call, true);
        let text = format!("`{}` has no result", clip_middle(&call.text(), tokens * UNIT));
        items.push(Item::new(Part::Steps, last_reply, text).clipped_at(tokens + OUTCOME_TOKENS));
    }
    items
}

/// The run, in at most `tokens`, and how it went.
fn result(story: &Story<'_>, run: &ToolRun, part: Part, tokens: usize) -> Item {
    let output = story.branch.entries[run.position].words();
    let error = || error_line(&output).filter(|_| run.outcome == Outcome::Failed);
    let line = match part {
        Part::Tests => test_counts(&output).or_else(error),
        _ => error(),
    };
    let quote = line.map(|line| format!(": “{}”", clip(&line, 60 * UNIT))).unwrap_or_default();
    let outcome = match run.outcome {
        Outcome::Passed if run.purpose() >= Purpose::Check => "passed",
        Outcome::Passed => "ran",
        Outcome::Failed => "failed",
        Outcome::Unknown => "was stopped, or its result is unknown",
    };
    let text = format!("`{}` {outcome}{quote}", clip_middle(&what_ran(run), tokens * UNIT));
    Item::new(part, run.position, text).clipped_at(tokens + OUTCOME_TOKENS)
}

/// The run's text. If that is too long to show, the steps that passing or failing is about.
fn what_ran(run: &ToolRun) -> String {
    match &run.invocation {
        Invocation::Shell(shell)
            if shell.purpose >= Purpose::Check && size(&shell.text) > COMMAND_TOKENS * UNIT =>
        {
            let checks = shell.checks().collect::<Vec<_>>().join(" … ");
            if shell.text.starts_with(&checks) {
                shell.text.clone()
            } else {
                format!("… {checks}")
            }
        }
        _ => run.text(),
    }
}
