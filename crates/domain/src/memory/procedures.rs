//! The commands by which a project is built, checked and run.

use std::collections::HashSet;

use super::{
    Condition, Memory, MemoryKind,
    learn::Candidate,
    shape::{Reach, Shape},
};
use crate::{
    Digest,
    conversation::Seen,
    is_among, shell,
    tool_runs::{Invocation, Outcome, Purpose, ToolRun},
};

/// A longer command is assumed to be a one-off.
pub const MAX_COMMAND_BYTES: usize = 140;
/// The most words in a plain command, such as `npm run test:ci` or `go test ./...`.
const MAX_PLAIN_WORDS: usize = 3;
/// Programs whose `run` starts a task that the project has defined.
const TASK_RUNNERS: &str = "bun mise npm pnpm yarn";

/// Each step that passed, as one variant of its command. Which variant is shown, if any, depends
/// on the project's other sessions.
pub fn of(branch: &[Seen<'_>], runs: &[ToolRun]) -> Vec<Candidate> {
    let (mut candidates, mut known, mut narrowed) = (Vec::new(), HashSet::new(), HashSet::new());
    for run in runs.iter().rev().filter(|run| run.outcome == Outcome::Passed) {
        let Invocation::Shell(command) = &run.invocation else { continue };
        if command.purpose < Purpose::Tool || !known.insert(&command.text) {
            continue;
        }
        let former = Some(Memory::hash_of(&command.text));
        for (folder, step) in passed_steps(&command.text) {
            let Some(step) = without_redirection(step) else { continue };
            let Some(mut shape) = Shape::of(step) else { continue };
            let group = Digest::of(shape.words.join(" "));
            // `go test ./auth` tells no more than which package was being worked on.
            if shape.reach == Reach::Package && !has_options(&shape) {
                shape.reach = Reach::Test;
            }
            // A run of one test is never shown, and one is enough as evidence.
            if shape.reach == Reach::Test && !narrowed.insert(group) {
                continue;
            }
            // Only the output of a test or a check tells whether it passed behind a filter.
            let has_passed = shape.purpose > Purpose::Tool || !command.hides_status;
            let needs_repeat = !(has_passed && is_plain(&shape));
            let (text, reach) = match folder {
                Some(folder) => (format!("cd {folder} && {step}"), shape.reach.max(Reach::Folder)),
                None => (step.to_owned(), shape.reach),
            };
            let candidate = Candidate::of_run(MemoryKind::Procedure, branch, run, text);
            let condition = Condition::BestVariant { group, reach, needs_repeat };
            candidates.push(Candidate { condition, former, ..candidate });
        }
    }
    candidates
}

/// The steps inside the project that must have passed for `command` to pass, with their folders.
fn passed_steps(command: &str) -> Vec<(Option<&str>, &str)> {
    let (mut passed, mut folder) = (Vec::new(), None);
    for (operator, step) in shell::steps(command) {
        match operator {
            "||" | "|" => return Vec::new(),
            "&&" => {}
            _ => passed.clear(),
        }
        match step.trim().strip_prefix("cd ") {
            Some(path) if folder.is_some() || path.starts_with(['/', '~', '$']) => break,
            Some(path) if path.starts_with("..") || path.len() > MAX_COMMAND_BYTES => break,
            Some(path) => folder = Some(path),
            None => passed.push((folder, step.trim())),
        }
    }
    passed
}

/// `step` up to where it sends its output elsewhere. `None` if the rest cannot be run as it stands.
fn without_redirection(step: &str) -> Option<&str> {
    let redirections = [" >", " 1>", " 2>", " &>"].iter().filter_map(|mark| step.find(mark));
    let (start, rest) = step.split_at(redirections.min().unwrap_or(step.len()));
    let is_whole = start.len() <= MAX_COMMAND_BYTES
        && !start.contains(['>', '<', '$'])
        && !rest.contains(['"', '\''])
        && !step.ends_with(['&', ')']);
    is_whole.then_some(start)
}

/// Whether one run shows that a command is the project's own: a test or a check of everything with
/// no options, or a task that the project has named.
fn is_plain(shape: &Shape) -> bool {
    let words: Vec<_> = shape.words.iter().map(String::as_str).collect();
    let is_task = match words[..] {
        [runner, "run", task] => is_among(TASK_RUNNERS, runner) && !task.contains(['/', '.']),
        ["just" | "make", task] => !task.contains(['/', '.']),
        _ => false,
    };
    (shape.purpose > Purpose::Tool || is_task)
        && shape.reach == Reach::Project
        && words.len() <= MAX_PLAIN_WORDS
        && !has_options(shape)
}

fn has_options(shape: &Shape) -> bool {
    shape.words.iter().any(|word| word.starts_with('-') || word.contains('='))
}
