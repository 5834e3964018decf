//! The events that report a finished tool call. Current versions write each as an `item_completed`,
//! and earlier ones as an event of its own type with much the same fields.

use std::collections::BTreeMap;

use hoarder_domain::conversation::ToolCall;
use serde_json::{json, value::RawValue};

use super::{
    calls::{command_line, patch_call},
    message::blocks,
    output::{Output, Status},
};
use crate::sources::jsonl::{
    Object, list,
    patch::{BEGIN, END},
    tool_call, tree,
};

/// A call with its outcome.
pub struct Finished {
    pub id: String,
    /// The call, as if the model had made it directly.
    pub call: ToolCall,
    /// The call's input as the file spells it, which does not depend on earlier lines.
    pub input: String,
    pub output: Output,
    /// The number of a command's process.
    pub process: Option<String>,
}

impl Finished {
    /// `cwd` is the session's working folder.
    pub fn of(event: &Object<'_>, cwd: Option<&str>) -> Option<Self> {
        let item = (event.kind() == "item_completed").then(|| event.object("item"));
        let item = item.as_ref().unwrap_or(event);
        let (call, input, output) = match &*item.kind() {
            "CommandExecution" | "exec_command_end" => command(item)?,
            "FileChange" | "patch_apply_end" => file_change(item, cwd)?,
            "McpToolCall" => other_tool(item, mcp_output(item, &item.object("result")))?,
            "mcp_tool_call_end" => {
                let output = mcp_output(item, &item.object("result").object("Ok"));
                other_tool(&item.object("invocation"), output)?
            }
            "DynamicToolCall" | "dynamic_tool_call_response" => {
                let content = [blocks(item, "content_items"), blocks(item, "error")].concat();
                other_tool(item, Output { content, status: status(item) })?
            }
            "ImageView" | "view_image_tool_call" => {
                let path = item.string("path")?;
                let arguments =
                    json!({ "path": relative(path.trim_start_matches("file://"), cwd) });
                let output = Output { content: Vec::new(), status: Status::Passed };
                (tool_call(None, "view_image".into(), arguments), path, output)
            }
            _ => return None,
        };
        let id = item.name("call_id").or_else(|| item.name("id"))?;
        let call = ToolCall { id: Some(id.clone()), ..call };
        Some(Self { id, call, input, output, process: item.name("process_id") })
    }
}

type Parsed = (ToolCall, String, Output);

fn command(item: &Object<'_>) -> Option<Parsed> {
    // Skip repeats: a message has the user's own command, and a process's event has all its output.
    if matches!(item.text("source").as_deref(), Some("user_shell" | "unified_exec_interaction")) {
        return None;
    }
    let words = list::<String>(item.raw("command"));
    let words = words.as_ref().map(|words| words.iter().map(String::as_str).collect::<Vec<_>>());
    let command = words.map(|words| command_line(&words)).or_else(|| item.string("command"))?;
    let text = item.string("aggregated_output").filter(|text| !text.is_empty());
    let code = item.get("exit_code").filter(|_| item.json("status") != r#""declined""#);
    let status = code.map_or_else(|| status(item), Status::Exited);
    let output = Output::from_text(text.unwrap_or_else(|| streams(item)), status);
    Some((tool_call(None, "exec_command".into(), json!({ "cmd": command })), command, output))
}

fn file_change(item: &Object<'_>, cwd: Option<&str>) -> Option<Parsed> {
    let mut patch = format!("{BEGIN}\n");
    for (path, change) in item.get::<BTreeMap<String, &RawValue>>("changes")? {
        let (path, change) = (relative(&path, cwd), Object::parse(change.get())?);
        let text = |key| change.text(key).unwrap_or_default();
        match &*change.kind() {
            "add" => {
                patch += &format!("*** Add File: {path}\n");
                patch.extend(text("content").lines().flat_map(|line| ["+", line, "\n"]));
            }
            "delete" => patch += &format!("*** Delete File: {path}\n"),
            _ => {
                patch += &format!("*** Update File: {path}\n");
                let moved_to = change.text("move_path");
                patch.extend(moved_to.map(|to| format!("*** Move to: {}\n", relative(&to, cwd))));
                let diff = text("unified_diff");
                let lines = diff.lines().filter(|line| line.starts_with(['+', '-', ' ', '@']));
                patch.extend(lines.flat_map(|line| [line, "\n"]));
            }
        }
    }
    let output = Output::from_text(streams(item), status(item));
    Some((patch_call(None, &(patch + END)), item.compact("changes").into(), output))
}

fn other_tool(call: &Object<'_>, output: Output) -> Option<Parsed> {
    let arguments = call.raw("arguments").map(|raw| tree(raw.get())).unwrap_or_default();
    Some((tool_call(None, call.name("tool")?, arguments), call.compact("arguments").into(), output))
}

fn mcp_output(item: &Object<'_>, result: &Object<'_>) -> Output {
    let error = item.object("error").string("message");
    match error.or_else(|| item.object("result").string("Err")) {
        Some(error) => Output::from_text(error, Status::Failed),
        None if result.flag("isError") => {
            Output { content: blocks(result, "content"), status: Status::Failed }
        }
        None => Output { content: blocks(result, "content"), status: status(item) },
    }
}

fn status(item: &Object<'_>) -> Status {
    let failed = matches!(item.text("status").as_deref(), Some("failed" | "declined"));
    Status::of_success(item.get("success").unwrap_or(!failed))
}

fn streams(item: &Object<'_>) -> String {
    ["stdout", "stderr"].map(|key| item.text(key).unwrap_or_default()).concat()
}

/// Events have absolute paths, but a model usually writes them relative to the working folder.
pub fn relative<'a>(path: &'a str, cwd: Option<&str>) -> &'a str {
    cwd.and_then(|cwd| path.strip_prefix(cwd)?.strip_prefix(['/', '\\'])).unwrap_or(path)
}
