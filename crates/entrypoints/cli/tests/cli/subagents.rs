//! Subagents are folded under their parent, here as Pi's extensions write them.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{
    fixtures::{column, file},
    world::World,
};

const PARENT: &str = "2026-03-01T09-00-00-000Z_parent";

fn message(minute: u8, message: &Value) -> Value {
    json!({ "type": "message", "timestamp": format!("2026-03-01T09:{minute:02}:00Z"), "message": message })
}

fn prompt(minute: u8, text: &str) -> Value {
    message(minute, &json!({ "role": "user", "content": text }))
}

fn usage(dollars: f64) -> Value {
    json!({ "input": 100, "cost": { "total": dollars } })
}

fn reply(minute: u8, text: &str, dollars: f64) -> Value {
    message(
        minute,
        &json!({ "role": "assistant", "content": text, "model": "m", "usage": usage(dollars) }),
    )
}

fn write(
    world: &World,
    name: &str,
    (id, minute, parent): (&str, u8, Option<&str>),
    lines: &[Value],
) {
    let timestamp = format!("2026-03-01T09:{minute:02}:00Z");
    let header = json!({ "type": "session", "id": id, "timestamp": timestamp, "cwd": "/projects/widget", "parentSession": parent });
    world.write(
        file(name),
        [header].iter().chain(lines).map(|line| format!("{line}\n")).collect::<String>(),
    );
}

/// A parent, a subagent that only its path shows to be one, one that was forked, and a person's fork.
fn family() -> World {
    let (world, path) = (World::new(), format!("/elsewhere/{PARENT}.jsonl"));
    let start = [prompt(1, "Survey the orchard"), reply(2, "Delegating the orchard", 1.0)];
    let result = json!({ "role": "toolResult", "toolName": "subagent", "content": "done", "usage": usage(6.0) });
    write(&world, PARENT, ("parent", 0, None), &[&start[..], &[message(30, &result)]].concat());

    let task = prompt(11, "Task: Count the pears. Never climb.\n\n---\n**Output:** a list");
    let lines = [task, reply(12, "Six pears in the orchard", 2.0)];
    write(&world, &format!("{PARENT}/472fe4e5/run-0/session"), ("counter", 10, None), &lines);

    let name = json!({ "type": "session_info", "timestamp": "2026-03-01T09:20:00Z", "name": "subagent-worker-472fe4e5-1" });
    let own = [
        name,
        prompt(21, "Task: You are a delegated subagent.\n\nTask:\nCheck the fence"),
        reply(22, "A sawfly", 4.0),
    ];
    write(&world, "checker", ("checker", 20, Some(&path)), &[&start[..], &own].concat());
    write(
        &world,
        "fork",
        ("fork", 40, Some(&path)),
        &[&start[..], &[prompt(41, "Task: go on")]].concat(),
    );
    world.json(&["import"]);
    world
}

#[test]
fn the_list_sums_them_up_and_the_json_has_them_all() {
    let world = family();
    assert_snapshot!(world.hoarder(&["sessions"]), @r"
    SESSION  WRITTEN           MSGS  ~COST  PROJECT  TITLE
    fork     2026-03-01 09:41     1      -  widget   Survey the orchard
    parent   2026-03-01 09:30     2  $1.00  widget   Survey the orchard
                                  2  $6.00           └ 2 subagents, $7.00 with the session
    [exit status: 0]
    ");
    assert!(world.hoarder(&["sessions", "--subagents"]).to_string().contains("├ Check the fence"));
    assert!(
        world.hoarder(&["show", "parent"]).to_string().contains("counter  $2.00  Count the pears")
    );
    let sessions = world.json(&["sessions"]);
    assert_eq!(column(&sessions, "id"), json!(["fork", "parent", "checker", "counter"]));
    assert_eq!(column(&sessions, "parentId"), json!(["parent", null, "parent", "parent"]));
    assert_eq!(column(&sessions, "subagent"), json!([false, false, true, true]));
    assert_eq!(column(&sessions, "costWithSubagents"), json!([null, 7.0, 4.0, 2.0]));
    assert_eq!(world.json(&["stats"])["totalCost"], 7.0);
}

#[test]
fn a_task_is_the_parents_and_not_the_persons() {
    let world = family();
    let hits = world.json(&["search", "climb"]);
    assert_eq!([&hits[0]["role"], &hits[0]["title"]], ["custom", "Count the pears. Never climb."]);
    assert!(hits[0]["snippet"].as_str().unwrap().contains("Never climb"), "{hits}");
    assert_eq!(
        column(&world.json(&["search", "task", "--role", "user"]), "sessionId"),
        json!(["fork"])
    );
    assert_eq!(world.json(&["memory", "learn", "--all"])["memories"], 0);
}

#[test]
fn search_gives_a_family_once_and_under_the_parent() {
    let world = family();
    assert_eq!(world.json(&["search", "orchard", "--sessions"]).as_array().unwrap().len(), 1);
    let hit = &world.json(&["search", "sawfly", "--sessions"])[0];
    assert_eq!(
        [&hit["sessionId"], &hit["parentId"], &hit["under"]["sessionId"]],
        ["checker", "parent", "parent"]
    );
    let shown = world.hoarder(&["search", "sawfly"]).to_string();
    assert!(
        shown.starts_with(
            "parent  widget  Survey the orchard\n└ subagent checker  Check the fence\n"
        ),
        "{shown}"
    );
}

#[test]
fn subagents_stand_alone_once_their_parent_is_purged() {
    let world = family();
    world.hoarder(&["purge", "parent", "--yes"]).exits(0);
    assert_eq!(world.json(&["search", "sawfly"])[0]["under"], Value::Null);
    assert!(world.hoarder(&["sessions"]).to_string().contains("\nchecker "));
}

#[test]
fn a_sessions_id_finds_it() {
    const ID: &str = "019f0000-aaaa-7000-8000-0123456789ab";
    let world = World::new();
    assert!(
        world.hoarder(&["search", ID]).exits(1).to_string().contains("run `hoarder import` first")
    );
    world.add("other", &[&format!("see {ID}")]);
    world.archive(ID, &["Prune the hedge"]);
    for query in [ID, &ID[..8], &ID[28..], &format!("pi:{ID}")] {
        let hit = &world.json(&["search", query])[0];
        assert_eq!([&hit["sessionId"], &hit["snippet"]], [ID, "Prune the hedge"], "{query}");
    }
}
