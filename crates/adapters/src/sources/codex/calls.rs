//! Gives Codex's commands and patches the argument keys that other agents use.

use hoarder_domain::conversation::ToolCall;
use serde_json::{Value, json};

use crate::sources::jsonl::{
    Object,
    patch::{BEGIN, END},
    tool_call, tree,
};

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
        *command = script(&words.iter().filter_map(Value::as_str).collect::<Vec<_>>()).into();
    }
    let call = tool_call(item.name("call_id"), name, arguments);
    match patch(&call) {
        Some(arguments) => tool_call(call.id, "apply_patch".into(), arguments),
        None => call,
    }
}

/// A command that was given as its words, as one would type it.
fn script(words: &[&str]) -> String {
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

/// The arguments of a call that applies a patch, as a tool or through the shell. Its first file says
/// what it is about.
fn patch(call: &ToolCall) -> Option<Value> {
    let text = match call.command() {
        Some(command) => command.trim_start().strip_prefix("apply_patch")?,
        None if call.name == "apply_patch" => call.arguments.get("input")?.as_str()?,
        None => return None,
    };
    let text = &text[text.find(BEGIN)?..];
    let text = text.rfind(END).map_or(text, |at| &text[..at + END.len()]);
    let path = text.lines().find_map(|line| line.strip_prefix("*** ")?.split_once(" File: "));
    Some(json!({ "input": text, "path": path.map(|(_, path)| path.trim()) }))
}

fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "/._-=:,@+%".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
