//! Ties each call on a branch to its result.

use std::collections::HashMap;

use super::{
    FileStep, Purpose, command::ShellCommand, file_effects, output::shows_error, relative,
};
use crate::{
    conversation::{Argument, Body, Fact, ModelView, Seen, ToolCall, Tracker},
    language::one_line,
};

/// A tool call, or a command that the user ran, with its result. Secrets are masked.
#[derive(Debug)]
pub struct ToolRun {
    /// The position of the result in the branch.
    pub position: usize,
    pub invocation: Invocation,
    pub outcome: Outcome,
    /// The files that the run changed, relative to the working folder, and its commits.
    pub facts: Vec<Fact>,
    /// What it did to files, in order. Unlike the facts, this includes what undoes a change.
    pub(super) files: Vec<FileStep>,
}

#[derive(Debug)]
pub enum Invocation {
    Shell(ShellCommand),
    /// Any other tool. `target` is the file that it was given, or else its arguments.
    Tool {
        name: String,
        target: String,
        purpose: Purpose,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Failed,
    /// The run was cancelled, or a filter hid its result.
    Unknown,
}

impl Invocation {
    pub fn of(call: &ToolCall, cwd: Option<&str>) -> Self {
        call.command().map_or_else(|| tool(call, cwd), |command| Self::shell(command, cwd))
    }

    fn shell(command: &str, cwd: Option<&str>) -> Self {
        Self::Shell(ShellCommand::of(&ModelView::masked(command), cwd))
    }

    pub fn purpose(&self) -> Purpose {
        let (Self::Shell(ShellCommand { purpose, .. }) | Self::Tool { purpose, .. }) = self;
        *purpose
    }

    pub fn text(&self) -> String {
        match self {
            Self::Shell(shell) => shell.text.clone(),
            Self::Tool { name, target, .. } => format!("{name} {target}").trim_end().to_owned(),
        }
    }
}

impl ToolRun {
    pub fn purpose(&self) -> Purpose {
        self.invocation.purpose()
    }

    pub fn text(&self) -> String {
        self.invocation.text()
    }

    pub fn changed_a_file(&self) -> bool {
        self.facts.iter().any(|fact| matches!(fact, Fact::Changed { .. }))
    }

    pub fn committed(&self) -> bool {
        self.facts.iter().any(|fact| matches!(fact, Fact::Commit { .. }))
    }

    /// The steps that must pass to resolve a failure. For an edit, any edit of the same file.
    pub fn steps(&self) -> Vec<String> {
        match &self.invocation {
            Invocation::Shell(shell) => shell.steps.clone(),
            Invocation::Tool { target, purpose: Purpose::Other, .. } => vec![target.clone()],
            Invocation::Tool { .. } => vec![self.text()],
        }
    }
}

pub fn runs(branch: &[Seen<'_>], cwd: Option<&str>) -> Vec<ToolRun> {
    let (mut runs, mut tracker) = (Vec::new(), Tracker::default());
    let mut waiting = HashMap::<&str, &ToolCall>::new();
    for (position, entry) in branch.iter().map(Seen::entry).enumerate() {
        waiting.extend(entry.calls().filter_map(|call| Some((call.id.as_deref()?, call))));
        let effect = tracker.follow(entry);
        let (invocation, call, failed) = match &entry.body {
            Body::Command { command, exit_code, cancelled, .. } => {
                let failed = exit_code.filter(|_| !cancelled).map(|code| code != 0);
                (Invocation::shell(command, cwd), None, failed)
            }
            Body::ToolResult { call_id: Some(id), is_error, .. } => {
                let Some(call) = waiting.remove(id.as_str()) else { continue };
                (Invocation::of(call, cwd), Some(call), Some(*is_error == Some(true)))
            }
            _ => continue,
        };
        if effect.is_echo {
            continue;
        }
        let outcome = match (&invocation, failed) {
            (Invocation::Shell(shell), Some(failed)) => shell_outcome(shell, failed, &entry.text()),
            (_, Some(true)) if !was_stopped(&entry.text()) => Outcome::Failed,
            (_, Some(false)) => Outcome::Passed,
            _ => Outcome::Unknown,
        };
        let (files, changed) = file_effects::of(&invocation, outcome, call, &effect.facts, cwd);
        let by_shell = changed.into_iter().map(|path| Fact::Changed { path });
        let facts = effect.facts.into_iter().chain(by_shell).filter_map(|fact| match fact {
            Fact::Changed { path } => {
                Some(Fact::Changed { path: masked_line(relative(&path, cwd)) })
            }
            Fact::Commit { hash, subject } => {
                Some(Fact::Commit { hash, subject: ModelView::masked(&subject) })
            }
            Fact::PullRequest { url, title } => {
                Some(Fact::PullRequest { url, title: ModelView::masked(&title) })
            }
            Fact::Read { .. } => None,
        });
        runs.push(ToolRun { position, invocation, outcome, facts: facts.collect(), files });
    }
    runs
}

fn tool(call: &ToolCall, cwd: Option<&str>) -> Invocation {
    let name = call.name.to_lowercase();
    let purpose = match () {
        () if call.changes_a_file() => Purpose::Other,
        // The calls that a script makes are runs of their own.
        () if only_reads(&name) || call.argument(Argument::Script).is_some() => Purpose::Look,
        () if name.contains("test") => Purpose::Test,
        () => Purpose::Tool,
    };
    let target = match call.path() {
        Some(path) => relative(path, cwd).to_owned(),
        None => ModelView::masked_call(call).text(),
    };
    Invocation::Tool { name: masked_line(&call.name), target: masked_line(&target), purpose }
}

/// Whether the name of a tool says that it changes nothing.
pub fn only_reads(tool: &str) -> bool {
    let name = tool.to_lowercase();
    let looks = ["read", "view", "grep", "glob", "find", "ls", "list", "search", "wait"];
    looks.iter().any(|verb| name.starts_with(verb) || name.ends_with(verb))
        && !name.contains("replace")
}

pub(super) fn masked_line(text: &str) -> String {
    one_line(&ModelView::masked(text))
}

fn shell_outcome(shell: &ShellCommand, failed: bool, output: &str) -> Outcome {
    // Old versions of Pi gave the status only in the text.
    let last_line = output.trim_end().lines().next_back().unwrap_or_default();
    let failed = failed
        || last_line.starts_with("Command exited with code ")
        || output.starts_with("Command failed");
    if was_stopped(output) {
        Outcome::Unknown
    } else if shell.hides_status && shell.purpose >= Purpose::Check {
        let shown = shows_error(&ModelView::masked(output));
        let is_blank = output.trim().is_empty() || output.starts_with("(no output)");
        match (shown, failed && !is_blank) {
            (true, _) => Outcome::Failed,
            (false, true) => Outcome::Unknown,
            (false, false) => Outcome::Passed,
        }
    } else if failed {
        Outcome::Failed
    } else {
        Outcome::Passed
    }
}

/// Whether the agent says that the call was refused, cancelled or left running.
fn was_stopped(output: &str) -> bool {
    was_stopped_by_user(output)
        || output.trim_end().ends_with("Command still running")
        || output.starts_with("Command running in background")
}

/// Whether the agent says that the user refused or cancelled the call.
pub fn was_stopped_by_user(output: &str) -> bool {
    const ENDS: [&str; 3] = ["Command aborted", "Operation aborted", "aborted by user"];
    const STARTS: [&str; 4] = [
        "The user doesn't want to ",
        "[Request interrupted by user",
        "aborted by user",
        "exec command rejected by user",
    ];
    ENDS.iter().any(|end| output.trim_end().ends_with(end))
        || STARTS.iter().any(|start| output.starts_with(start))
}
