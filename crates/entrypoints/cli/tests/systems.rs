//! What systems do differently. These tests assume no separator, shell or other program.

#[allow(dead_code, reason = "each test binary uses its own part")]
mod world;

use std::{fs, path::PathBuf, process::Stdio};

use serde_json::{Value, json};
use world::{HOARDER, World};

/// Archives the session `one`, of a project in the folder `name`, and gives its file and its text.
fn archive(world: &World, name: &str) -> (PathBuf, String) {
    fs::create_dir_all(world.path(name)).unwrap();
    let (timestamp, cwd) = ("2026-03-01T09:00:00.000Z", world.path(name));
    let header =
        json!({ "type": "session", "version": 3, "id": "one", "timestamp": timestamp, "cwd": cwd });
    let prompt = json!({ "type": "message", "message": { "role": "user", "content": "narwhal" } });
    let text = format!("{header}\n{prompt}\n");
    let file = world.write("agent/sessions/--widget--/one.jsonl", &text);
    world.json(&["import"]);
    (file, text)
}

#[test]
fn a_session_is_found_and_comes_back_whole_or_by_its_missing_end() {
    let world = World::new();
    let (file, text) = archive(&world, "widget");
    assert!(world.hoarder(&["search", "narwhal"]).exits(0).to_string().contains("narwhal"));
    world.json(&["verify"]);

    fs::remove_file(&file).unwrap();
    world.json(&["restore", "one"]);
    assert_eq!(world.read(&file), text);

    world.write(&file, text.split_inclusive('\n').next().unwrap());
    world.json(&["restore", "one"]);
    assert_eq!(world.read(&file), text);
}

#[test]
fn a_path_of_over_260_characters_is_restored_to_and_imported() {
    let world = World::new();
    let (_, text) = archive(&world, "widget");
    let folder = vec!["folder".repeat(15); 4].join("/");
    world.json(&["restore", "one", "--to", &folder]);
    assert_eq!(world.read(format!("{folder}/one.jsonl")), text);
    assert_eq!(world.json(&["import", &folder])["unchanged"], 1);
}

#[test]
fn the_resume_command_is_for_this_systems_shell() {
    let world = World::new();
    let (file, _) = archive(&world, "my app");
    let (folder, file) = (world.path("my app"), file.display());
    let folder = folder.display();
    let expected = match cfg!(windows) {
        true => format!("cd -LiteralPath '{folder}'; if ($?) {{ pi --session '{file}' }}"),
        false => format!("cd '{folder}' && pi --session {file}"),
    };
    assert_eq!(world.json(&["resume", "one", "--print"])["command"], expected);
}

#[test]
fn changes_to_the_settings_at_the_same_time_are_all_kept() {
    let world = World::new();
    fs::remove_dir(world.path("agent")).unwrap();
    let keys = ["debounceMs", "shutdownTimeoutMs", "retrievalConfirmationBytes"];
    let start = |key| {
        world.command(HOARDER, &["config", "set", key, "7"]).stdout(Stdio::null()).spawn().unwrap()
    };
    for mut child in keys.map(start) {
        assert!(child.wait().unwrap().success());
    }
    let written: Value = serde_json::from_str(&world.read("agent/session-hoarder.json")).unwrap();
    assert_eq!(keys.map(|key| written[key].clone()), [7, 7, 7]);
}
