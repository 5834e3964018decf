use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Form, USUAL, file, lines};
use crate::chat::{Chat, ID, SECRET, iso};

pub const COPILOT: Form = Form {
    source: "copilot",
    folder: ".copilot",
    write,
    records: "project output failures edits tokens cache",
    ..USUAL
};

pub fn event(kind: &str, id: &str, data: &Value) -> Value {
    json!({ "type": kind, "data": data, "id": id, "timestamp": "2026-03-01T11:00:00.000Z" })
}

/// The usage of this many turns.
pub fn copilot_usage(turns: i64) -> Value {
    json!({ "model": "big", "inputTokens": 140 * turns, "outputTokens": 10 * turns, "cacheReadTokens": 40 * turns })
}

pub fn shutdown(id: &str, turns: i64) -> Value {
    event(
        "session.shutdown",
        id,
        &json!({ "modelMetrics": { "big": { "usage": copilot_usage(turns) } } }),
    )
}

/// Copilot is shut down after each turn.
fn write(folder: &Path, chat: &Chat) -> PathBuf {
    let start =
        json!({ "sessionId": ID, "startTime": iso(chat.begun), "context": { "cwd": chat.cwd } });
    let events = chat.records(|t| {
        let calls = json!([
            { "toolCallId": t.id("run"), "name": "bash", "arguments": { "command": "make" } },
            { "toolCallId": t.id("edit"), "name": "edit", "arguments": { "path": t.file, "old_str": "a", "new_str": "b" } },
        ]);
        let result = |id, text: &str| event("tool.execution_complete", &t.id(id), &json!({ "toolCallId": t.id(id), "success": true, "result": { "content": text } }));
        let mut events = [
            event("user.message", &t.id("a"), &json!({ "content": t.prompt, "transformedContent": format!("<now/>{}", t.prompt) })),
            event("assistant.message", &t.id("b"), &json!({ "content": t.reply, "model": "big", "outputTokens": 10, "toolRequests": calls })),
            event("tool.execution_start", &t.id("c"), &calls[0]),
            result("run", &format!("{}\n<exited with exit code 2>", t.output)),
            result("edit", "Done"),
            shutdown(&t.id("end"), chat.turns.iter().filter(|it| it.n <= t.n).count() as i64),
        ];
        events.iter_mut().for_each(|event| event["timestamp"] = t.iso(0).into());
        events
    });
    file(folder.join("config.json"), SECRET);
    let session = folder.join("session-state").join(ID);
    file(session.join("workspace.yaml"), "name: Parser\n");
    lines(
        session.join("events.jsonl"),
        [event("session.start", "start", &start)].into_iter().chain(events),
    )
}
