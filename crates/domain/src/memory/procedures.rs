//! The commands by which a project is built, checked and run.

use std::collections::HashSet;

use super::{Condition, Memory, MemoryKind, learn::Candidate};
use crate::{
    conversation::Seen,
    shell,
    tool_runs::{Invocation, Outcome, Purpose, ShellCommand, ToolRun},
};

/// A longer command is assumed to be a one-off.
pub const MAX_COMMAND_BYTES: usize = 140;
/// Options that pick some tests, or that only print help.
const NARROWING: &str = "-run -bench -k -t -g --grep --filter --testNamePattern --test-name-pattern \
    --exact -h --help --version";
/// Subcommands that only print something.
const LOOKING: &str = "doc env graph help list outdated show tree version why";
/// The most words in a plain command, such as `npm run test:ci` or `go test ./...`.
const MAX_PLAIN_WORDS: usize = 3;

/// Each step that passed and is not aimed at one file, package or test. A plain test or build
/// command is a memory at once, and any other only if another session runs it too.
pub fn of(branch: &[Seen<'_>], runs: &[ToolRun]) -> Vec<Candidate> {
    let (mut candidates, mut known) = (Vec::new(), HashSet::new());
    for run in runs.iter().rev().filter(|run| run.outcome == Outcome::Passed) {
        let Invocation::Shell(command) = &run.invocation else { continue };
        if command.purpose < Purpose::Tool || !known.insert(&command.text) {
            continue;
        }
        for (folder, step) in passed_steps(&command.text) {
            let Some(condition) = condition(step) else { continue };
            let (text, condition) = match folder {
                Some(folder) => (format!("cd {folder} && {step}"), Condition::Recurs),
                None => (step.to_owned(), condition),
            };
            let candidate = Candidate::of_run(MemoryKind::Procedure, branch, run, text);
            let former = Some(Memory::hash_of(&command.text));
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

/// `None` if the step is no procedure.
fn condition(step: &str) -> Option<Condition> {
    if step.len() > MAX_COMMAND_BYTES || step.contains(['>', '<', '$']) {
        return None;
    }
    let purpose = ShellCommand::of(step, None).purpose;
    let words: Vec<_> = shell::words(step).collect();
    let arguments: Vec<_> = words.iter().skip_while(|word| word.contains('=')).skip(1).collect();
    let narrows = |word: &&String| {
        let option = word.split('=').next().unwrap_or_default();
        let is_part = word.contains(['/', '.']) && !matches!(word.as_str(), "." | "./...");
        let is_setting = [".json", ".toml", ".yaml", ".yml"].iter().any(|end| word.ends_with(end));
        NARROWING.split(' ').chain(LOOKING.split(' ')).any(|listed| listed == option)
            || word.contains("/tmp/")
            || (purpose > Purpose::Tool && is_part && !is_setting && !word.ends_with(".sh"))
    };
    if purpose < Purpose::Tool || arguments.iter().any(narrows) {
        return None;
    }
    // In `cargo test parser`, the last word picks tests.
    let picks_tests =
        arguments.len() > 1 && arguments[0] == "test" && !arguments[1].starts_with('.');
    let is_plain = purpose > Purpose::Tool
        && words.len() <= MAX_PLAIN_WORDS
        && !picks_tests
        && !words.iter().any(|word| word.starts_with('-') || word.contains('='));
    Some(if is_plain { Condition::None } else { Condition::Recurs })
}
