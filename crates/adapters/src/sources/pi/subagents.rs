//! Pi has no subagents of its own. These are the marks of the extensions that add them.

use std::path::Path;

use hoarder_domain::{
    archive::FileName,
    conversation::{Body, Entry, Opening, PARENT_AGENT},
};
use serde::{Deserialize, Serialize};

use super::names;
use crate::sources::injected::{self, before};

/// Where the instructions that an extension adds to every task begin.
const TRAILERS: [&str; 4] =
    ["\n\n---\n", "\n\n## Acceptance Contract", "\n\nYour FINAL assistant message", "\n</file>"];
/// The ends of the instructions before a task.
const LEAD_INS: [&str; 4] =
    ["\n\nTask:\n", "\n# Your Task (below)\n", "Complete your task autonomously.\n\n", "Task: "];
/// How a task begins that no person would write.
const OPENINGS: [&str; 2] =
    ["Task: You are a delegated subagent", "# Parent Conversation Context\n"];

/// Finds out whether a session is a subagent's, and if so attributes its prompts to the parent.
#[derive(Default, Serialize, Deserialize)]
pub struct Delegation {
    opening: Opening,
    /// The header has been read. Until then, `opening` has only what the file's name shows.
    is_open: bool,
}

impl Delegation {
    /// pi-subagents keeps a child's file in a folder that is named after the parent's file.
    pub fn of_file(file: &FileName) -> Self {
        let folder = file.as_str().split_once('/').map(|(first, _)| format!("{first}.jsonl"));
        let parent = folder.filter(|name| names::id_in(Path::new(name)).is_some());
        Self {
            opening: Opening { subagent: parent.is_some(), parent, ..Opening::default() },
            is_open: false,
        }
    }

    /// The header, with what the file's name has shown.
    pub fn open(&mut self, header: Opening) -> Opening {
        let Opening { parent, subagent, .. } = std::mem::take(&mut self.opening);
        self.opening = Opening { parent: header.parent.clone().or(parent), subagent, ..header };
        self.is_open = true;
        self.opening.clone()
    }

    /// Takes the next entry. Returns the header again if the entry shows that this is a subagent.
    pub fn follow(&mut self, entry: &mut Entry) -> Option<Opening> {
        // What is older than the header was copied from the parent.
        let is_own = entry.at.is_none() || entry.at >= self.opening.started_at;
        let was_known = self.opening.subagent;
        match &entry.body {
            Body::Name { name: Some(name) } if is_own => {
                self.opening.subagent |= is_label(name, self.opening.parent.is_some());
            }
            Body::Prompt { .. } if is_own => {
                let text = entry.text();
                self.opening.subagent |= OPENINGS.iter().any(|opening| text.starts_with(opening));
                if self.opening.subagent || is_task_file(&text) {
                    entry.reinterpret(injected::note(PARENT_AGENT, &text, task_in(&text)));
                }
            }
            _ => {}
        }
        (self.is_open && self.opening.subagent != was_known).then(|| self.opening.clone())
    }
}

/// Whether a session's name is like `subagent-worker-472fe4e5-1` or, below a parent, `Explore#472fe4e5`.
fn is_label(name: &str, has_parent: bool) -> bool {
    let is_run = |id: &str| id.len() == 8 && id.bytes().all(|c| c.is_ascii_hexdigit());
    !name.contains(' ')
        && match name.strip_prefix("subagent-") {
            Some(rest) => rest.split('-').any(is_run),
            None => has_parent && name.split_once('#').is_some_and(|(_, id)| is_run(id)),
        }
}

/// A long task is attached as a file. Later prompts in that session may be the person's.
fn is_task_file(text: &str) -> bool {
    text.starts_with("<file name=\"")
        && (before(text, "\n").contains("pi-subagent-") || text.contains(TRAILERS[2]))
}

/// The parent's own words in a task.
fn task_in(text: &str) -> &str {
    let start = LEAD_INS.iter().find_map(|end| {
        let (lead_in, task) = text.split_once(end)?;
        (*end != "Task: " || lead_in.is_empty() || lead_in.ends_with(">\n")).then_some(task)
    });
    let mut task = start.unwrap_or(text);
    while task.starts_with("[Read from: ") || task.starts_with("[Write to: ") {
        let Some((_, rest)) = task.split_once('\n') else { break };
        task = rest.trim_start();
    }
    TRAILERS.into_iter().fold(task, before)
}

/// Whether a tool's result has the usage of subagents, which keep sessions of their own.
pub fn repeats_usage(entry: &Entry, raw: &str) -> bool {
    let Body::ToolResult { tool, .. } = &entry.body else { return false };
    let is_delegating = |tool: &String| tool.to_lowercase().contains("agent");
    entry.usage.is_some()
        && (tool.as_ref().is_some_and(is_delegating) || raw.contains("\"sessionFile\":"))
}
