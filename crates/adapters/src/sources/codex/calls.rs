//! Gives Codex's commands and patches the argument keys that other agents use.

use hoarder_domain::conversation::ToolCall;
use serde_json::{Value, json};

use super::shell_patch;
use crate::sources::jsonl::{Object, patch, tool_call, tree};

pub const APPLY_PATCH: &str = "apply_patch";

/// The call in a `response_item`, as the model made it.
pub fn call(item: &Object<'_>) -> ToolCall {
    let kind = item.kind();
    let name = item.name("name").unwrap_or_else(|| kind.trim_end_matches("_call").into());
    let as_object = item.raw("action").or(item.raw("arguments"));
    let mut arguments = match (item.text("arguments"), item.string("input")) {
        (Some(text), _) => tree(&text),
        (None, Some(input)) => json!({ "input": input }),
        (None, None) => as_object.map(|raw| tree(raw.get())).unwrap_or_default(),
    };
    if let Some(command) = arguments.get_mut("command")
        && let Some(words) = command.as_array()
    {
        *command = command_line(&words.iter().filter_map(Value::as_str).collect::<Vec<_>>()).into();
    }
    tool_call(item.name("call_id"), name, arguments)
}

/// Joins a command's words into the line that a person would type.
pub fn command_line(words: &[&str]) -> String {
    let is_shell = |program: &str| {
        let name = program.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe");
        matches!(name, "sh" | "bash" | "zsh" | "dash" | "fish" | "powershell" | "pwsh")
    };
    match words {
        [shell, .., "-c" | "-lc" | "-Command", script] if is_shell(shell) => (*script).into(),
        ["apply_patch" | "applypatch", patch] => format!("apply_patch {patch}"),
        _ => words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" "),
    }
}

/// A call that applies `patch`. Its `path` argument is the patch's first file.
pub fn patch_call(id: Option<String>, patch: &str) -> ToolCall {
    let path = patch.lines().find_map(|line| line.strip_prefix("*** ")?.split_once(" File: "));
    let arguments = json!({ "input": patch, "path": path.map(|(_, path)| path.trim()) });
    tool_call(id, APPLY_PATCH.into(), arguments)
}

/// The patch that a call starts with, as a tool's input or in the shell, without what follows it.
pub fn leading_patch(call: &ToolCall) -> Option<ToolCall> {
    let text = match call.command() {
        Some(command) => command.trim_start().strip_prefix(APPLY_PATCH)?,
        None if call.name == APPLY_PATCH => call.arguments.get("input")?.as_str()?,
        None => return None,
    };
    Some(patch_call(call.id.clone(), &text[patch::find(text)?]))
}

/// A call, with any patch taken out of its shell command.
pub struct Separated {
    pub call: ToolCall,
    /// A patch that the command applied. It has its own id, since patch or command can fail alone.
    pub patch: Option<ToolCall>,
    /// No other step comes before that patch.
    pub patch_is_first: bool,
}

impl Separated {
    pub fn of(mut call: ToolCall) -> Self {
        let alone = |call| Self { call, patch: None, patch_is_first: false };
        let Some(split) = call.command().and_then(shell_patch::split) else {
            return alone(leading_patch(&call).unwrap_or(call));
        };
        if split.rest.is_empty() {
            return alone(patch_call(call.id, &split.patch));
        }
        let key = if call.arguments["command"].is_string() { "command" } else { "cmd" };
        call.arguments[key] = split.rest.into();
        let patch = Some(patch_call(call.id.as_deref().map(patch_id), &split.patch));
        Self { call, patch, patch_is_first: split.is_first }
    }

    /// The calls, in the order in which they ran.
    pub fn into_calls(self) -> Vec<ToolCall> {
        let mut calls: Vec<_> = [self.call].into_iter().chain(self.patch).collect();
        if self.patch_is_first {
            calls.reverse();
        }
        calls
    }
}

/// The id of a patch that was part of the call `id`.
pub fn patch_id(id: &str) -> String {
    format!("{id}/patch")
}

fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "/._-=:,@+%".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
