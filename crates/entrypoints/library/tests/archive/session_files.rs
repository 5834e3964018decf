//! Whatever state a session file is in, the archive holds its exact bytes.

use std::{collections::HashSet, fs::File, os::unix::fs::MetadataExt, path::Path};

use serde_json::json;
use session_hoarder::{ImportOptions, Notice, Outcome, Skip, Time, Warning};

use crate::{
    helpers::{assert_all_unchanged, below, edit, remove, snapshot, to},
    support::{START, World, append, bash_result, header, prompt, read, write},
};

fn linear_header(id: &str, cwd: &Path) -> String {
    header(id, cwd).replace(r#""version":3"#, r#""provider":"p","modelId":"m""#)
}

const LINEAR_ENTRY: &str =
    "{\"type\":\"message\",\"timestamp\":\"2025-11-01T00:00:00.000Z\",\"message\":{}}\n";

#[tokio::test]
async fn a_malformed_or_odd_session_is_archived_byte_for_byte() {
    let world = World::new();
    let head = header("ID", &world.project());
    let (one, two) = (prompt("one"), prompt("two"));
    let torn = &one[..40];
    let node =
        |id, parent| format!("{}\n", json!({ "type": "custom", "id": id, "parentId": parent }));
    let odd = one.replace("one", "\\ud83d \u{2028} \\u0000 \\u001b[31m");
    let cases = [
        ("torn-middle", format!("{head}{torn}\n{two}")),
        ("torn-end", format!("{head}{two}{torn}")),
        ("torn-start", format!("{torn}\n{head}{two}")),
        ("two-on-a-line", format!("{head}{}{two}", one.trim_end())),
        ("glued-to-torn", format!("{head}{torn}{two}")),
        ("glued-to-header", format!("{}{one}", head.trim_end())),
        ("odd-text", format!("{head}{odd}")),
        ("odd-header", head.replace("widget", "\\ud83d\u{2028}\\u0000") + &one),
        ("nul-padding", format!("{head}{one}\0\0\0\0{two}\0\0\0\0")),
        ("crlf", format!("{head}{one}").replace('\n', "\r\n")),
        ("bom", format!("\u{feff}{head}{one}")),
        ("blank-lines", format!("\n \n{head}\n\n{one}\n")),
        ("no-final-newline", head.trim_end().into()),
        ("written-twice", format!("{head}{head}{one}{one}")),
        (
            "cycle-and-orphan",
            [head.clone(), node("a", "b"), node("b", "a"), node("c", "x")].concat(),
        ),
        ("mixed", format!("{head}{LINEAR_ENTRY}{one}")),
        ("linear", linear_header("ID", &world.project()) + LINEAR_ENTRY),
        ("later-version", head.replace(r#""version":3"#, r#""version":9"#)),
        ("long-line", format!("{head}{}{two}", prompt(&"x".repeat(2_000_000)))),
        ("many-custom", head.clone() + &node("a", "b").repeat(10_000)),
    ];
    let mut files: Vec<_> = cases
        .map(|(id, text)| (id, text.replace("\"ID\"", &format!("{id:?}")).into_bytes()))
        .into();
    files.push(("not-utf8", [header("not-utf8", &world.project()).as_bytes(), b"\xff\n"].concat()));
    for (id, bytes) in &files {
        // The name holds no id, so each header has to be recognised.
        write(&world.agent().join(format!("sessions/--x--/{id}.jsonl")), bytes);
    }

    world.import().await;
    for (id, bytes) in &files {
        assert!(world.cat(id, None).await == *bytes, "{id}");
    }
    world.assert_sound().await;
}

#[tokio::test]
async fn a_line_too_long_to_look_into_is_archived_and_reported() {
    let world = World::new();
    let path = world.session("a");
    append(&path, "x".repeat(16_000_001) + "\n");
    append(&path, bash_result("e1", &world.spill(1, "output")));

    let warnings = world.checkpoint(&path).await.warnings;
    assert!(matches!(&warnings[..], [Warning::LongLine(3), Warning::Line(it)] if it.line == 3));
    assert!(world.cat("a", None).await == read(&path));
    assert_eq!(world.sidecars("a").await, ["output"]);
}

#[tokio::test]
async fn migration_in_place_makes_a_revision_and_keeps_the_old_file() {
    let world = World::new();
    let path = world.session("a");
    let old = linear_header("a", &world.project()) + LINEAR_ENTRY + "torn\n";
    let new = header("a", &world.project()) + &prompt("migrated, and given an id");
    for state in [&old, &new] {
        write(&path, state);
        world.import().await;
    }
    assert_eq!(world.cat("a", Some(1)).await, old.as_bytes());
    assert_eq!(world.cat("a", None).await, new.as_bytes());
    assert_eq!(world.sessions().await[0].notices, [Notice::Fuller(1)]);
}

#[tokio::test]
async fn a_header_that_names_another_folder_stays_the_same_session() {
    let world = World::new();
    let (path, states) = world.three_revisions("a").await;
    edit(&path, "widget", "moved");
    world.import().await;

    assert_eq!(world.ids().await, ["a"]);
    assert_eq!(world.cat("a", None).await, read(&path));
    assert_eq!(world.cat("a", Some(3)).await, states[2]);
}

#[tokio::test]
async fn a_file_overwritten_by_another_session_leaves_the_first_intact() {
    let world = World::new();
    let (path, states) = world.three_revisions("a").await;
    write(&path, header("b", &world.project()));
    world.import().await;

    assert_eq!(world.cat("a", None).await, states[2]);
    assert_eq!(world.cat("b", None).await, read(&path));
}

#[tokio::test]
async fn an_edit_that_keeps_size_and_mtime_makes_a_revision() {
    let world = World::new();
    let path = world.session("a");
    world.import().await;
    let before = path.metadata().unwrap();
    edit(&path, "first", "FIRST");
    // The clock of a file system is coarse, and an editor is slower than this test.
    loop {
        File::open(&path).unwrap().set_modified(before.modified().unwrap()).unwrap();
        let after = path.metadata().unwrap();
        if (after.ctime(), after.ctime_nsec()) != (before.ctime(), before.ctime_nsec()) {
            break;
        }
    }
    world.import().await;
    assert_eq!(world.cat("a", Some(2)).await, read(&path));
}

#[tokio::test]
async fn truncation_makes_a_revision_and_status_and_restore_name_the_fuller_one() {
    let world = World::new();
    let (path, states) = world.three_revisions("a").await;
    write(&path, &states[0]);
    assert_eq!(world.checkpoint(&path).await.warnings, [Warning::Shrunk(3)]);
    append(&path, prompt(&"longer than all that was lost ".repeat(50)));
    world.import().await;

    let status = world.hoarder().status().await.unwrap();
    assert_eq!(status.listing.sessions[0].notices, [Notice::Fuller(3)]);
    assert_eq!(world.restore("a").await.notices, [Notice::Fuller(3)]);
    assert_eq!(world.cat("a", Some(3)).await, states[2]);
    assert_eq!(world.cat("a", Some(4)).await, states[0]);
}

#[tokio::test]
async fn a_file_that_lost_its_header_stays_its_session_and_restore_gives_what_pi_can_open() {
    let recreated = prompt("after the deletion");
    for (rest, cached) in [(&*recreated, true), (&*recreated, false), ("", true)] {
        let world = World::new();
        let (path, states) = world.three_revisions("a").await;
        remove(&path);
        write(&path, rest);
        if !cached {
            world.lose_cache();
        }
        assert!(world.checkpoint(&path).await.warnings.contains(&Warning::Headerless));
        assert_eq!(world.ids().await, ["a"]);
        assert_eq!(world.cat("a", Some(4)).await, rest.as_bytes());

        let restored = world.restore("a").await;
        assert_eq!(read(&restored.path), states[2]);
        assert_eq!(restored.notices, [Notice::Headerless(4)]);
        assert_eq!(read(&path), if rest.is_empty() { &states[2] } else { rest.as_bytes() });
        assert_all_unchanged(&world.import().await);
        world.assert_sound().await;
    }
}

#[tokio::test]
async fn one_id_in_two_files_keeps_both_and_importing_again_adds_nothing() {
    let world = World::new();
    let original = world.session("a");
    let copy = original.with_file_name("imported-1.jsonl");
    write(&copy, read(&original));
    for round in 0..2 {
        append(&original, prompt(&format!("here {round}")));
        append(&copy, prompt(&format!("there {round}")));
        world.import().await;
    }
    assert_all_unchanged(&world.import().await);
    world.lose_cache();
    assert_all_unchanged(&world.import().await);
    assert_eq!(world.catalog("a").await.revisions().len(), 4);

    let out = world.home.join("out");
    world.hoarder().restore_all(to(&out)).await.unwrap();
    assert_eq!(snapshot(&out), snapshot(&world.agent().join("sessions")));
}

#[tokio::test]
async fn any_id_stays_inside_the_archive_and_collides_with_no_other() {
    let world = World::new();
    let long = "x".repeat(600);
    let ids = ["../x", "../../../../x", "/x", "x", "X", "..", "a\\b", "a\0b", "é", "a~b", &long];
    for (index, id) in ids.iter().enumerate() {
        write(&world.path_in(&world.project(), &index.to_string()), header(id, &world.project()));
    }
    let outside = || {
        let mut paths = below(&world.home);
        paths.retain(|path| !path.starts_with(world.archive()));
        paths.sort();
        paths
    };
    let before = outside();
    world.import().await;

    assert_eq!(outside(), before);
    let catalogs = snapshot(&world.archive().join("catalog"));
    let names = catalogs.keys().map(|name| name.to_str().unwrap().to_lowercase());
    assert_eq!(names.collect::<HashSet<_>>().len(), ids.len());
    for id in ids {
        assert_eq!(world.cat(id, None).await, header(id, &world.project()).as_bytes());
    }
}

#[tokio::test]
async fn a_session_is_found_under_any_name_and_its_header_gives_the_id() {
    let world = World::new();
    write(&world.agent().join("settings.json"), r#"{ "sessionDir": "~/custom" }"#);
    let misnamed =
        format!(".pi/agent/sessions/--w--/{}_other.jsonl", START.replace([':', '.'], "-"));
    let files = [
        ("custom", "custom/flat.jsonl"),
        ("json", ".pi/agent/sessions/--w--/s.json"),
        ("misnamed", &misnamed),
        ("nested", ".pi/agent/sessions/--w--/parent/run-0/session.jsonl"),
        ("shelved", ".pi/agent/sessions-archive/--w--/old.jsonl"),
    ];
    for (id, name) in files {
        write(&world.home.join(name), header(id, &world.project()));
    }
    world.import().await;
    assert_eq!(world.ids().await, files.map(|(id, _)| id));
}

#[tokio::test]
async fn an_import_of_given_paths_takes_only_those_and_a_bad_one_stops_no_other() {
    let world = World::new();
    world.session("not-asked-for");
    write(&world.home.join("any-name.txt"), header("file", &world.project()));
    write(&world.home.join("backup/deep/s.jsonl"), header("folder", &world.project()));

    let paths = ["absent", "any-name.txt", "backup"].map(|name| world.home.join(name)).into();
    let import = world.hoarder().import(ImportOptions { paths, since: None }).await.unwrap();
    assert!(matches!(&import.failures[..], [(path, _)] if path.ends_with("absent")), "{import:?}");
    assert_eq!(world.ids().await, ["file", "folder"]);
}

#[tokio::test]
async fn an_import_since_a_time_skips_older_files() {
    let world = World::new();
    world.session("new");
    File::open(world.session("old")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();

    let options = ImportOptions { since: Some(Time::from_millis(1000)), paths: Vec::new() };
    let import = world.hoarder().import(options).await.unwrap();
    assert_eq!(import.checkpoints[1].outcome, Outcome::Skipped(Skip::TooOld));
    assert_eq!(world.ids().await, ["new"]);
}

#[tokio::test]
async fn a_file_that_is_no_pi_session_is_skipped_with_the_reason() {
    let world = World::new();
    let oh_my_pi = format!("{{\"type\":\"title\",\"v\":1}}\n{}", header("a", &world.project()));
    for (text, reason) in [
        ("", "empty"),
        ("plain text\n[1]\n", "JSON object"),
        ("{\"level\":\"info\"}\n", "not a Pi session header"),
        ("{\"type\":\"session\"}\n", "id in its header is missing"),
        ("{\"kind\":\"header\",\"version\":4}\n", "library format"),
        (&oh_my_pi, "sources enable omp"),
    ] {
        write(&world.path_in(&world.project(), "a"), text);
        let outcome = world.import().await.checkpoints.remove(0).outcome;
        let explained = matches!(&outcome, Outcome::Skipped(it) if it.to_string().contains(reason));
        assert!(explained, "{text}: {outcome:?}");
    }
    assert!(world.ids().await.is_empty());
}
