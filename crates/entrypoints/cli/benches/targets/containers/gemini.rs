//! Writes a chat as older versions of Gemini CLI do: one indented JSON file, rewritten each time.

use std::{fs, path::Path};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::turns::{Call, Turn, hash, json_of, time, uuid};

/// Its place in a home folder.
pub const FILE: &str = ".gemini/tmp/bench/chats/session-2026-05-28T20-26-bench.json";

/// If `is_finished` is false, the last turn has no tool calls or tokens yet.
pub fn write(path: &Path, turns: &[Turn], is_finished: bool) {
    let messages = turns.iter().enumerate();
    let messages: Vec<_> =
        messages.map(|(at, turn)| message(at, turn, is_finished || at + 1 < turns.len())).collect();
    let chat = json!({
        "sessionId": uuid((1, 0)), "projectHash": "0".repeat(64), "startTime": date(0),
        "lastUpdated": date(turns.len()), "messages": messages, "kind": "main",
    });
    let chat: Value = serde_json::from_str(&json_of(&chat, 0)).unwrap();
    fs::write(path, format!("{chat:#}")).unwrap();
}

fn message(number: usize, turn: &Turn, is_finished: bool) -> Value {
    let (id, at) = (uuid((0, number)), date(number));
    if turn.is_prompt {
        return json!({ "id": id, "timestamp": at, "type": "user", "content": [{ "text": turn.text }] });
    }
    let thought = json!({ "subject": "", "description": turn.thinking, "timestamp": at });
    let mut message = json!({
        "id": id, "timestamp": at, "type": "gemini", "content": turn.text,
        "thoughts": Vec::from_iter((!turn.thinking.is_empty()).then_some(thought)),
        "model": "gemini-3-flash-preview",
    });
    if is_finished {
        let (input, output) = (19_000 + 311 * number as u64, hash(number) % 900);
        message["tokens"] = json!({
            "input": input, "output": output, "cached": 0, "thoughts": 0, "tool": 0,
            "total": input + output,
        });
        message["toolCalls"] = turn.calls.iter().map(|call| tool(call, &at)).collect();
    }
    message
}

fn tool(call: &Call, at: &str) -> Value {
    let Call { id, tool, input, output } = call;
    json!({
        "id": id, "name": tool, "args": input,
        "result": [{ "functionResponse": { "id": id, "name": tool, "response": { "output": output } } }],
        "status": "success", "timestamp": at, "resultDisplay": if tool == "bash" { output } else { "" },
        "displayName": tool, "renderOutputAsMarkdown": false,
    })
}

fn date(turn: usize) -> String {
    Timestamp::from_millisecond(time(0, turn)).unwrap().to_string()
}
