//! Claude Code's transcripts: what the person typed, and what each reply cost.

mod feedback;
mod usage;

use serde_json::{Value, json};

use crate::world::World;

pub const ID: &str = "11111111-1111-4111-8111-111111111111";

pub fn user(content: impl Into<Value>) -> Value {
    json!({ "type": "user", "message": { "role": "user", "content": content.into() } })
}

pub fn reply(id: &str, content: &Value, usage: &Value) -> Value {
    let message =
        json!({ "id": id, "model": "claude-sonnet-4-5", "content": [content], "usage": usage });
    json!({ "type": "assistant", "message": message })
}

pub fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

pub fn call(name: &str, input: &Value) -> Value {
    json!({ "type": "tool_use", "id": "call", "name": name, "input": input })
}

pub fn result(text: &str, is_error: bool) -> Value {
    user(
        json!([{ "type": "tool_result", "tool_use_id": "call", "content": text, "is_error": is_error }]),
    )
}

/// `line` with more fields.
pub fn with(mut line: Value, more: &Value) -> Value {
    line.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    line
}

/// Writes `lines` as `name` below a project's folder, with the fields that every line has.
pub fn write(world: &World, name: &str, cwd: &str, lines: &[Value]) {
    let own = name.rsplit('/').next().unwrap();
    let line = |(at, line): (usize, &Value)| {
        let common = json!({
            "parentUuid": at.checked_sub(1).map(|before| format!("{own}-{before}")),
            "uuid": format!("{own}-{at}"),
            "sessionId": name.split('/').next(),
            "agentId": own.strip_prefix("agent-"),
            "isSidechain": own.starts_with("agent-"),
            "cwd": cwd,
            "timestamp": format!("2026-03-01T10:00:{at:02}.000Z"),
        });
        format!("{}\n", with(common, line))
    };
    let path = format!("home/.claude/projects/{}/{name}.jsonl", cwd.replace('/', "-"));
    world.write(path, lines.iter().enumerate().map(line).collect::<String>());
}

pub fn imported(lines: &[Value]) -> World {
    let world = World::new();
    write(&world, ID, "/srv/orchard", lines);
    world.json(&["import"]);
    world
}
