//! Behaviour in a pipe and on a terminal.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Write},
    path::Path,
};

use serde_json::json;

use crate::{
    fixtures::{SETTINGS, file, session, session_in},
    world::{HOARDER, Ran, World},
};

/// Clears the screen, in 7-bit and in 8-bit form, and then reverses the text.
const CODES: &str = "\u{1b}[2J\u{9b}2J\u{202e}";

fn into_closed_pipe(world: &World, args: &[&str]) -> Ran {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    world.run(world.command(HOARDER, args).stdout(writer))
}

#[track_caller]
fn assert_spelled_out(text: &str) {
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

/// A new terminal: the user's side of it, and the program's.
#[cfg(unix)]
pub fn terminal() -> (File, File) {
    use rustix::{
        fs::{Mode, OFlags, open},
        pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt},
    };

    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let terminal = open(ptsname(&screen, []).unwrap(), flags, Mode::empty()).unwrap();
    (screen.into(), terminal.into())
}

#[cfg(unix)]
#[test]
fn cat_spells_out_control_codes_on_a_terminal() {
    let world = World::new();
    world.write(file("one"), format!("{}{CODES}\n", session("one", &[])));
    world.json(&["import"]);

    let (screen, terminal) = terminal();
    world.run(world.command(HOARDER, &["cat", "one"]).stdout(terminal)).exits(0);
    assert_spelled_out(&BufReader::new(screen).lines().nth(1).unwrap().unwrap());
}

#[cfg(unix)]
#[test]
fn a_declined_download_says_so() {
    let world = World::new();
    world.archive("one", &[]);
    world.remove(world.object("one", 0));
    let s3 = json!({
        "targetId": "t", "bucket": "b", "region": "r",
        "endpoint": "http://127.0.0.1:1", "profile": "hoarder-tests-absent",
    });
    let settings = json!({ "storageTarget": "s3", "s3": s3, "retrievalConfirmationBytes": 1 });
    world.write(SETTINGS, settings.to_string());

    let (mut screen, terminal) = terminal();
    screen.write_all(b"n\n").unwrap();
    let mut cat = world.command(HOARDER, &["cat", "one"]);
    world.run(cat.stdin(terminal.try_clone().unwrap()).stderr(terminal)).exits(1);
    drop(cat);
    let mut lines = BufReader::new(screen).lines().map_while(Result::ok);
    assert!(lines.any(|line| line.contains("the download was declined")));
}
