use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Form, USUAL, file, lines, merged};
use crate::chat::{Chat, ID, SECRET, iso};

pub const QWEN: Form = Form {
    source: "qwen",
    folder: ".qwen",
    write,
    records: "project output failures edits tokens cache",
    ..USUAL
};

fn write(folder: &Path, chat: &Chat) -> PathBuf {
    let usage = json!({ "promptTokenCount": 140, "cachedContentTokenCount": 40, "candidatesTokenCount": 10, "thoughtsTokenCount": 4, "totalTokenCount": 150 });
    let records = chat.records(|t| {
        let line = |id, kind, parts| json!({ "uuid": t.id(id), "timestamp": t.iso(0), "type": kind, "message": { "parts": parts } });
        let result = |id, output: &str| {
            let parts = json!([{ "functionResponse": { "id": t.id(id), "response": { "output": output } } }]);
            merged(line(id, "tool_result", parts), json!({ "toolCallResult": { "status": "success" } }))
        };
        let parts = json!([
            { "text": t.reply },
            { "functionCall": { "id": t.id("run"), "name": "run_shell_command", "args": { "command": "make" } } },
            { "functionCall": { "id": t.id("edit"), "name": "edit", "args": { "file_path": t.file, "old_string": "a", "new_string": "b" } } },
        ]);
        [
            line("a", "user", json!([{ "text": t.prompt }])),
            json!({ "uuid": t.id("t"), "type": "system", "subtype": "ui_telemetry", "systemPayload": { "uiEvent": { "input_token_count": 140, "response_text": t.reply } } }),
            merged(line("b", "assistant", parts), json!({ "model": "big", "usageMetadata": usage })),
            result("run", &format!("Output: {}\nExit Code: 2", t.output)),
            result("edit", "Done"),
        ]
    });
    let mut parent = Value::Null;
    let framed = records.into_iter().map(|record| {
        let parent = std::mem::replace(&mut parent, record["uuid"].clone());
        let frame = json!({ "uuid": "", "parentUuid": parent, "sessionId": ID, "timestamp": iso(chat.begun), "cwd": chat.cwd, "version": "0.21.6" });
        merged(merged(frame, record), if chat.is_child { json!({ "agentId": "scout", "isSidechain": true }) } else { json!({}) })
    });
    file(folder.join("oauth_creds.json"), SECRET);
    let project = chat.cwd.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let name =
        if chat.is_child { format!("subagents/{ID}/agent-scout") } else { format!("chats/{ID}") };
    lines(folder.join(format!("projects/{project}/{name}.jsonl")), framed)
}
