//! `hoarder memory`.

use std::thread;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{
    fixtures::{file, session},
    world::World,
};

fn said_on(day: &str, text: &str) -> String {
    let (timestamp, message) =
        (format!("{day}T10:00:00.000Z"), json!({ "role": "user", "content": text }));
    format!(
        "{}\n",
        json!({ "type": "message", "id": "e1", "timestamp": timestamp, "message": message })
    )
}

/// A rule in the session `one`, which `two` reverses.
fn reversed() -> World {
    let world = World::new();
    for (id, day, start) in [("one", "2026-03-01", "Always"), ("two", "2026-04-01", "Never")] {
        let rule = said_on(day, &format!("{start} use pnpm for installing packages."));
        world.write(file(id), session(id, &[]) + &rule);
    }
    world.json(&["import"]);
    world
}

#[test]
fn memories_are_learned_recalled_counted_and_forgotten() {
    let world = reversed();
    let memory = |args: &[&str]| world.hoarder(&[&["memory"], args].concat());
    assert_snapshot!(memory(&["recall", "pnpm"]), @r"
    [stderr]
    note: there are no memories yet; run `hoarder memory learn --all`
    [exit status: 1]
    ");
    assert_snapshot!(memory(&["learn", "--all"]), @r"
    Learned 2 memories from 2 sessions (2 new)
    [exit status: 0]
    ");
    assert_snapshot!(memory(&["recall", "pnpm"]), @r"
    f0c0e76dd2f5  preference  user  2026-04-01 10:00  widget
      Never use pnpm for installing packages.
      session two, entry e1

    94f2a75608ba  preference  user  2026-03-01 10:00  widget
      No longer current: f0c0e76dd2f5 reverses it
      Always use pnpm for installing packages.
      session one, entry e1
    [exit status: 0]
    ");
    let found = world.json(&["memory", "recall", "pnpm", "--type", "preference"]);
    assert_snapshot!(format!("{:#}", found[1]), @r#"
    {
      "hash": "94f2a75608ba2f7784a0bbfab9e8629eb3f1723865232bf534483a993eb588f8",
      "type": "preference",
      "text": "Always use pnpm for installing packages.",
      "speaker": "user",
      "note": false,
      "fallback": false,
      "provider": "pi",
      "sessionId": "one",
      "entryId": "e1",
      "timestamp": "2026-03-01T10:00:00.000Z",
      "project": "widget",
      "current": false,
      "reversedBy": "f0c0e76dd2f5ac4cf8ff90f3380c94fdf51fc424f0788a2725865830ca82b082",
      "repeats": []
    }
    "#);
    assert_snapshot!(memory(&["forget", &found[1]["hash"].as_str().unwrap()[..8]]), @r"
    Forgot 1 memory
    [exit status: 0]
    ");
    assert_snapshot!(memory(&["status"]), @r"
    Memories      1 (1 preference)
    Notes         0
    Forgotten     1
    Learned       2 of 2 sessions
    Health        good
    [exit status: 0]
    ");
    assert_eq!(world.json(&["memory", "forget", "pi:two"])["hashes"], json!([found[0]["hash"]]));
    assert_eq!(world.json(&["memory", "learn", "two"])["memories"], 0);
    assert_eq!(memory(&["recall", "pnpm", "--json"]).exits(1).json(), json!([]));
}

#[test]
fn recall_keeps_to_the_current_project_if_there_is_one() {
    let world = reversed();
    world.json(&["memory", "learn", "--all"]);
    let count = |more: &[&str]| {
        let found = world.json(&[&["memory", "recall", "pnpm"], more].concat());
        found.as_array().unwrap().len()
    };
    assert_eq!(count(&[]), 2);
    let note = world.json(&["memory", "remember", "The", "pnpm", "store", "is", "shared"]);
    assert_eq!(
        [&note["speaker"], &note["note"], &note["sessionId"]],
        [&json!("user"), &json!(true), &Value::Null]
    );
    assert_eq!(
        [&[][..], &["--project", "/projects/widget"], &["--all-projects"]].map(count),
        [1, 2, 3]
    );
}

#[test]
fn recall_says_when_it_has_only_notes_and_when_the_page_is_past_the_last() {
    let world = reversed();
    world.json(&["memory", "remember", "The store is shared"]);
    let recall = |query, page| {
        world.hoarder(&["memory", "recall", query, "--all-projects", "--page", page]).to_string()
    };
    for query in ["pnpm", "store"] {
        assert!(recall(query, "1").contains("memory learn --all"), "{query}");
    }
    world.json(&["memory", "learn", "--all"]);
    assert!(!recall("yarn", "1").contains("memory learn --all"));
    assert!(recall("pnpm", "2").contains("there is no page 2"));
}

#[test]
fn nothing_found_exits_with_1_and_a_mistake_with_2() {
    let world = World::new();
    let exits =
        |code, args: &[&str]| drop(world.hoarder(&[&["memory"], args].concat()).exits(code));
    exits(0, &["status"]);
    for args in
        [&["learn", "nope"][..], &["learn", "--all"], &["forget", "abcd"], &["forget", "pi:x"]]
    {
        exits(1, args);
    }
    for args in
        [&["learn"][..], &["recall", "x", "--type", "rumour"], &["remember", " "], &["forget", "x"]]
    {
        exits(2, args);
    }
    exits(2, &["remember", "--project", "mistyped", "The store is shared"]);
    assert!(!world.path("agent/session-hoarder").exists());
}

#[test]
fn eight_processes_learn_remember_and_forget_at_once() {
    let world = World::new();
    let animals = ["otter", "eagle", "mole", "bee", "wolf", "lynx", "heron", "newt"];
    for animal in animals {
        let rule = said_on("2026-03-01", "Always use pnpm for installing packages.");
        world.write(file(animal), session(animal, &[]) + &rule);
    }
    world.json(&["import"]);
    thread::scope(|scope| {
        for animal in animals {
            let world = &world;
            scope.spawn(move || {
                assert_eq!(world.json(&["memory", "learn", "--all"])["sessions"], 8);
                world.json(&["memory", "remember", animal]);
                let passing = world.json(&["memory", "remember", &format!("x{animal}")]);
                world.json(&["memory", "forget", passing["hash"].as_str().unwrap()]);
                let found = world.json(&["memory", "recall", "pnpm", "--all-projects"]);
                assert_eq!(found[0]["repeats"].as_array().unwrap().len(), 7);
            });
        }
    });
    let status = world.json(&["memory", "status"]);
    assert_eq!(["memories", "notes", "forgotten"].map(|key| status[key].clone()), [9, 8, 8]);
}

#[test]
fn a_sentence_that_is_no_memory_is_marked_as_a_quote() {
    let world = World::new();
    world.write(file("one"), session("one", &[]) + &said_on("2026-03-01", "The backend is slow."));
    world.json(&["import"]);
    world.json(&["memory", "learn", "--all"]);
    let text = world.hoarder(&["memory", "recall", "backend"]).exits(0).to_string();
    assert!(text.contains("  quote  user  ") && text.contains("not a rule"), "{text}");
    let found = world.json(&["memory", "recall", "backend"]);
    assert_eq!(
        [&found[0]["text"], &found[0]["fallback"]],
        [&json!("The backend is slow."), &json!(true)]
    );
    let text = world.hoarder(&["memory", "recall", "zebra"]).exits(1).to_string();
    assert!(text.contains("no memory matches"), "{text}");
}
