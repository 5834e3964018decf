//! What a session did: the files that it read and changed, and its commits.
//!
//! A read or an edit counts once its result is not an error. A commit is known by Git's own output.

use std::collections::VecDeque;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Action, Body, Entry};
use crate::{shell, tool_runs::only_looks};

/// How many calls may wait for their results. Those of an aborted reply never get one.
const MAX_WAITING: usize = 256;

/// The tools and commands through which an agent asks Hoarder.
const OWN_TOOLS: [&str; 3] = ["search_archive", "search_sessions", "goose_"];
const OWN_COMMANDS: [&str; 10] =
    ["search", "grep", "secrets", "get", "show", "export", "cat", "sessions", "compact", "memory"];

/// Something that a session did.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum Fact {
    /// It read a file.
    Read { path: String },
    /// It changed a file.
    Changed { path: String },
    /// It made a commit.
    Commit { hash: String, subject: String },
}

/// What follows from one entry.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effect {
    /// What was done.
    pub facts: Vec<Fact>,
    /// Its output only repeats this archive, and must not be found as if it were new.
    pub is_echo: bool,
}

/// Ties results to the calls before them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tracker(VecDeque<(String, Purpose)>);

/// What the result of a call will mean. The index stores this, so the names must stay.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Purpose {
    Read(String),
    Change(Vec<String>),
    Commit,
    Echo,
}

impl Tracker {
    /// Takes in a file's next entry.
    pub fn follow(&mut self, entry: &Entry) -> Effect {
        for call in entry.calls() {
            self.0.extend(call.id.clone().zip(purpose(call.action())));
        }
        self.0.drain(..self.0.len().saturating_sub(MAX_WAITING));

        let (purpose, failed) = match &entry.body {
            Body::Command { command, .. } => (purpose(Action::of_command(command)), false),
            Body::ToolResult { tool: Some(tool), .. } if is_hoarder_tool(tool) => {
                (Some(Purpose::Echo), false)
            }
            Body::ToolResult { call_id, is_error, .. } => {
                let waiting = self.0.iter().rposition(|(id, _)| Some(id) == call_id.as_ref());
                let call = waiting.and_then(|position| self.0.remove(position));
                (call.map(|(_, purpose)| purpose), *is_error == Some(true))
            }
            _ => return Effect::default(),
        };
        let facts = match &purpose {
            Some(Purpose::Read(path)) if !failed => vec![Fact::Read { path: path.clone() }],
            Some(Purpose::Change(paths)) if !failed => {
                paths.iter().map(|path| Fact::Changed { path: path.clone() }).collect()
            }
            // A commit stands even if the push after it failed.
            Some(Purpose::Commit) | None => commits(&entry.text(), purpose.is_some()),
            _ => Vec::new(),
        };
        Effect { facts, is_echo: purpose == Some(Purpose::Echo) }
    }
}

impl Action {
    /// What a shell command does.
    pub fn of_command(command: &str) -> Self {
        let asks_hoarder = |step: &str| {
            let mut words =
                shell::words(step).filter(|word| !word.starts_with('-') && !word.contains('='));
            words.next().is_some_and(|program| program.rsplit('/').next() == Some("hoarder"))
                && words.next().is_some_and(|name| OWN_COMMANDS.contains(&name.as_str()))
        };
        if command.contains("hoarder") && shell::possible_steps(command).any(asks_hoarder) {
            return Self::AskHoarder;
        }
        let only_looks = only_looks(command);
        if !only_looks && command.contains("git") && command.contains("commit") {
            return Self::Commit { command: command.into() };
        }
        Self::Run { command: command.into(), only_looks }
    }
}

fn purpose(action: Action) -> Option<Purpose> {
    Some(match action {
        Action::Read { path } => Purpose::Read(path),
        Action::Edit { paths } => Purpose::Change(paths),
        // A commit in the output of such a command was not made by it.
        Action::Run { only_looks: true, .. } => Purpose::Change(Vec::new()),
        Action::Commit { .. } => Purpose::Commit,
        Action::AskHoarder => Purpose::Echo,
        Action::Run { .. } | Action::Other => return None,
    })
}

/// Whether a tool with this name is one of Hoarder's own.
pub fn is_hoarder_tool(name: &str) -> bool {
    OWN_TOOLS.iter().any(|own| name.starts_with(own))
}

/// Git reports a commit as `[branch 1a2b3c4] subject`, in every language. Unless one was `expected`,
/// the indented line of changes must follow.
fn commits(output: &str, expected: bool) -> Vec<Fact> {
    let commit = |(line, next): (&str, &str)| {
        let (inside, subject) = line.strip_prefix('[')?.split_once("] ")?;
        let (branch, hash) = inside.rsplit_once(' ')?;
        let is_hash = (7..=64).contains(&hash.len())
            && hash.bytes().all(|c| matches!(c, b'0'..=b'9' | b'a'..=b'f'));
        let summarised = matches!(next.as_bytes(), [b' ', b'0'..=b'9', ..]);
        let real = is_hash && !branch.is_empty() && (expected || summarised);
        real.then(|| Fact::Commit { hash: hash.into(), subject: subject.trim().into() })
    };
    output.lines().zip(output.lines().skip(1).chain([""])).filter_map(commit).collect()
}
