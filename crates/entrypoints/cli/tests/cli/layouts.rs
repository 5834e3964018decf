//! The ways in which Claude Code and Codex spread one session over files.

use std::{fs, path::Path};

use serde_json::Value;
use walkdir::WalkDir;

use crate::{read::column, world::World};

pub const PARENT: &str = "aaaaaaaa-1111-4111-8111-111111111111";
const SET_ASIDE: &str = "bbbbbbbb-1111-4111-8111-111111111111";
const MOVED: &str = "cccccccc-1111-4111-8111-111111111111";
const EDITED: &str = "019f0000-0000-7000-8000-00000000aaaa";
pub const FORK: &str = "019f0000-0000-7000-8000-00000000cccc";
pub const ARCHIVED: &str = "019f0000-0000-7000-8000-00000000eeee";

/// A home with the files in `layouts/`, not yet imported.
pub fn home() -> World {
    let world = World::new();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/layouts");
    for file in WalkDir::new(&root).into_iter().flatten().filter(|it| it.file_type().is_file()) {
        let name = file.path().strip_prefix(&root).unwrap().display();
        world.write(format!("home/.{name}"), fs::read(file.path()).unwrap());
    }
    world.hoarder(&["config", "sources", "enable", "claude", "codex"]).exits(0);
    world
}

pub fn imported() -> World {
    let world = home();
    world.json(&["import"]);
    world
}

/// The files of the agents, with their bytes.
pub fn files(world: &World) -> Vec<(String, Vec<u8>)> {
    let all = WalkDir::new(world.path("home")).sort_by_file_name().into_iter().flatten();
    let name = |path: &Path| path.strip_prefix(world.path("")).unwrap().display().to_string();
    let files = all.filter(|it| it.file_type().is_file());
    files.map(|it| (name(it.path()), fs::read(it.path()).unwrap())).collect()
}

/// Leaves the archive as a new machine has it after a pull.
pub fn wipe(world: &World) {
    for folder in ["home/.claude", "home/.codex", "agent/session-hoarder/cache"] {
        fs::remove_dir_all(world.path(folder)).ok();
    }
}

fn file_ending(world: &World, end: &str) -> (String, Vec<u8>) {
    files(world).into_iter().find(|(name, _)| name.ends_with(end)).unwrap()
}

fn texts(world: &World, id: &str) -> Value {
    let shown = world.json(&["show", id]);
    shown["entries"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["body"]["content"][0]["text"].clone())
        .collect()
}

#[test]
fn a_subagent_that_forked_and_the_files_that_were_set_aside_are_found() {
    let world = imported();
    for (word, id) in [("zebra", "agent-a1"), ("giraffe", SET_ASIDE), ("okapi", SET_ASIDE)] {
        assert_eq!(column(&world.json(&["search", word]), "sessionId")[0], id, "{word}");
    }
    let left = &world.json(&["purge", PARENT, "--dry-run"])["remains"]["forks"];
    assert_eq!(left[0]["id"], "agent-a1");
}

#[test]
fn a_file_that_was_set_aside_is_an_earlier_state_however_late_it_was_written() {
    let world = home();
    let own = file_ending(&world, &format!("{SET_ASIDE}.jsonl"));
    world.write_on("2020-01-01", &own.0, std::str::from_utf8(&own.1).unwrap());
    world.json(&["import"]);
    assert_eq!(texts(&world, SET_ASIDE), serde_json::json!(["current"]));
    wipe(&world);
    world.json(&["restore", SET_ASIDE]);
    assert_eq!(files(&world), [own]);
}

#[test]
fn a_session_that_was_relocated_returns_to_its_new_folder() {
    let world = imported();
    let own = file_ending(&world, &format!("-srv-demo/{MOVED}.jsonl"));
    assert_eq!(world.json(&["show", MOVED])["cwd"], "/srv/demo");
    assert_eq!(column(&world.json(&["sessions", "--project", "/srv/demo"]), "id")[0], MOVED);
    wipe(&world);
    world.json(&["restore", MOVED]);
    assert_eq!(files(&world), [own]);
}

#[test]
fn a_thread_is_read_with_the_turns_that_it_goes_on_from() {
    let world = imported();
    let kept = ["design the pelican schema", "pelican done"];
    for (id, own) in [(EDITED, ["fixed prompt walrus", "right"]), (FORK, ["fork prompt", "fork"])] {
        assert_eq!(texts(&world, id), serde_json::json!([kept, own].concat()));
    }
    let standings = |word| column(&world.json(&["search", word]), "standing");
    assert_eq!(standings("pelican"), serde_json::json!(["active", "active"]));
    assert_eq!(standings("typo"), serde_json::json!(["abandoned"]));
}

#[test]
fn a_fork_that_was_indexed_before_its_ancestor_gains_the_earlier_turns() {
    let world = home();
    let (fork, _) = file_ending(&world, "cccc.jsonl");
    world.json(&["import", &fork]);
    assert!(world.hoarder(&["show", FORK]).to_string().contains(EDITED));
    world.hoarder(&["search", "pelican"]).exits(1);
    assert_eq!(world.json(&["import"])["warnings"], serde_json::json!([]));
    assert_eq!(world.json(&["search", "schema", "--session", FORK]).as_array().unwrap().len(), 1);
}

#[test]
fn a_restore_writes_every_file_that_a_thread_needs_and_no_other() {
    for (id, end) in [(EDITED, "bbbb.jsonl"), (FORK, "cccc.jsonl")] {
        let world = imported();
        let needed = [file_ending(&world, "aaaa.jsonl"), file_ending(&world, end)];
        wipe(&world);
        assert_eq!(world.json(&["restore", id])["ancestors"].as_array().unwrap().len(), 1);
        assert_eq!(files(&world), needed);
    }
}

#[test]
fn all_files_return_but_those_that_were_set_aside() {
    let world = imported();
    let mut wanted = files(&world);
    wanted.retain(|(name, _)| !name.contains("-1790000000"));
    wipe(&world);
    for _ in 0..2 {
        world.json(&["restore", "--all"]);
        assert_eq!(files(&world), wanted);
    }
    assert_eq!(world.json(&["status"])["pending"], serde_json::json!([]));
    assert!(world.hoarder(&["import"]).to_string().starts_with("7 sessions already archived"));
}

#[test]
fn an_archived_thread_returns_to_where_it_was_last() {
    let world = imported();
    let (archived, bytes) = file_ending(&world, "eeee.jsonl");
    wipe(&world);
    let report = world.hoarder(&["restore", ARCHIVED]).to_string();
    assert!(report.contains(&format!("codex unarchive {ARCHIVED}")), "{report}");
    assert_eq!(files(&world), [(archived.clone(), bytes.clone())]);

    let live = archived.replace("archived_sessions", "sessions/2026/12/01");
    world.remove(archived);
    world.write(&live, &bytes);
    world.json(&["import"]);
    wipe(&world);
    assert!(!world.hoarder(&["restore", ARCHIVED]).to_string().contains("unarchive"));
    assert_eq!(files(&world), [(live, bytes)]);
}

#[test]
fn a_compressed_ancestor_is_archived_as_its_text_and_not_written_a_second_time() {
    let world = home();
    let (name, bytes) = file_ending(&world, "aaaa.jsonl");
    world.remove(&name);
    world.write(format!("{name}.zst"), zstd::encode_all(&*bytes, 3).unwrap());
    world.json(&["import"]);
    let before = files(&world);
    world.remove(file_ending(&world, "cccc.jsonl").0);
    world.json(&["restore", FORK]);
    assert_eq!(files(&world), before);
    wipe(&world);
    world.json(&["restore", FORK]);
    assert_eq!(files(&world)[0], (name, bytes));
}

#[test]
fn a_compressed_file_that_is_cut_short_is_an_error_and_stops_no_other() {
    let world = home();
    let (name, bytes) = file_ending(&world, "eeee.jsonl");
    world.remove(&name);
    world.write(format!("{name}.zst"), &zstd::encode_all(&*bytes, 3).unwrap()[..40]);
    assert!(world.hoarder(&["import"]).exits(2).to_string().contains("not a complete Zstandard"));
    assert_eq!(texts(&world, FORK)[3], "fork");
}

#[test]
fn a_purge_names_the_fork_that_needs_the_thread_and_the_fork_then_says_what_it_lacks() {
    let world = imported();
    let plan = world.json(&["purge", EDITED, "--dry-run"]);
    assert_eq!(column(&plan["remains"]["dependents"], "id"), serde_json::json!([FORK]));
    world.json(&["purge", EDITED, "--yes"]);
    assert!(world.hoarder(&["sessions"]).to_string().contains("fork prompt"));
    wipe(&world);
    world.hoarder(&["search", "pelican"]).exits(1);
    let report = world.hoarder(&["resume", FORK, "--print", "--cwd", "."]).exits(2).to_string();
    assert!(report.contains("earlier turns"), "{report}");
}

#[test]
fn a_purge_covers_the_files_that_were_set_aside() {
    let world = imported();
    let left = &world.json(&["purge", SET_ASIDE, "--yes"])["remains"]["files"];
    assert_eq!(left.as_array().unwrap().len(), 3);
    world.json(&["import"]);
    world.hoarder(&["grep", "okapi"]).exits(1);
}

#[test]
fn a_file_that_a_script_only_spelled_anew_has_the_same_entries() {
    let world = World::new();
    let line = |space: &str, letter: &str| {
        format!(
            r#"{{"type":"user","uuid":"u","sessionId":"{PARENT}","cwd":"/a","message":{{"content":[{{"type":{space}"text",{space}"text":{space}"caf{letter}"}}]}}}}"#
        ) + "\n"
    };
    for text in [line("", "é"), line(" ", "\\u00e9")] {
        let path = world.write(format!("home/.claude/projects/-a/{PARENT}.jsonl"), text);
        world.json(&["import", path.to_str().unwrap()]);
    }
    assert_eq!(world.json(&["export", PARENT, "--all"])["removedEntries"], 0);
}

#[test]
fn a_fork_goes_with_the_version_of_its_parent_that_it_left() {
    let world = imported();
    let (name, left) = file_ending(&world, "aaaa.jsonl");
    let other = String::from_utf8(left.clone()).unwrap().replace("pelican done", "another answer");
    world.write(format!("elsewhere/{}", name.rsplit('/').next().unwrap()), &other);
    world.json(&["import", "elsewhere"]);
    assert_eq!(texts(&world, FORK)[1], "pelican done");

    wipe(&world);
    world.write(&name, &other);
    let report = world.hoarder(&["restore", FORK]).exits(1).to_string();
    assert!(report.contains("continues a version of session"), "{report}");
    world.hoarder(&["resume", FORK, "--print", "--cwd", "."]).exits(2);
    world.remove(&name);
    world.json(&["resume", FORK, "--print", "--cwd", "."]);
    assert_eq!(world.read(name).as_bytes(), left);
}
