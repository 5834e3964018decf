//! Reading an archive whose disk is full or read-only. Each command gets a real one, a tmpfs in a
//! mount namespace of its own.
#![cfg(target_os = "linux")]

use std::{
    env, fs,
    io::{self, Write},
};

use serde_json::json;

use crate::{
    fixtures::{file, session},
    world::{HOARDER, Ran, World},
};

const ARCHIVE: &str = "agent/session-hoarder";
const FULL: &str = "cat /dev/zero >$disk/filler 2>/dev/null";
const READ_ONLY: &str = "mount -o remount,bind,ro $disk";

/// Runs `hoarder` on a copy of the archive, in its place, after `spoil`.
fn on_disk(world: &World, spoil: &str, args: &[&str]) -> Ran {
    let script = format!(
        r#"disk={ARCHIVE}; cp -a $disk copy && mount -t tmpfs -o size=4m disk $disk &&
        cp -a copy/. $disk && rm -r copy || exit 9; {spoil}; exec "$@""#
    );
    let unshare = ["--map-root-user", "--mount", "sh", "-c", &script, "sh", HOARDER];
    world.run(&mut world.command("unshare", &[&unshare, args].concat()))
}

fn archived() -> Option<World> {
    let world = World::new();
    let said = |id: &str, parent: Option<&str>, text: &str| {
        let message = json!({ "role": "user", "content": text });
        format!(
            "{}\n",
            json!({ "type": "message", "id": id, "parentId": parent, "message": message })
        )
    };
    let rule = said("e1", None, "Always use pnpm for installing packages.");
    world.write(file("one"), session("one", &[]) + &rule + &said("e2", Some("e1"), "Go on."));
    world.json(&["import"]);
    world.json(&["memory", "learn", "--all"]);
    if on_disk(&world, "true", &["--version"]).output.status.success() {
        return Some(world);
    }
    assert!(env::var("CI").as_deref() != Ok("true"), "CI must allow a mount namespace");
    // Not `eprintln`, which the test harness hides.
    let notice = "No tmpfs may be mounted, so full and read-only disks are not tested.\n";
    io::stderr().write_all(notice.as_bytes()).unwrap();
    None
}

fn assert_reads_as_usual(world: &World, commands: &[&[&str]], expected: &[String]) {
    for spoil in [FULL, READ_ONLY] {
        for (command, expected) in commands.iter().zip(expected) {
            assert_eq!(&on_disk(world, spoil, command).to_string(), expected, "{spoil}");
        }
    }
}

#[test]
fn every_reading_command_answers_as_usual_with_or_without_an_index() {
    let Some(world) = archived() else { return };
    let commands: [&[&str]; 7] = [
        &["search", "pnpm"],
        &["stats", "--by", "project"],
        &["compact", "one", "--keep", "1"],
        &["memory", "recall", "pnpm", "--all-projects"],
        &["grep", "pnpm"],
        &["show", "one"],
        &["verify"],
    ];
    let expected = commands.map(|command| world.hoarder(command).exits(0).to_string());
    assert_reads_as_usual(&world, &commands, &expected);

    for lost in [Some("not a database"), None] {
        let index = world.path(ARCHIVE).join("index.db");
        lost.map_or_else(|| fs::remove_file(&index), |text| fs::write(&index, text)).unwrap();
        // `stats` gives the size of the index.
        let without_stats = |at: &usize| *at != 1;
        let (commands, expected): (Vec<_>, Vec<_>) =
            (0..7).filter(without_stats).map(|at| (commands[at], expected[at].clone())).unzip();
        assert_reads_as_usual(&world, &commands, &expected);
    }
}

#[test]
fn commits_that_a_crash_left_in_the_wal_are_read() {
    let Some(world) = archived() else { return };
    let edit = "UPDATE session SET title = 'From the WAL'";
    let index = format!("{ARCHIVE}/index.db");
    let keep_wal = [&index, ".dbconfig no_ckpt_on_close on", edit];
    world.run(&mut world.command("sqlite3", &keep_wal)).exits(0);
    fs::remove_file(world.path(format!("{index}-shm"))).unwrap();
    for spoil in [FULL, READ_ONLY] {
        let found = on_disk(&world, spoil, &["search", "pnpm", "--json"]).exits(0).json();
        assert_eq!(found[0]["title"], "From the WAL", "{spoil}");
    }
}

#[test]
fn status_says_why_nothing_can_be_archived() {
    let Some(world) = archived() else { return };
    world.write(file("two"), session("two", &[]));
    for (spoil, cause) in [(FULL, "No space left"), (READ_ONLY, "Read-only file system")] {
        let status = on_disk(&world, spoil, &["status"]).exits(1).to_string();
        assert!(status.contains(cause), "{status}");
    }
}
