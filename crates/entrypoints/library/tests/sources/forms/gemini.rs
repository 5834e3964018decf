use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Form, USUAL, file, lines, merged};
use crate::chat::{CHILD, Chat, ID, SECRET, Turn, iso};

pub const GEMINI: Form = Form {
    source: "gemini",
    folder: ".gemini",
    write: appended,
    records: "project output failures edits tokens cache",
    ..USUAL
};
pub const GEMINI_JSON: Form = Form { write: whole, ..GEMINI };

pub fn gemini_reply(t: &Turn) -> Value {
    let call = |id, name, args, output: &str| {
        let result = json!([{ "functionResponse": { "id": t.id(id), "name": name, "response": { "output": output } } }]);
        json!({ "id": t.id(id), "name": name, "args": args, "status": "success", "result": result })
    };
    let calls = [
        call(
            "run",
            "run_shell_command",
            json!({ "command": "make" }),
            &format!("Output: {}\nExit Code: 2", t.output),
        ),
        call(
            "edit",
            "replace",
            json!({ "file_path": t.file, "old_string": "a", "new_string": "b" }),
            "Done",
        ),
    ];
    let tokens =
        json!({ "input": 140, "output": 6, "cached": 40, "thoughts": 4, "tool": 0, "total": 150 });
    json!({ "id": t.id("b"), "timestamp": t.iso(1), "type": "gemini", "content": t.reply, "model": "big", "tokens": tokens, "toolCalls": calls })
}

fn prompt(t: &Turn) -> Value {
    json!({ "id": t.id("a"), "timestamp": t.iso(0), "type": "user", "content": [{ "text": t.prompt }] })
}

/// The file's path without an extension, and its first fields.
fn begin(folder: &Path, chat: &Chat) -> (PathBuf, Value) {
    file(folder.join("oauth_creds.json"), SECRET);
    file(folder.join("tmp/widget/.project_root"), chat.cwd.to_str().unwrap());
    let (name, kind) = match chat.is_child {
        true => (format!("{ID}/{CHILD}"), "subagent"),
        false => (format!("session-2026-03-01T10-00-{ID:.8}"), "main"),
    };
    let header = json!({ "sessionId": chat.id(), "projectHash": "ab".repeat(32), "startTime": iso(chat.begun), "kind": kind });
    (folder.join("tmp/widget/chats").join(name), header)
}

/// A reply is written before its calls and again with them, and its results are then repeated.
fn appended(folder: &Path, chat: &Chat) -> PathBuf {
    let (path, header) = begin(folder, chat);
    let records = chat.records(|t| [
        prompt(t),
        merged(gemini_reply(t), json!({ "toolCalls": [] })),
        gemini_reply(t),
        json!({ "id": t.id("c"), "timestamp": t.iso(2), "type": "user", "content": gemini_reply(t)["toolCalls"][0]["result"] }),
        json!({ "$set": { "lastUpdated": t.iso(2) } }),
    ]);
    lines(path.with_extension("jsonl"), [header].into_iter().chain(records))
}

fn whole(folder: &Path, chat: &Chat) -> PathBuf {
    let ((path, header), messages) =
        (begin(folder, chat), chat.records(|t| [prompt(t), gemini_reply(t)]));
    file(
        path.with_extension("json"),
        &merged(header, json!({ "lastUpdated": iso(chat.updated), "messages": messages })),
    )
}
