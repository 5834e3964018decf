//! Behaviour in a pipe, and the control codes that could reach a terminal.

use std::{io, path::Path};

use crate::{
    fixtures::session_in,
    world::{HOARDER, Ran, World},
};

/// Clears the screen, in 7-bit and in 8-bit form, and then reverses the text.
pub const CODES: &str = "\u{1b}[2J\u{9b}2J\u{202e}";

fn into_closed_pipe(world: &World, args: &[&str]) -> Ran {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    world.run(world.command(HOARDER, args).stdout(writer))
}

#[track_caller]
pub fn assert_spelled_out(text: &str) {
    assert!(!text.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{text:?}");
    assert!(text.contains(r"\u001b[2J\u009b2J\u202e"), "{text:?}");
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    let world = World::new();
    world.archive("one", &["hello"]);
    for args in [&["cat", "one"][..], &["sessions"], &["status", "--json"], &["completions", "zsh"]]
    {
        assert_eq!(into_closed_pipe(&world, args).exits(0).output.stderr, b"", "{args:?}");
    }
}

#[test]
fn a_closed_pipe_does_not_hide_damage_or_a_failure() {
    let world = World::new();
    world.archive("one", &[]);
    world.remove(world.object("one", 0));
    into_closed_pipe(&world, &["verify"]).exits(1);
    into_closed_pipe(&world, &["import", "absent.jsonl"]).exits(2);
}

#[test]
fn control_codes_in_ids_projects_and_file_names_are_spelled_out() {
    let world = World::new();
    let id = format!("one{CODES}");
    let text = session_in(&Path::new("/projects").join(CODES), &id, &[]);
    world.write(format!("agent/sessions/--a--/{CODES}.jsonl"), text);
    world.write(format!("agent/sessions/--a--/{CODES}.txt"), "");
    for args in [
        &["import", "--explain-skips"][..],
        &["sessions"],
        &["sessions", "--json"],
        &["restore", "one"],
        &["cat", "one", "--revision", "9"],
    ] {
        assert_spelled_out(&world.hoarder(args).to_string());
    }
    assert_eq!(world.json(&["sessions"])[0]["id"], id);
}
