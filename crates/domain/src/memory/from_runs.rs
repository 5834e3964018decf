//! Memories of what was run: procedures and episodes.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{MemoryKind, Speaker, learn::Candidate};
use crate::{
    conversation::{Body, Fact, Seen},
    tool_runs::{Invocation, Outcome, Purpose, ShellCommand, ToolRun, named_error, runs},
};

/// A longer command is assumed to be a one-off.
const MAX_COMMAND_BYTES: usize = 140;
/// A pass more than this many runs after a failure is not counted as its fix.
const MAX_FIX_RUNS: usize = 40;
/// Only the last episodes of a command are kept.
const MAX_EPISODES_OF_A_COMMAND: usize = 2;

pub fn of(branch: &[Seen<'_>], cwd: Option<&str>) -> Vec<Candidate> {
    let runs = runs(branch, cwd);
    let candidate = |kind, run: &ToolRun, text| {
        let by_user = matches!(branch[run.position].entry().body, Body::Command { .. });
        let speaker = if by_user { Speaker::User } else { Speaker::Assistant };
        Candidate { kind, speaker, position: run.position, text }
    };
    let is_short_command = |run: &ToolRun| {
        let Invocation::Shell(ShellCommand { text, .. }) = &run.invocation else { return false };
        text.len() <= MAX_COMMAND_BYTES && !text.ends_with(" --help")
    };
    let passes = runs.iter().enumerate();
    let passes = passes.filter(|(_, run)| run.outcome == Outcome::Passed && is_short_command(run));

    let steps = passes.clone().map(|(_, run)| run.steps());
    let alone: HashSet<_> = steps.filter(|steps| steps.len() == 1).flatten().collect();
    let only_chains = |run: &ToolRun| {
        run.steps().len() > 1 && run.steps().iter().any(|step| alone.contains(step))
    };

    let (mut candidates, mut counts) = (Vec::new(), HashMap::<_, (usize, usize)>::new());
    // If compiler or linter failures are routine in this session, none is worth keeping.
    let checks = runs.iter().filter(|run| run.purpose() == Purpose::Check);
    let is_routine = checks.filter(|run| run.outcome == Outcome::Failed).count() > 1;
    for (index, pass) in passes.rev() {
        let (passed, episodes) = counts.entry(pass.text()).or_default();
        *passed += 1;
        // A test or build command is learned after one pass, and another tool's after two.
        let needed = if pass.purpose() == Purpose::Tool { 2 } else { 1 };
        if !only_chains(pass) && pass.purpose() >= Purpose::Tool && *passed == needed {
            candidates.push(candidate(MemoryKind::Procedure, pass, pass.text()));
        }
        if is_routine && pass.purpose() == Purpose::Check {
            continue;
        }
        let before = &runs[index.saturating_sub(MAX_FIX_RUNS)..index];
        let has_room = *episodes < MAX_EPISODES_OF_A_COMMAND;
        if has_room && let Some(text) = episode(branch, before, pass) {
            *episodes += 1;
            candidates.push(candidate(MemoryKind::Episode, pass, text));
        }
    }
    candidates
}

/// Describes the last failure of the command that `pass` ran, and what was done to fix it.
fn episode(branch: &[Seen<'_>], before: &[ToolRun], pass: &ToolRun) -> Option<String> {
    let steps = Some(pass.steps()).filter(|_| pass.purpose() >= Purpose::Tool)?;
    let at =
        before.iter().rposition(|run| run.steps() == steps && run.outcome != Outcome::Unknown)?;
    let (failure, between) =
        before[at..].split_first().filter(|(run, _)| run.outcome == Outcome::Failed)?;
    let error = named_error(&branch[failure.position].words()).filter(|line| line.len() <= 240)?;

    let files = between.iter().flat_map(|run| &run.facts).filter_map(|fact| match fact {
        Fact::Changed { path } => Some(path.as_str()),
        _ => None,
    });
    let files: Vec<_> = files.collect::<BTreeSet<_>>().into_iter().collect();
    let acts = |run: &&ToolRun| {
        matches!(run.invocation, Invocation::Shell(_))
            && run.purpose() > Purpose::Look
            && run.outcome == Outcome::Passed
    };
    let command = between.iter().rfind(acts).map(ToolRun::text);
    let fix = match files.len() {
        0 => format!("running `{}`", command.filter(|text| text.len() <= MAX_COMMAND_BYTES)?),
        1..=3 => format!("a change to {}", files.join(", ")),
        _ => return None,
    };
    Some(format!("`{}` failed with “{error}”, and passed after {fix}.", pass.text()))
}
