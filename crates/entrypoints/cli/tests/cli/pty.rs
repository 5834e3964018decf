//! Behaviour on a terminal. Only on Linux can one still be read after the program's side is closed.

use std::{
    fs::File,
    io::{BufRead, BufReader, Write},
};

use rustix::{
    fs::{Mode, OFlags, open},
    pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt},
};
use serde_json::json;

use crate::{
    fixtures::{SETTINGS, file, session},
    terminal::{CODES, assert_spelled_out},
    world::{HOARDER, World},
};

/// A new terminal: the user's side of it, and the program's.
pub fn terminal() -> (File, File) {
    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let terminal = open(ptsname(&screen, []).unwrap(), flags, Mode::empty()).unwrap();
    (screen.into(), terminal.into())
}

#[test]
fn cat_spells_out_control_codes_on_a_terminal() {
    let world = World::new();
    world.write(file("one"), format!("{}{CODES}\n", session("one", &[])));
    world.json(&["import"]);

    let (screen, terminal) = terminal();
    world.run(world.command(HOARDER, &["cat", "one"]).stdout(terminal)).exits(0);
    assert_spelled_out(&BufReader::new(screen).lines().nth(1).unwrap().unwrap());
}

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
