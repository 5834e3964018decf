//! `hoarder show --tail`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{grep::prompt, world::World};

/// The prompts `e1` to `e3`, and `e4`, which abandons `e3`.
fn branched() -> World {
    let world = World::new();
    let mut last = prompt("fourth");
    (last["id"], last["parentId"]) = (json!("e4"), json!("e2"));
    world.import_entries("one", &["first", "second", "third"].map(prompt), &format!("{last}\n"));
    world
}

fn ids_and_earlier(report: &Value) -> Value {
    let ids = report["entries"].as_array().unwrap().iter().map(|entry| entry["id"].clone());
    json!([ids.collect::<Vec<_>>(), report["earlierEntries"]])
}

#[test]
fn the_overview_is_followed_by_the_last_entries() {
    assert_snapshot!(branched().hoarder(&["show", "one", "--tail", "2"]), @r"
    first
    Session    one
    Project    widget
    Folder     /projects/widget
    Started    2026-03-01 09:00

    user  e2  2026-03-01 09:02
      second

    user  e4
      fourth
    [stderr]
    note: earlier entries left out: 1; a larger --tail shows more
    note: entries on other branches: 1; --all shows them
    [exit status: 0]
    ");
}

#[test]
fn it_counts_the_entries_that_the_other_flags_select() {
    let world = branched();
    for (flags, expected) in [
        (&[][..], json!([["e1", "e2", "e4"], 0])),
        (&["--tail", "99"], json!([["e1", "e2", "e4"], 0])),
        (&["--tail", "2"], json!([["e2", "e4"], 1])),
        (&["--tail", "2", "--all"], json!([["e3", "e4"], 2])),
        (&["--tail", "0"], json!([[], 3])),
    ] {
        let report = world.json(&[&["show", "one"], flags].concat());
        assert_eq!(ids_and_earlier(&report), expected, "{flags:?}");
    }
    world.hoarder(&["show", "one", "--tail", "some"]).exits(2);
}

#[test]
fn a_line_of_usage_that_the_text_does_not_show_is_not_counted() {
    let world = World::new();
    let id = "019f0000-0000-7000-8000-00000000aaaa";
    let said = |role, kind, text| json!({ "type": "message", "role": role, "content": [{ "type": kind, "text": text }] });
    let usage = json!({ "input_tokens": 10, "output_tokens": 2, "total_tokens": 12 });
    let info = json!({ "total_token_usage": usage, "last_token_usage": usage });
    let lines = [
        ("session_meta", json!({ "id": id, "cwd": "/projects/widget" })),
        ("response_item", said("user", "input_text", "The question")),
        ("response_item", said("assistant", "output_text", "The answer")),
        ("event_msg", json!({ "type": "token_count", "info": info })),
    ];
    let lines = lines.map(|(kind, payload)| {
        json!({ "timestamp": "2026-03-01T09:00:00.000Z", "type": kind, "payload": payload })
    });
    let file = format!("home/.codex/sessions/2026/03/01/rollout-2026-03-01T09-00-00-{id}.jsonl");
    world.write(file, lines.map(|line| format!("{line}\n")).concat());
    world.json(&["import"]);

    assert_eq!(world.json(&["show", id, "--tail", "1"])["entries"][0]["type"], "token_count");
    let shown = world.hoarder(&["show", id, "--tail", "1"]).to_string();
    assert!(shown.contains("\n  The answer\n") && shown.contains("left out: 1;"), "{shown}");
}
