//! The real binary under a memory cap: at the limits in `docs/limits.md`, and on odd shapes.
//!
//! Only Linux counts mapped memory against the cap.
#![cfg(target_os = "linux")]

mod long;
mod memory;
mod shapes;
mod stated;
#[allow(dead_code, reason = "each test binary uses a part of it")]
#[path = "../world/mod.rs"]
mod world;

use std::fs;

use serde_json::{Value, json};
use world::{HOARDER, Ran, World};

const SESSION: &str = "agent/sessions/--w--/s.jsonl";
const TIME: &str = "2026-03-01T09:00:00.000Z";

impl World {
    /// Runs `hoarder` in 400 MB. The cap on processor time only ends what would take hours.
    fn capped(&self, args: &[&str]) -> Ran {
        self.capped_at(400, args)
    }

    fn capped_at(&self, megabytes: u32, args: &[&str]) -> Ran {
        let script = format!(r#"ulimit -d {megabytes}000 && ulimit -t 120 && exec "$0" "$@""#);
        self.run(&mut self.command("sh", &[&["-c", &script, HOARDER], args].concat()))
    }

    /// All that a capped command prints, which must exit with `code`.
    #[track_caller]
    fn says(&self, code: i32, args: &[&str]) -> String {
        self.capped(args).exits(code).to_string()
    }

    /// Imports `text` as the session `s`, checks that nothing of it is lost, and gives the report.
    #[track_caller]
    fn import(&self, text: &str) -> String {
        let file = self.write(SESSION, text);
        let report = self.says(0, &["import"]);
        fs::remove_file(file).unwrap();
        assert!(self.capped(&["cat", "s"]).exits(0).output.stdout == text.as_bytes());
        report
    }

    /// A world that has only the archive of `text`.
    #[track_caller]
    fn with(text: &str) -> Self {
        let world = Self::new();
        world.import(text);
        world
    }

    #[track_caller]
    fn summary(&self) -> String {
        self.says(0, &["compact", "s", "--keep", "0"])
    }
}

fn header() -> Value {
    json!({ "type": "session", "version": 3, "id": "s", "timestamp": TIME, "cwd": "/w" })
}

/// A session whose entries `e0`, `e1` and so on follow one another, unless they say otherwise.
fn session(entries: impl IntoIterator<Item = Value>) -> String {
    session_under(&header(), entries)
}

fn session_under(header: &Value, entries: impl IntoIterator<Item = Value>) -> String {
    let line = |(number, mut entry): (usize, Value)| {
        let fields = entry.as_object_mut().unwrap();
        fields.entry("id").or_insert(format!("e{number}").into());
        fields.entry("parentId").or_insert(number.checked_sub(1).map(|it| format!("e{it}")).into());
        format!("{entry}\n")
    };
    [format!("{header}\n")].into_iter().chain(entries.into_iter().enumerate().map(line)).collect()
}

fn with(mut object: Value, key: &str, value: impl Into<Value>) -> Value {
    object[key] = value.into();
    object
}

fn message(message: Value) -> Value {
    with(json!({ "type": "message" }), "message", message)
}

fn prompt(content: impl Into<Value>) -> Value {
    message(with(json!({ "role": "user" }), "content", content))
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in {text:.2000}");
}
