use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Form, USUAL, database, file, merged, set_rows};
use crate::chat::{Chat, ID, SECRET};

pub const CRUSH: Form = Form {
    source: "crush",
    folder: "widget",
    write,
    records: "project output failures edits cost",
    ..USUAL
};

fn write(project: &Path, chat: &Chat) -> PathBuf {
    let list = json!({ "projects": [{ "path": project, "data_dir": project.join(".crush") }] });
    file(project.with_file_name(".local/share/crush/projects.json"), &list);
    file(project.join("crush.json"), SECRET);
    let tables = "sessions (id, parent_session_id, title, prompt_tokens, completion_tokens, cost, summary_message_id, created_at, updated_at);
        messages (id, session_id, role, parts, model, provider, created_at, updated_at, is_summary_message)";
    let path = project.join(".crush/crush.db");
    let database = database(&path, tables);
    let cost = 0.25 * chat.turns.last().unwrap().n as f64;
    let session = json!({ "parent_session_id": chat.is_child.then_some(ID), "title": "Parser", "prompt_tokens": 140, "completion_tokens": 10, "cost": cost, "created_at": chat.begun, "updated_at": chat.updated });
    set_rows(&database, ("sessions", "id", chat.id()), [session]);
    let messages = chat.records(|t| {
        let row = |id, role, parts| json!({ "id": t.id(id), "role": role, "parts": parts, "created_at": t.at });
        let call = |id, name, input: serde_json::Value| json!({ "type": "tool_call", "data": { "id": t.id(id), "name": name, "input": input.to_string(), "finished": true } });
        let result = |id, content: &str| json!({ "type": "tool_result", "data": { "tool_call_id": t.id(id), "content": content, "is_error": false } });
        let reply = json!([
            { "type": "text", "data": { "text": t.reply } },
            call("run", "bash", json!({ "command": "make" })),
            call("edit", "edit", json!({ "file_path": t.file, "old_string": "a", "new_string": "b" })),
            { "type": "finish", "data": { "reason": "tool_use" } },
        ]);
        [
            row("a", "user", json!([{ "type": "text", "data": { "text": t.prompt } }])),
            merged(row("b", "assistant", reply), json!({ "model": "big", "provider": "acme" })),
            row("c", "tool", json!([result("run", &format!("{}\nExit code 2\n\n<cwd>/widget</cwd>", t.output)), result("edit", "Done")])),
        ]
    });
    let rows =
        messages.into_iter().map(|row| merged(json!({ "updated_at": row["created_at"] }), row));
    set_rows(&database, ("messages", "session_id", chat.id()), rows);
    path
}
