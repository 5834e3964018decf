use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Form, USUAL, database, lines, merged, set_rows};
use crate::chat::{Chat, SECRET, iso};

pub const GOOSE: Form = Form {
    source: "goose",
    id: "20260301_1-100000",
    folder: ".local/share/goose",
    write: rows,
    ..USUAL
};
pub const GOOSE_JSONL: Form = Form {
    id: "20260301_100000",
    write: old_file,
    records: "project output failures edits tokens",
    ..GOOSE
};

fn messages(chat: &Chat) -> Vec<Value> {
    chat.records(|t| {
        let call = |id, name, arguments| json!({ "type": "toolRequest", "id": t.id(id), "toolCall": { "status": "success", "value": { "name": name, "arguments": arguments } } });
        let result = |id, text: &str, failed| {
            let value = json!({ "content": [{ "type": "text", "text": text }], "isError": failed });
            json!({ "role": "user", "created": t.at + 1, "content": [{ "type": "toolResponse", "id": t.id(id), "toolResult": { "status": "success", "value": value } }] })
        };
        [
            json!({ "role": "user", "created": t.at, "content": [{ "type": "text", "text": t.prompt }] }),
            json!({ "role": "assistant", "created": t.at + 1, "content": [
                { "type": "text", "text": t.reply },
                call("run", "shell", json!({ "command": "make" })),
                call("edit", "edit", json!({ "path": t.file, "before": "a", "after": "b" })),
            ] }),
            result("run", &t.output, true),
            result("edit", "Done", false),
        ]
    })
}

fn session(chat: &Chat, input: usize) -> Value {
    let (turns, settings) = (chat.turns.len(), json!({ "envs": { "KEY": SECRET } }));
    json!({ "working_dir": chat.cwd, "description": "Parser", "extension_data": settings, "accumulated_input_tokens": input * turns, "accumulated_output_tokens": 10 * turns })
}

/// Messages are deleted and inserted again, as when Goose replaces a conversation. The ledger only grows.
fn rows(folder: &Path, chat: &Chat) -> PathBuf {
    let tables = "sessions (id, name, description, working_dir, session_type, parent_session_id, created_at, updated_at,
            extension_data, recipe_json, provider_name, model_config_json, accumulated_input_tokens, accumulated_output_tokens);
        messages (id INTEGER PRIMARY KEY AUTOINCREMENT, message_id, session_id, role, content_json, created_timestamp, metadata_json);
        usage_ledger (id INTEGER PRIMARY KEY, session_id, created_timestamp, model, input_tokens, output_tokens, cache_read_tokens, cost, is_compaction)";
    let path = folder.join("sessions/sessions.db");
    let (database, time) = (database(&path, tables), |at| iso(at)[..19].replace('T', " "));
    let (id, kind, parent) = if chat.is_child {
        ("20260301_2", "sub_agent", Some("20260301_1"))
    } else {
        ("20260301_1", "user", None)
    };
    let more = json!({
        "session_type": kind, "parent_session_id": parent, "created_at": time(chat.begun), "updated_at": time(chat.updated),
        "provider_name": "acme", "recipe_json": SECRET, "model_config_json": { "model_name": "big", "request_params": { "key": SECRET } },
    });
    set_rows(&database, ("sessions", "id", id), [merged(session(chat, 140), more)]);
    let row = |it: Value| json!({ "role": it["role"], "content_json": it["content"], "created_timestamp": it["created"], "metadata_json": it["metadata"] });
    set_rows(&database, ("messages", "session_id", id), messages(chat).into_iter().map(row));
    for turn in &chat.turns {
        let sql =
            "INSERT OR IGNORE INTO usage_ledger VALUES (?, ?, ?, 'big', 140, 10, 40, 0.25, 0)";
        database.execute(sql, (turn.n, id, turn.at + 1)).unwrap();
    }
    path
}

fn old_file(folder: &Path, chat: &Chat) -> PathBuf {
    let header = merged(session(chat, 100), json!({ "message_count": messages(chat).len() }));
    lines(folder.join("sessions/20260301_100000.jsonl"), [header].into_iter().chain(messages(chat)))
}
