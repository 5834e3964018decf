use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Form, USUAL, file};
use crate::chat::{Chat, SECRET, iso};

const ID: &str = "1772359200000_abcde";
const EXTENSION: &str = match cfg!(target_os = "macos") {
    true => "Library/Application Support/Code/User/globalStorage/saoudrizwan.claude-dev",
    false => ".config/Code/User/globalStorage/saoudrizwan.claude-dev",
};
pub const CLINE: Form = Form { source: "cline", id: ID, folder: ".cline", write: session, ..USUAL };
pub const CLINE_TASK: Form = Form {
    id: "task-1772359200000",
    folder: EXTENSION,
    write: task,
    records: "project output edits tokens cache cost",
    ..CLINE
};

fn session(folder: &Path, chat: &Chat) -> PathBuf {
    let metrics = json!({ "inputTokens": 140, "outputTokens": 10, "cacheReadTokens": 40, "cacheWriteTokens": 0, "cost": 0.25 });
    let messages = chat.records(|t| [
        json!({ "id": t.id("a"), "role": "user", "ts": t.millis(0), "content": [{ "type": "text", "text": format!("<user_input mode=\"act\">{}</user_input>", t.prompt) }] }),
        json!({ "id": t.id("b"), "role": "assistant", "ts": t.millis(1), "metrics": metrics, "content": [
            { "type": "text", "text": t.reply },
            { "type": "tool_use", "id": t.id("run"), "name": "run_commands", "input": { "commands": ["make"] } },
            { "type": "tool_use", "id": t.id("edit"), "name": "editor", "input": { "path": t.file, "old_text": "a", "new_text": "b" } },
        ] }),
        json!({ "id": t.id("c"), "role": "user", "ts": t.millis(2), "content": [
            { "type": "tool_result", "tool_use_id": t.id("run"), "content": [{ "query": "make", "result": "", "error": t.output, "success": false }] },
            { "type": "tool_result", "tool_use_id": t.id("edit"), "content": "Done" },
        ] }),
    ]);
    let (id, name) =
        if chat.is_child { (format!("{ID}__scout"), "scout") } else { (ID.into(), ID) };
    let path = folder.join(format!("data/sessions/{ID}/{name}.messages.json"));
    file(folder.join("data/secrets.json"), SECRET);
    if !chat.is_child {
        let manifest = json!({ "version": 1, "session_id": ID, "cwd": chat.cwd, "started_at": iso(chat.begun), "messages_path": path, "metadata": { "title": "Parser", "apiKey": SECRET } });
        file(path.with_file_name(format!("{ID}.json")), &manifest);
    }
    file(
        path,
        &json!({ "version": 1, "updated_at": iso(chat.updated), "agent": "lead", "sessionId": id, "messages": messages }),
    )
}

fn task(folder: &Path, chat: &Chat) -> PathBuf {
    let usage = json!({ "tokensIn": 100, "tokensOut": 10, "cacheReads": 40, "cacheWrites": 0, "cost": 0.25 });
    let shown = chat.records(|t| {
        let say = |later, kind, text: &str| json!({ "ts": t.millis(later), "type": "say", "say": kind, "text": text });
        [
            say(0, if t.n == 1 { "text" } else { "user_feedback" }, &t.prompt),
            say(1, "api_req_started", &usage.to_string()),
            say(2, "text", &t.reply),
            say(3, "command", "make"),
            say(4, "command_output", &t.output),
            say(5, "tool", &json!({ "tool": "editedExistingFile", "path": t.file, "content": "b" }).to_string()),
        ]
    });
    let sent = chat.clone().with([]).records(|t| [
        json!({ "role": "user", "content": [{ "type": "text", "text": format!("<task>\n{}\n</task>", t.prompt) }] }),
        json!({ "role": "assistant", "content": [{ "type": "text", "text": t.reply }] }),
    ]);
    file(folder.join("settings/cline_mcp_settings.json"), SECRET);
    file(
        folder.join("state/taskHistory.json"),
        &json!([{ "id": "1772359200000", "cwdOnTaskInitialization": chat.cwd }]),
    );
    file(folder.join("tasks/1772359200000/api_conversation_history.json"), &json!(sent));
    file(folder.join("tasks/1772359200000/ui_messages.json"), &json!(shown))
}
