//! Takes a tool's output and status out of the forms that Codex has wrapped them in.

use hoarder_domain::conversation::{Block, Body};
use serde::{Deserialize, Serialize};

use super::message::blocks;
use crate::sources::jsonl::Object;

/// How the lines before `Output:` begin.
const HEADINGS: [&str; 5] =
    ["Command: ", "Chunk ID: ", "Wall time: ", "Exit code: ", "Process exited with code "];
/// How Codex reports a call that failed before it had a status.
const FAILURES: [&str; 7] = [
    PATCH_REFUSED,
    "patch rejected",
    "exec command rejected",
    "exec_command failed",
    "execution error",
    "failed to parse function arguments",
    "unsupported call",
];
pub const PATCH_REFUSED: &str = "apply_patch verification failed";
/// What `apply_patch` prints in a shell on success. Below, what it or the shell prints on failure.
const PATCH_APPLIED: &str = "Success. Updated the following files";
const PATCH_ERRORS: [&str; 6] = [
    "apply_patch",
    "Invalid patch",
    "Failed to find expected lines",
    "Failed to find context",
    "Failed to read file to update",
    "Failed to write file",
];

/// What a tool gave back.
pub struct Output {
    pub content: Vec<Block>,
    pub status: Status,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Unknown,
    Passed,
    Failed,
    /// The command ended with this code.
    Exited(i64),
    /// The command has not ended. The model asks for more of its output by this number.
    Running(String),
}

impl Status {
    pub fn of_success(success: bool) -> Self {
        if success { Self::Passed } else { Self::Failed }
    }

    fn is_error(&self) -> Option<bool> {
        match self {
            Self::Unknown | Self::Running(_) => None,
            Self::Passed | Self::Exited(0) => Some(false),
            Self::Failed | Self::Exited(_) => Some(true),
        }
    }
}

impl Output {
    /// The output in a `response_item`.
    pub fn of(item: &Object<'_>) -> Self {
        // Some early versions wrote the output as an object with a flag.
        let flagged = item.object("output");
        let mut status = flagged.get("success").map_or(Status::Unknown, Status::of_success);
        let mut content = [blocks(item, "output"), blocks(&flagged, "content")].concat();
        if let Some(Block::Text { text }) = content.first_mut() {
            if let Some(unwrapped) = from_json(text).or_else(|| from_headings(text)) {
                (*text, status) = unwrapped;
            } else if FAILURES.iter().any(|start| text.starts_with(start)) {
                status = Status::Failed;
            }
        }
        Self { content, status }
    }

    pub fn from_text(text: String, status: Status) -> Self {
        Self { content: vec![Block::Text { text }], status }
    }

    pub fn text(&self) -> String {
        Block::text_of(&self.content)
    }

    /// Replaces its text, and keeps its images.
    pub fn set_text(&mut self, text: String) {
        self.content.retain(|block| !matches!(block, Block::Text { .. }));
        self.content.insert(0, Block::Text { text });
    }

    /// Whether the command may have printed more: Codex cut out the middle, or stopped waiting.
    pub fn may_lack_text(&self) -> bool {
        self.status == Status::Unknown || is_cut(&self.text())
    }

    /// Whether `other` has more of the same output.
    pub fn has_less_than(&self, other: &str) -> bool {
        let own = self.text();
        own.trim().len() < other.trim().len()
            || (is_cut(&own) && !is_cut(other) && !other.trim().is_empty())
    }

    /// The status of a patch that was one step of the command with this output.
    pub fn patch_status(&self, patch_is_first: bool) -> Status {
        let text = self.text();
        let ran = self.status != Status::Failed
            && (patch_is_first || self.status.is_error() != Some(true));
        let failed = || PATCH_ERRORS.iter().any(|error| text.contains(error));
        Status::of_success(text.contains(PATCH_APPLIED) || (ran && !failed()))
    }

    /// The output as a result. Its text says so if the command failed or is still running.
    pub fn into_result(mut self, call_id: Option<String>, tool: Option<String>) -> Body {
        if let Some(Block::Text { text }) = self.content.first_mut() {
            match self.status {
                Status::Exited(code) if code != 0 => *text = format!("Exit code {code}\n{text}"),
                Status::Running(_) => {
                    *text =
                        format!("{}\nCommand still running", text.trim_end()).trim_start().into();
                }
                _ => {}
            }
        }
        if self.content.len() > 1 {
            self.content.retain(|block| !matches!(block, Block::Text { text } if text.is_empty()));
        }
        let is_error = self.status.is_error();
        Body::ToolResult { call_id, tool, content: self.content, is_error, sidecar: None }
    }
}

fn is_cut(text: &str) -> bool {
    text.contains(" truncated…") || text.contains(" bytes omitted ...")
}

fn from_json(text: &str) -> Option<(String, Status)> {
    let whole = Object::parse(text)?;
    Some((whole.string("output")?, Status::Exited(whole.object("metadata").get("exit_code")?)))
}

fn from_headings(text: &str) -> Option<(String, Status)> {
    let outer = below_headings(text)?;
    // The output of a patch that was sent as a command is wrapped twice.
    let inner = (outer.1 == Status::Unknown).then(|| below_headings(outer.0)).flatten();
    let (output, status) = inner.unwrap_or(outer);
    Some((output.into(), status))
}

fn below_headings(text: &str) -> Option<(&str, Status)> {
    HEADINGS.iter().find(|start| text.starts_with(**start))?;
    let (headings, output) = text.split_once("\nOutput:")?;
    let value = |name: &str| headings.lines().rev().find_map(|line| line.strip_prefix(name));
    let code = value("Process exited with code ").or_else(|| value("Exit code: "));
    let status = match (code, value("Process running with session ID ")) {
        (Some(code), _) => Status::Exited(code.trim().parse().ok()?),
        (None, Some(number)) => Status::Running(number.trim().parse::<i64>().ok()?.to_string()),
        (None, None) => Status::Unknown,
    };
    Some((output.strip_prefix('\n').unwrap_or(output), status))
}
