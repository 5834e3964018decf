//! What a summary says of the work: the last steps, failures, tests, files and commits.

use std::collections::HashSet;

use super::{
    Item, Part, Story,
    size::{UNIT, clip},
    turns::{is_finished, replies},
};
use crate::{
    conversation::{Body, Fact, ModelView},
    language::one_line,
    tool_runs::{Invocation, Outcome, Purpose, ToolRun, error_line, open_failures, test_counts},
};

/// How many of the calls after the agent's last message are shown.
const LAST_CALLS: usize = 3;

pub fn items(story: &Story<'_>) -> Vec<Item> {
    let all = &story.runs;
    let told = &all[..all.partition_point(|run| run.position < story.branch.dropped)];
    let open = open_failures(all, story.branch.entries, &story.turns);
    let is_open = |run: &ToolRun| open.iter().any(|open| open.position == run.position);
    let changes_a_file =
        |run: &&ToolRun| run.facts.iter().any(|fact| matches!(fact, Fact::Changed { .. }));
    let last_edit = all.iter().rfind(changes_a_file).map(|run| run.position);
    let dated = |run: &ToolRun, part| {
        let mut item = result(story, run, part);
        if run.purpose() >= Purpose::Check && last_edit > Some(run.position) {
            item.text += " (files were changed after this run)";
        }
        item
    };

    let mut items = facts(told);
    let failures = open.iter().filter(|run| run.position < story.branch.dropped);
    items.extend(failures.map(|run| dated(run, Part::Failures)));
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
    let status = match last_reply {
        _ if entries.len() < story.branch.entries.len() => {
            "The conversation goes on after this summary."
        }
        None => "The agent has not answered yet.",
        Some(_) if is_finished => "The agent ended its turn here.",
        Some(_) => "The agent had not finished its turn.",
    };
    let mut items = vec![Item::new(Part::Status, entries.len(), status.into())];
    let Some(last_reply) = last_reply.filter(|_| !is_finished) else { return items };

    let since = replies(entries, turn.clone()).next().unwrap_or(turn.start);
    let is_telling = |run: &&ToolRun| match (&run.invocation, run.outcome) {
        (_, Outcome::Unknown) => runs.last().is_some_and(|last| last.position == run.position),
        (Invocation::Shell(_), _) => true,
        (_, Outcome::Failed) => run.purpose() > Purpose::Look,
        (_, Outcome::Passed) => !run.facts.is_empty(),
    };
    let latest = runs.iter().rev().take_while(|run| run.position > since);
    let latest = latest.filter(is_telling).take(LAST_CALLS);
    items.extend(latest.map(|run| result(story, run, Part::Steps)));
    let is_answered = entries[last_reply..]
        .iter()
        .any(|seen| matches!(seen.entry().body, Body::ToolResult { .. }));
    if let Some(call) = entries[last_reply].entry().calls().last().filter(|_| !is_answered) {
        let target = call.command().or(call.path()).unwrap_or_default();
        let call = one_line(&ModelView::masked(&format!("{} {target}", call.name)));
        let text = format!("`{}` has no result", clip(&call, 50 * UNIT));
        items.push(Item::new(Part::Steps, last_reply, text));
    }
    items
}

fn result(story: &Story<'_>, run: &ToolRun, part: Part) -> Item {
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
    let text = format!("`{}` {outcome}{quote}", clip(&run.text(), 40 * UNIT));
    Item::new(part, run.position, text).clipped_at(130)
}

/// Each file, commit and pull request. A commit that seems to have been amended says so.
fn facts(runs: &[ToolRun]) -> Vec<Item> {
    let facts = runs.iter().rev().flat_map(|run| run.facts.iter().map(|fact| (run.position, fact)));
    let (positions, facts): (Vec<_>, Vec<_>) = facts.unzip();
    let mut subjects = HashSet::new();
    let item = |at: usize| match facts[at] {
        Fact::Commit { hash: name, subject } | Fact::PullRequest { url: name, title: subject } => {
            let is_commit = matches!(facts[at], Fact::Commit { .. });
            let is_redone = is_commit && !subject.is_empty() && !subjects.insert(subject);
            let name = if name.is_empty() { "(hash not printed)" } else { name };
            let text = format!("{name} {}", clip(subject, 24 * UNIT));
            let text =
                if is_redone { format!("{name} (a later commit has its subject)") } else { text };
            Item::new(Part::Commits, positions[at], text.trim().to_owned())
                .ranked((!is_redone).into())
        }
        Fact::Changed { path } | Fact::Read { path } => {
            let is_in_project = !path.starts_with('/');
            Item::new(Part::Files, positions[at], path.clone()).ranked(is_in_project.into())
        }
    };
    Fact::distinct(&facts).into_iter().map(item).collect()
}
