//! What a summary promises, and what is learned from a session, through the library.
#![cfg(unix)]

#[path = "../archive/helpers.rs"]
#[allow(dead_code, reason = "each test binary uses its own part")]
mod helpers;
#[path = "../search/script.rs"]
#[allow(dead_code, reason = "each test binary uses its own part")]
mod script;
#[path = "../support/mod.rs"]
mod support;

mod cuts;
mod failures;
mod files;
mod learning;
mod planning;
mod present;
mod quoting;
mod rules;
mod summary;

use script::{call, result, result_with};
use serde_json::{Value, json};
use session_hoarder::{CompactOptions, Compaction, Cut};
use support::World;

/// A call to the shell, and its result.
fn bash(command: &str, output: &str, failed: bool) -> [Value; 2] {
    [
        call("bash", json!({ "command": command })),
        result_with("bash", output, json!({ "isError": failed })),
    ]
}

fn edit(path: &str) -> [Value; 2] {
    [call("edit", json!({ "path": path, "oldText": "a", "newText": "b" })), result("edit", "Done")]
}

async fn compact(entries: &[Value], cut: Cut, budget: Option<usize>) -> Option<Compaction> {
    let world = World::new();
    let file = world.script("a", entries);
    let options = CompactOptions { cut, budget, leaf: None };
    world.hoarder().compact(file.to_str().unwrap(), options).await.unwrap()
}

/// The summary of all of a session.
async fn summary(entries: &[Value]) -> String {
    compact(entries, Cut::KeepTurns(0), None).await.unwrap().summary
}

/// The lines under the heading that contains `heading`.
fn section<'a>(summary: &'a str, heading: &str) -> &'a str {
    let mut sections = summary.split("\n\n## ").filter_map(|section| section.split_once('\n'));
    sections.find(|(title, _)| title.contains(heading)).map_or("", |(_, lines)| lines)
}
