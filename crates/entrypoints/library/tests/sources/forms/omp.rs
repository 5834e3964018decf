use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Form, USUAL, file, lines, merged};
use crate::chat::{Chat, ID, SECRET, iso};

pub const OMP: Form = Form { source: "omp", folder: ".omp", write, ..USUAL };

fn write(folder: &Path, chat: &Chat) -> PathBuf {
    let usage = json!({ "input": 100, "output": 10, "cacheRead": 40, "cacheWrite": 0, "cost": { "total": 0.25 } });
    let entries = chat.records(|t| {
        let entry = |id, message| json!({ "type": "message", "id": t.id(id), "timestamp": t.iso(0), "message": message });
        let result = |id, tool, text: &str, failed| entry(id, json!({ "role": "toolResult", "toolCallId": t.id(id), "toolName": tool, "content": [{ "type": "text", "text": text }], "isError": failed }));
        [
            entry("a", json!({ "role": "user", "content": t.prompt })),
            entry("b", json!({ "role": "assistant", "provider": "acme", "model": "big", "usage": usage, "content": [
                { "type": "text", "text": t.reply },
                { "type": "toolCall", "id": t.id("run"), "name": "bash", "arguments": { "command": "make" } },
                { "type": "toolCall", "id": t.id("edit"), "name": "edit", "arguments": { "input": format!("[{}#1F2E]\n+b", t.file) } },
            ] })),
            result("run", "bash", &t.output, true),
            result("edit", "edit", "Done", false),
        ]
    });
    let mut parent = Value::Null;
    let linked = entries.into_iter().map(|entry| {
        let parent = std::mem::replace(&mut parent, entry["id"].clone());
        merged(entry, json!({ "parentId": parent }))
    });
    let start = [
        json!({ "type": "title", "v": 1, "title": "Parser", "pad": " ".repeat(200) }),
        json!({ "type": "session", "version": 3, "id": chat.id(), "timestamp": iso(chat.begun), "cwd": chat.cwd }),
    ];
    file(folder.join("agent/agent.db"), SECRET);
    let below = if chat.is_child { "/0-Scout" } else { "" };
    let path =
        folder.join(format!("agent/sessions/-widget/2026-03-01T10-00-00-000Z_{ID}{below}.jsonl"));
    lines(path, start.into_iter().chain(linked))
}
