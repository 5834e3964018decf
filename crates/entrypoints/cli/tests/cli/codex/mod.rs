//! What current versions of Codex write: scripts, events, messages between agents, usage and names.

#![expect(clippy::needless_pass_by_value, reason = "the builders take `json!` literals")]

mod speakers;
pub mod titles;
mod tools;
mod usage;

use serde_json::{Value, json};

use crate::world::World;

const CWD: &str = "/srv/orchard";

/// The id of a thread or a turn. Ids sort by their number, as Codex's do by time.
fn id(number: u8) -> String {
    format!("01a000{number:02}-0000-7000-8000-0000000000{number:02}")
}

/// A rollout under construction. Each of its lines has a time on the day of its number.
#[derive(Clone)]
pub struct Rollout {
    number: u8,
    lines: Vec<Value>,
}

impl Rollout {
    pub fn new(number: u8) -> Self {
        Self::with(number, json!({}))
    }

    /// With these further fields in its header.
    fn with(number: u8, mut meta: Value) -> Self {
        (meta["id"], meta["cwd"]) = (id(number).into(), CWD.into());
        meta["timestamp"] = format!("2026-09-{number:02}T10:00:00Z").into();
        Self { number, lines: Vec::new() }.line("session_meta", meta)
    }

    /// A subagent that starts with a copy of these lines of `parent`.
    fn subagent(number: u8, parent: &Self, copied: impl Fn(&Value) -> bool) -> Self {
        let source = json!({ "subagent": { "thread_spawn": { "parent_thread_id": parent.id() } } });
        let mut child =
            Self::with(number, json!({ "source": source, "forked_from_id": parent.id() }));
        child.lines.extend(parent.lines.iter().filter(|line| copied(line)).cloned());
        child
    }

    fn line(mut self, kind: &str, payload: Value) -> Self {
        self.lines.push(json!({ "type": kind, "payload": payload }));
        self
    }

    fn item(self, item: Value) -> Self {
        self.line("response_item", item)
    }

    fn event(self, event: Value) -> Self {
        self.line("event_msg", event)
    }

    fn begin(self, turn: u8) -> Self {
        self.event(json!({ "type": "task_started", "turn_id": id(turn) }))
            .line("turn_context", json!({ "turn_id": id(turn), "model": "gpt-5.5" }))
    }

    fn says(self, role: &str, text: &str) -> Self {
        let content = json!([{ "type": "input_text", "text": text }]);
        self.item(json!({ "type": "message", "role": role, "content": content }))
    }

    pub fn turn(self, turn: u8, prompt: &str) -> Self {
        self.begin(turn).says("user", prompt).says("assistant", "Done")
    }

    fn id(&self) -> String {
        id(self.number)
    }

    fn path(&self) -> String {
        let (day, id) = (self.number, self.id());
        format!(
            "home/.codex/sessions/2026/09/{day:02}/rollout-2026-09-{day:02}T10-00-00-{id}.jsonl"
        )
    }

    fn text(&self) -> String {
        let line = |(second, line): (usize, &Value)| {
            let time = format!("2026-09-{:02}T10:00:{second:02}Z", self.number);
            let (kind, payload, metadata) = (&line["type"], &line["payload"], &line["metadata"]);
            format!(
                r#"{{"timestamp":"{time}","type":{kind},"payload":{payload},"metadata":{metadata}}}"#
            ) + "\n"
        };
        self.lines.iter().enumerate().map(line).collect()
    }
}

pub fn imported(rollouts: &[&Rollout]) -> World {
    let world = World::new();
    for rollout in rollouts {
        world.write(rollout.path(), rollout.text());
    }
    world.hoarder(&["config", "sources", "enable", "codex"]).exits(0);
    world.json(&["import"]);
    world
}

fn entries(world: &World, rollout: &Rollout) -> Vec<Value> {
    let shown = world.json(&["show", &rollout.id()]);
    assert_eq!(shown["problems"], json!([]));
    shown["entries"].as_array().unwrap().clone()
}

/// The one hit for `word`, whose snippet has it.
#[track_caller]
fn only_hit(world: &World, word: &str) -> Value {
    let hits = world.json(&["search", word]);
    assert_eq!(hits.as_array().unwrap().len(), 1, "{word}: {hits}");
    assert!(hits[0]["snippet"].as_str().unwrap().contains(word), "{word}: {hits}");
    hits[0].clone()
}
