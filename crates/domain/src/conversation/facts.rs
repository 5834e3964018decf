//! What a session did: the files that it read and changed, and its commits.
//!
//! An edit is known by its arguments and a result that is no error, and a commit by Git's own output,
//! so that this works for any agent and any custom tool.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{Body, Entry, ToolCall};
use crate::work::only_looks;

/// How many calls may wait for their results. Those of an aborted reply never get one.
const MAX_WAITING: usize = 256;

const PATHS: [&str; 6] = ["path", "file_path", "filePath", "file", "filename", "notebook_path"];
const CHANGES: [&str; 11] = [
    "content",
    "edits",
    "oldText",
    "newText",
    "old_string",
    "new_string",
    "old_str",
    "new_str",
    "new_source",
    "patch",
    "diff",
];
/// The tools and commands through which an agent reads this very archive.
const OWN_TOOLS: [&str; 3] = ["search_archive", "search_sessions", "goose_"];
const OWN_COMMANDS: [&str; 10] =
    ["search", "grep", "secrets", "get", "show", "export", "cat", "sessions", "compact", "memory"];

/// Something that a session did.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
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

/// What one entry amounts to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effect {
    /// What it shows was done.
    pub facts: Vec<Fact>,
    /// Its output only repeats this archive, and must not be found as if it were new.
    pub is_echo: bool,
}

/// Ties results to the calls before them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tracker(VecDeque<(String, Purpose)>);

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
            self.0.extend(call.id.clone().zip(purpose(call)));
        }
        self.0.drain(..self.0.len().saturating_sub(MAX_WAITING));

        let (purpose, failed) = match &entry.body {
            Body::Command { command, .. } => (purpose_of_command(command), false),
            Body::ToolResult { tool: Some(tool), .. } if is_own_tool(tool) => {
                (Some(Purpose::Echo), false)
            }
            Body::ToolResult { call_id, is_error, .. } => {
                let waiting = self.0.iter().rposition(|(id, _)| Some(id) == call_id.as_ref());
                (waiting.and_then(|it| self.0.remove(it)).map(|it| it.1), *is_error == Some(true))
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

impl ToolCall {
    /// Whether it asks this very archive for something.
    pub fn is_echo(&self) -> bool {
        purpose(self) == Some(Purpose::Echo)
    }

    /// The file that it names.
    pub fn path(&self) -> Option<&str> {
        PATHS.iter().find_map(|key| self.arguments.get(key)?.as_str())
    }

    /// Whether its arguments are those of an edit.
    pub fn changes_a_file(&self) -> bool {
        matches!(purpose(self), Some(Purpose::Change(paths)) if !paths.is_empty())
    }

    /// The shell command that it runs.
    pub fn command(&self) -> Option<&str> {
        ["command", "cmd", Self::AWAITED].iter().find_map(|key| self.arguments.get(key)?.as_str())
    }
}

fn purpose(call: &ToolCall) -> Option<Purpose> {
    if is_own_tool(&call.name) {
        return Some(Purpose::Echo);
    }
    let path = call.path().map(str::to_owned);
    let changes = CHANGES.iter().any(|key| call.arguments.get(key).is_some());
    let name = call.name.to_lowercase();
    match path {
        Some(path) if changes => Some(Purpose::Change(vec![path])),
        Some(path) if name.contains("read") || name.contains("view") => Some(Purpose::Read(path)),
        _ => call.command().and_then(purpose_of_command).or_else(|| patched(call)),
    }
}

/// The files that a patch in the `*** Update File:` form names.
fn patched(call: &ToolCall) -> Option<Purpose> {
    let text = Some(call.text()).filter(|text| text.trim_start().starts_with("*** Begin Patch"))?;
    let marks = ["*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: "];
    let paths =
        text.lines().filter_map(|line| marks.iter().find_map(|mark| line.strip_prefix(mark)));
    Some(Purpose::Change(paths.map(|path| path.trim().to_owned()).collect()))
}

fn purpose_of_command(command: &str) -> Option<Purpose> {
    let asks_archive = |part: &str| {
        let mut words =
            part.split_whitespace().filter(|word| !word.starts_with('-') && !word.contains('='));
        words.next().is_some_and(|program| program.rsplit('/').next() == Some("hoarder"))
            && words.next().is_some_and(|name| OWN_COMMANDS.contains(&name))
    };
    if command.split(['|', ';', '&', '(', '\n']).any(asks_archive) {
        return Some(Purpose::Echo);
    }
    // What such a command prints was not done by it.
    if only_looks(command) {
        return Some(Purpose::Change(Vec::new()));
    }
    (command.contains("git") && command.contains("commit")).then_some(Purpose::Commit)
}

fn is_own_tool(name: &str) -> bool {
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
        let summarised =
            next.strip_prefix(' ').is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
        let real = is_hash && !branch.is_empty() && (expected || summarised);
        real.then(|| Fact::Commit { hash: hash.into(), subject: subject.trim().into() })
    };
    output.lines().zip(output.lines().skip(1).chain([""])).filter_map(commit).collect()
}
