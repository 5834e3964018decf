#![cfg(unix)]

use std::{
    fs::{self, File},
    io::Write,
    os::unix::fs::PermissionsExt,
    process::{Child, Stdio},
    thread,
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::world::{HOARDER, World};

/// A running `hoarder watch`, whose stderr is the file `log`.
struct Watcher<'a>(&'a World, Child);

impl<'a> Watcher<'a> {
    fn start(world: &'a World, debounce_ms: u64) -> Self {
        world.write("agent/session-hoarder.json", json!({ "debounceMs": debounce_ms }).to_string());
        let mut command = world.command(HOARDER, &["watch"]);
        command.stderr(File::create(world.path("log")).unwrap()).stdout(Stdio::null());
        let watcher = Self(world, command.spawn().unwrap());
        watcher.until(|| ["Watching", "Waiting"].iter().any(|it| world.read("log").contains(it)));
        watcher
    }

    #[track_caller]
    fn until(&self, holds: impl Fn() -> bool) {
        let came = (0..1200).any(|_| {
            thread::sleep(Duration::from_millis(50));
            holds()
        });
        assert!(came, "{}", self.0.read("log"));
    }

    #[track_caller]
    fn until_found(&self, word: &str) {
        self.until(|| self.0.hoarder(&["search", word]).output.status.success());
    }

    fn stop(mut self, signal: Signal) -> Option<i32> {
        kill_process(Pid::from_child(&self.1), signal).unwrap();
        self.1.wait().unwrap().code()
    }
}

impl Drop for Watcher<'_> {
    fn drop(&mut self) {
        drop((self.1.kill(), self.1.wait()));
    }
}

/// Adds a prompt to the Pi session `id`, which is begun in a folder of its own if need be.
fn say(world: &World, id: &str, text: &str) {
    let name = format!("agent/sessions/--{id}--/{id}.jsonl");
    if !world.path(&name).exists() {
        world.write(&name, format!("{}\n", json!({ "type": "session", "id": id, "cwd": "/gone" })));
    }
    let prompt = json!({ "type": "message", "message": { "role": "user", "content": text } });
    writeln!(File::options().append(true).open(world.path(name)).unwrap(), "{prompt}").unwrap();
}

#[test]
fn a_codex_thread_that_is_only_renamed_gets_a_revision() {
    let world = crate::codex::imported(&[&crate::codex::Rollout::new(1).turn(2, "Plan beds")]);
    let watcher = Watcher::start(&world, 0);
    for (name, revision) in [("Beds", 2), ("Paths", 3)] {
        crate::codex::titles::rename(&world, 1, name);
        watcher.until(|| world.json(&["sessions"])[0]["revision"] == revision);
    }
}

#[test]
fn old_sessions_new_folders_and_appended_lines_become_searchable() {
    let world = World::new();
    say(&world, "old", "aardvark");
    let watcher = Watcher::start(&world, 0);
    world.hoarder(&["search", "aardvark"]).exits(0);
    say(&world, "new", "buffalo");
    watcher.until_found("buffalo");
    say(&world, "new", "camel");
    watcher.until_found("camel");

    fs::remove_dir_all(world.path("agent/sessions")).unwrap();
    say(&world, "later", "dingo");
    watcher.until_found("dingo");
    assert_eq!(watcher.stop(Signal::INT), Some(0));
    assert_eq!(world.json(&["sessions"]).as_array().unwrap().len(), 3);
    world.hoarder(&["verify"]).exits(0);
}

#[test]
fn a_signal_saves_what_waits_and_frees_the_archive_for_another_watcher() {
    let world = World::new();
    say(&world, "a", "aardvark");
    let watcher = Watcher::start(&world, 600_000);
    insta::assert_snapshot!(world.hoarder(&["watch"]), @r"
    [stderr]
    error: this archive already has a watcher
    hint: Only one watcher is needed. To start another, first stop the `hoarder watch` that is running
    [exit status: 2]
    ");
    say(&world, "a", "buffalo");
    assert_eq!(watcher.stop(Signal::TERM), Some(0));
    assert_eq!(world.json(&["log", "a"]).as_array().unwrap().len(), 2);

    assert_eq!(Watcher::start(&world, 0).stop(Signal::KILL), None);
    assert_eq!(Watcher::start(&world, 0).stop(Signal::INT), Some(0));
}

#[test]
fn broken_settings_are_told_once_and_outlived() {
    let world = World::new();
    let watcher = Watcher::start(&world, 0);
    world.write("agent/session-hoarder.json", r#"{ "enabled": false }"#);
    watcher.until(|| world.read("log").contains("archiving is off"));
    say(&world, "a", "aardvark");
    world.write("agent/session-hoarder.json", "{ broken");
    watcher.until(|| world.read("log").matches("warning").count() >= 2);
    world.write("agent/session-hoarder.json", r#"{ "debounceMs": 0 }"#);
    watcher.until_found("aardvark");
    assert_eq!(world.read("log").matches("archiving is off").count(), 1, "{}", world.read("log"));
}

#[test]
fn a_source_that_is_enabled_later_is_followed_from_then_on() {
    let world = World::new();
    let prompt = json!({
        "type": "user", "uuid": "u1", "parentUuid": null, "sessionId": "c1", "cwd": "/gone",
        "message": { "role": "user", "content": "emu" },
    });
    let watcher = Watcher::start(&world, 0);
    world.hoarder(&["config", "set", "sources", "pi"]).exits(0);
    world.write("home/.claude/projects/-gone/c1.jsonl", format!("{prompt}\n"));
    say(&world, "first", "aardvark");
    watcher.until_found("aardvark");
    world.hoarder(&["search", "emu"]).exits(1);
    world.hoarder(&["config", "sources", "enable", "claude"]).exits(0);
    watcher.until_found("emu");
}

#[test]
fn the_watcher_logs_its_work_and_its_failures_without_any_text() {
    let world = World::new();
    say(&world, "a", "aardvark");
    let watcher = Watcher::start(&world, 0);
    let log = world.path("agent/session-hoarder/logs/hoarder.log");
    let logged = |words: &str| fs::read_to_string(&log).is_ok_and(|text| text.contains(words));

    world.write("project/.pi/session-hoarder.json", r#"{"enabled": "buffalo"}"#);
    let header = json!({ "type": "session", "id": "b", "cwd": world.path("project") });
    world.write("agent/sessions/--b--/b.jsonl", format!("{header}\n"));
    watcher.until(|| logged("WARN") && logged("--b--/b.jsonl"));
    assert_eq!(watcher.stop(Signal::TERM), Some(0));

    assert!(logged("the watcher started") && logged("imported") && logged("the watcher stopped"));
    assert_eq!(world.hoarder(&["status", "--json"]).json()["log"], json!(log));
    assert!(
        world
            .hoarder(&["status"])
            .to_string()
            .contains("Log        $WORLD/agent/session-hoarder/logs/hoarder.log")
    );
    assert!(!logged("aardvark") && !logged("buffalo"));
    assert_eq!(fs::metadata(&log).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn it_embeds_new_turns_while_semantic_search_is_on() {
    let world = World::new();
    let watcher = Watcher::start(&world, 200);
    world.enable_toy_model();
    say(&world, "one", "The signin page rejects every user");
    world.until_embedded(1);
    assert_eq!(watcher.stop(Signal::TERM), Some(0));
}
