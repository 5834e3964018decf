//! The files that Claude Code keeps beside a transcript.

use std::{
    fs,
    time::{Duration, SystemTime},
};

use serde_json::json;

use crate::{
    layouts::{PARENT, files, wipe},
    world::World,
};

const PROJECT: &str = "home/.claude/projects/-work-app";

/// Writes a transcript that is years old, with a result that was saved to each of `paths`.
fn transcript(world: &World, paths: &[String]) {
    let line = |(number, path)| {
        let notice =
            format!("<persisted-output>\nOutput too large. Full output saved to: {path}\n");
        let result = json!({ "type": "tool_result", "tool_use_id": "t", "content": notice });
        let line = json!({
            "type": "user", "uuid": format!("u{number}"), "sessionId": PARENT, "cwd": "/work/app",
            "message": { "role": "user", "content": [result] },
        });
        format!("{line}\n")
    };
    let text: String = paths.iter().enumerate().map(line).collect();
    world.write_on("2020-01-01", &format!("{PROJECT}/{PARENT}.jsonl"), &text);
    world.hoarder(&["config", "sources", "enable", "claude"]).exits(0);
}

fn imported() -> World {
    let world = World::new();
    transcript(&world, &[format!("/Users/else/.claude/projects/-x/{PARENT}/tool-results/a.txt")]);
    world.write(format!("{PROJECT}/{PARENT}/tool-results/a.txt"), "start\nthe heron's part\n");
    world.write(format!("{PROJECT}/{PARENT}/tool-results/pdf-1/page-1.jpg"), [0xff, 0xd8]);
    let subagent = json!({
        "isSidechain": true, "agentId": "a1", "sessionId": PARENT, "cwd": "/work/app",
        "type": "user", "uuid": "s", "message": { "content": "Look around" },
    });
    world.write(format!("{PROJECT}/{PARENT}/subagents/agent-a1.jsonl"), format!("{subagent}\n"));
    world.write(format!("{PROJECT}/{PARENT}/subagents/agent-a1.meta.json"), r#"{"a":"egret"}"#);
    world.json(&["import"]);
    world
}

#[test]
fn they_are_searched_and_return_too_young_for_claude_code_to_delete() {
    let world = imported();
    let before = files(&world);
    wipe(&world);
    assert_eq!(world.json(&["search", "heron"])[0]["entryId"], "u0");
    assert_eq!(world.json(&["grep", "egret"])[0]["sessionId"], "agent-a1");
    world.json(&["restore", "--all"]);
    assert_eq!(files(&world), before);
    for (name, _) in before {
        let written = fs::metadata(world.path(&name)).unwrap().modified().unwrap();
        assert!(written > SystemTime::now() - Duration::from_hours(24), "{name}");
    }
    assert_eq!(world.json(&["import"])["archived"], 0);
}

#[test]
fn a_file_that_is_still_there_is_made_young_too() {
    let world = imported();
    assert_eq!(world.json(&["restore", PARENT])["placement"], "present");
    let written = fs::metadata(world.path(format!("{PROJECT}/{PARENT}.jsonl"))).unwrap().modified();
    assert!(written.unwrap() > SystemTime::now() - Duration::from_hours(24));
}

#[test]
fn resuming_brings_back_those_that_are_gone() {
    let world = imported();
    let before = files(&world);
    world.remove(format!("{PROJECT}/{PARENT}/tool-results/a.txt"));
    world.json(&["resume", PARENT, "--print", "--cwd", "."]);
    assert_eq!(files(&world), before);
}

#[test]
fn a_purge_erases_them_and_names_their_files() {
    let world = imported();
    world.json(&["restore", PARENT, "--to", "out"]);
    for (id, count) in [(PARENT, 4), ("agent-a1", 1)] {
        let left = &world.json(&["purge", id, "--yes"])["remains"]["sidecars"];
        assert_eq!(left.as_array().unwrap().len(), count, "{left}");
    }
    world.hoarder(&["grep", "heron"]).exits(1);
}

#[cfg(unix)]
#[test]
fn no_text_and_no_link_leads_to_another_file() {
    use std::os::unix::fs::symlink;

    let world = World::new();
    let other = "dddddddd-1111-4111-8111-111111111111";
    let secret = world.write(format!("private/{PARENT}/tool-results/key.txt"), "ibis");
    let results = world.path(format!("{PROJECT}/{PARENT}/tool-results"));
    fs::create_dir_all(&results).unwrap();
    symlink(&secret, results.join("link.txt")).unwrap();
    symlink(secret.parent().unwrap(), results.join("folder")).unwrap();
    symlink(world.path(format!("private/{PARENT}")), world.path(PROJECT).join(other)).unwrap();
    let paths = [
        secret.clone(),
        results.join("link.txt"),
        results.join("folder/key.txt"),
        results.join(format!("../../../../../../private/{PARENT}/tool-results/key.txt")),
        world.path(format!("{PROJECT}/{other}/tool-results/key.txt")),
    ];
    transcript(&world, &paths.map(|path| path.display().to_string()));
    world.json(&["import"]);
    world.hoarder(&["grep", "ibis"]).exits(1);
}
