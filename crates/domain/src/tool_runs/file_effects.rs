//! What a run did to files, from its call and its outcome.

use super::{
    FileStep, Invocation, Outcome, Purpose, ShellCommand,
    command::{MAX_FOLDER_BYTES, from_cwd},
    relative,
    runs::masked_line,
};
use crate::conversation::{Argument, DiffPart, Fact, FileChange, ToolCall};

/// A run's steps, and the paths that its command changed, which its `facts` lack.
pub fn of(
    invocation: &Invocation,
    outcome: Outcome,
    call: Option<&ToolCall>,
    facts: &[Fact],
    cwd: Option<&str>,
) -> (Vec<FileStep>, Vec<String>) {
    let mut steps = by_tool(facts, call, cwd);
    let (of_command, only_looks) = match invocation {
        Invocation::Shell(shell) => {
            (by_shell(shell, outcome, call, cwd), shell.purpose == Purpose::Look)
        }
        Invocation::Tool { .. } => (Vec::new(), false),
    };
    let passed = of_command.iter().filter(|_| outcome == Outcome::Passed);
    let changed = passed.flat_map(FileStep::changed).cloned().collect();
    steps.extend(of_command);
    // A script can commit too, but a command that only looks shows a commit that was made earlier.
    let has_committed = !only_looks && facts.iter().any(|fact| matches!(fact, Fact::Commit { .. }));
    if has_committed && !steps.contains(&FileStep::Commit) {
        steps.push(FileStep::Commit);
    }
    (steps, changed)
}

/// What an edit did to the files in its `facts`.
fn by_tool(facts: &[Fact], call: Option<&ToolCall>, cwd: Option<&str>) -> Vec<FileStep> {
    let mut paths = facts
        .iter()
        .filter_map(|fact| match fact {
            Fact::Changed { path } => Some(path.clone()),
            _ => None,
        })
        .peekable();
    let Some(call) = call.filter(|_| paths.peek().is_some()) else { return Vec::new() };
    let mut steps = Vec::new();
    if call.argument(Argument::Content).is_some() {
        steps.extend(paths.by_ref().map(FileStep::Write));
    } else {
        let mut previous = String::new();
        for part in call.diff() {
            let DiffPart::File { change, path } = part else { continue };
            let from = std::mem::replace(&mut previous, path.clone());
            match change {
                FileChange::Updated => steps.push(FileStep::Edit(path)),
                FileChange::Added => steps.push(FileStep::Write(path)),
                FileChange::MovedTo => steps.push(FileStep::Move { from, to: path, by_git: false }),
                FileChange::Deleted => steps.extend([
                    FileStep::Edit(path.clone()),
                    FileStep::Delete { path, by_git: false },
                ]),
            }
        }
    }
    if steps.is_empty() {
        steps.extend(paths.map(FileStep::Edit));
    }
    steps.into_iter().map(|step| step.map_paths(|path| masked_line(relative(path, cwd)))).collect()
}

/// What the steps of a command that are known to have run did to files.
fn by_shell(
    shell: &ShellCommand,
    outcome: Outcome,
    call: Option<&ToolCall>,
    cwd: Option<&str>,
) -> Vec<FileStep> {
    let ran = match outcome {
        Outcome::Passed => shell.files.len(),
        Outcome::Failed => shell.files_before_checks,
        Outcome::Unknown => 0,
    };
    // If in doubt, a stash counts as applied again.
    let counts = |(at, step): &(usize, &FileStep)| {
        *at < ran || matches!(step, FileStep::Unstash { applies: true, .. })
    };
    let is_scratch = |step: &FileStep| matches!(step, FileStep::Edit(path) | FileStep::Write(path) if path.starts_with('/'));
    let folder = call
        .and_then(|call| call.argument(Argument::Folder))
        .filter(|folder| ran > 0 && folder.len() <= MAX_FOLDER_BYTES);
    let folder = folder.map_or(".".into(), |folder| masked_line(relative(folder, cwd)));
    let steps = shell.files.iter().enumerate().filter(counts);
    let steps = steps.map(|(_, step)| step.clone().map_paths(|path| from_cwd(&folder, path, None)));
    steps.filter(|step| !is_scratch(step)).collect()
}
