//! A model's call to a tool, and what it does.
//!
//! A call holds its text once, in its arguments. Its action is read from the arguments on demand,
//! so masking them masks the action, and a diff is computed only when a caller shows it.

use std::{fmt::Debug, panic::RefUnwindSafe};

use serde::Serialize;
use serde_json::Value;

use super::Planning;

/// A model's call to a tool.
#[derive(Clone, Debug, Serialize)]
pub struct ToolCall {
    /// The id that its result refers to.
    pub id: Option<String>,
    /// The tool.
    pub name: String,
    /// Its arguments, under the agent's own keys.
    pub arguments: Value,
    /// How to read the arguments. The session's reader sets this.
    #[serde(skip)]
    pub format: &'static dyn CallFormat,
}

/// A reader's knowledge of an agent's tools and their argument keys.
pub trait CallFormat: Debug + Sync + RefUnwindSafe {
    /// What a call does.
    fn action(&self, call: &ToolCall) -> Action;

    /// The call's argument that has this meaning.
    fn argument<'a>(&self, call: &'a ToolCall, meaning: Argument) -> Option<&'a str>;

    /// The call's edits in order, or nothing if they cannot be shown as a diff.
    fn diff(&self, call: &ToolCall) -> Vec<DiffPart>;

    /// What the call plans. `result` is its output, unless it failed or has none yet.
    fn planning(&self, _call: &ToolCall, _result: Option<&str>) -> Option<Planning> {
        None
    }

    /// The text that a search finds the call by.
    fn searchable_text(&self, call: &ToolCall) -> String {
        call.text()
    }
}

/// What a call does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum Action {
    /// It runs a shell command. One that `only_looks` prints what is there, as `git log` does.
    Run { command: String, only_looks: bool },
    /// It runs a shell command that may make a Git commit.
    Commit { command: String },
    /// It reads a file.
    Read { path: String },
    /// It changes files. [`ToolCall::diff`] says how.
    Edit { paths: Vec<String> },
    /// It asks Hoarder, through a tool or the command line.
    AskHoarder,
    /// Anything else.
    Other,
}

/// What an argument means, whatever an agent calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// The shell command to run or to wait for.
    Command,
    /// The folder to run it in.
    Folder,
    /// The file or folder to work on.
    Path,
    /// The whole new content of that file.
    Content,
    /// What the call is about, such as a pattern, a query or a URL.
    Topic,
    /// The JavaScript to run, which calls other tools.
    Script,
}

/// One part of an edit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum DiffPart {
    /// A patch moves on to this file. The replacements that follow are in that file.
    File { change: FileChange, path: String },
    /// The `old` text becomes the `new`.
    Replacement { old: String, new: String },
}

/// What an agent recorded about a call, beside the result that its model saw.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CallRecord {
    /// What the call changed, as it was applied.
    pub hunks: Vec<Hunk>,
    /// The id of the subagent that it started.
    pub subagent: Option<String>,
}

/// Whole lines of a file, before and after an edit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hunk {
    /// The file, if the call can change several.
    pub path: Option<String>,
    /// The number of the first line before the edit, counted from 1.
    pub old_start: u64,
    /// The number of the first line after it.
    pub new_start: u64,
    /// The lines before the edit.
    pub old: String,
    /// The lines after it.
    pub new: String,
}

/// What a patch does to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileChange {
    /// It edits the file.
    Updated,
    /// It creates the file.
    Added,
    /// It deletes the file.
    Deleted,
    /// It gives the previous file this path.
    MovedTo,
}

impl ToolCall {
    /// The argument that a reader adds to name the running command that a call waits for. The model
    /// did not write it, so it is not part of the call's text.
    pub const AWAITED: &str = "awaitedCommand";

    /// What it does.
    pub fn action(&self) -> Action {
        self.format.action(self)
    }

    /// Its argument that has this meaning.
    pub fn argument(&self, meaning: Argument) -> Option<&str> {
        self.format.argument(self, meaning)
    }

    /// Its edits in order, or nothing if they cannot be shown as a diff.
    pub fn diff(&self) -> Vec<DiffPart> {
        self.format.diff(self)
    }

    /// What it plans. `result` is its output, unless it failed or has none yet.
    pub fn planning(&self, result: Option<&str>) -> Option<Planning> {
        self.format.planning(self, result)
    }

    /// The shell command that it runs.
    pub fn command(&self) -> Option<&str> {
        self.argument(Argument::Command)
    }

    /// The file that it names.
    pub fn path(&self) -> Option<&str> {
        self.argument(Argument::Path)
    }

    /// Whether it asks Hoarder, so that its result only repeats the archive.
    pub fn is_echo(&self) -> bool {
        self.action() == Action::AskHoarder
    }

    /// Whether it edits at least one file.
    pub fn changes_a_file(&self) -> bool {
        matches!(self.action(), Action::Edit { paths } if !paths.is_empty())
    }

    /// Every string among its arguments, one to a line.
    pub fn text(&self) -> String {
        self.strings().collect::<Vec<_>>().join("\n")
    }

    /// The text that a search finds it by.
    pub fn searchable_text(&self) -> String {
        self.format.searchable_text(self)
    }

    /// Every string that the model wrote among its arguments, in order.
    pub fn strings(&self) -> impl Iterator<Item = &str> {
        let mut pending = vec![&self.arguments];
        std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    Value::String(text) => return Some(text.as_str()),
                    Value::Array(items) => pending.extend(items.iter().rev()),
                    Value::Object(fields) => {
                        let written = fields.iter().filter(|(key, _)| *key != Self::AWAITED);
                        pending.extend(written.map(|(_, value)| value).rev());
                    }
                    _ => {}
                }
            }
        })
    }
}

impl PartialEq for ToolCall {
    fn eq(&self, other: &Self) -> bool {
        (&self.id, &self.name, &self.arguments) == (&other.id, &other.name, &other.arguments)
    }
}
