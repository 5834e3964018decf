//! Project databases, importing pi-archive's, and the queries in `docs/sql.md`.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use serde_json::json;

use crate::{
    fixtures::{ARCHIVE, SETTINGS, file, session_in},
    read::story,
    world::World,
};

const DATABASE: &str = "widget/.pi/archive.db";
const WRITE: &[&str] = &["index", "project", "widget"];

fn world() -> World {
    let world = World::new();
    stdout(&world, "git", &["init", "-q", "widget"]);
    world.write(file("one"), story(&world.path("widget"), "one"));
    world.json(&["import"]);
    world
}

#[track_caller]
fn stdout(world: &World, program: &str, args: &[&str]) -> String {
    String::from_utf8(world.run(&mut world.command(program, args)).exits(0).output.stdout).unwrap()
}

#[track_caller]
fn sql(world: &World, query: &str) -> String {
    stdout(world, "sqlite3", &[DATABASE, query])
}

#[test]
fn every_documented_query_finds_something() {
    let world = world();
    world.json(WRITE);
    let page = include_str!("../../../../../docs/sql.md");
    let (index, project) = page.split_once("## The project database").unwrap();
    for (text, database) in [(index, &*format!("{ARCHIVE}/index.db")), (project, DATABASE)] {
        for block in text.split("```sql\n").skip(1) {
            let query = block.split_once("```").unwrap().0;
            assert_ne!(stdout(&world, "sqlite3", &["-readonly", database, query]), "", "{query}");
        }
    }
}

#[test]
fn it_is_private_and_follows_appends_and_rewrites() {
    let world = world();
    assert_eq!(world.json(WRITE)["addedEntries"], 8);
    assert_eq!(world.json(WRITE)["addedEntries"], 0);
    assert_eq!(fs::metadata(world.path(DATABASE)).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(stdout(&world, "git", &["-C", "widget", "status", "--porcelain"]), "");

    for (texts, rows) in [(&["a"][..], "a|\n"), (&["a", "b"], "a|\nb|a\n")] {
        let linear = session_in(&world.path("widget"), "one", texts).replace("\"version\":3,", "");
        world.write(file("one"), linear);
        world.json(&["import"]);
        assert_eq!(world.json(WRITE)["addedEntries"], 1);
        let query = "SELECT e.text_content, p.text_content FROM entries e \
                     LEFT JOIN entries p ON p.entry_id = e.parent_id ORDER BY e.rowid";
        assert_eq!(sql(&world, query), rows);
    }
    assert_eq!(sql(&world, "SELECT count(*) FROM entries_fts('timeout')"), "0\n");
}

#[test]
fn the_setting_keeps_it_current_and_never_fails_an_import() {
    let world = world();
    assert!(!world.path(DATABASE).exists());
    world.write(SETTINGS, r#"{ "projectDatabase": true }"#);
    for (id, count) in [("two", "2\n"), ("three", "3\n")] {
        world.write(file(id), session_in(&world.path("widget"), id, &["hello"]));
        world.json(&["import"]);
        assert_eq!(sql(&world, "SELECT count(*) FROM sessions"), count);
    }
    world.write(DATABASE, "someone else's");
    assert_eq!(world.json(&["import"])["projectFailures"].as_array().unwrap().len(), 1);
    assert_eq!(world.read(DATABASE), "someone else's");
}

#[test]
fn it_is_not_written_through_a_symlink_after_an_opt_out_or_where_git_tracks_it() {
    let world = world();
    symlink(world.path("home"), world.path("widget/.pi")).unwrap();
    world.hoarder(WRITE).exits(2);
    assert_eq!(fs::read_dir(world.path("home")).unwrap().count(), 0);
    world.remove("widget/.pi");

    world.write("widget/.pi/session-hoarder.json", r#"{ "enabled": false }"#);
    world.hoarder(WRITE).exits(2);
    assert!(!world.path(DATABASE).exists());
    world.remove("widget/.pi/session-hoarder.json");

    world.json(WRITE);
    stdout(&world, "git", &["-C", "widget", "add", "-f", ".pi/archive.db"]);
    assert!(world.hoarder(WRITE).exits(2).to_string().contains("Git tracks"));
}

#[test]
fn pi_archives_database_is_imported_with_its_wal_and_left_as_it_is() {
    let world = world();
    world.write("private/.pi/session-hoarder.json", r#"{ "enabled": false }"#);
    fs::create_dir(world.path("widget/.pi")).unwrap();
    let line = r#"{"type":"message","id":"e","parentId":null,"message":{"role":"user","content":"rescued"}}"#;
    let mut script = "PRAGMA journal_mode = WAL;
        CREATE TABLE sessions (session_id, session_file, version, cwd, created_at, parent_session);
        CREATE TABLE entries (session_id, entry_type, timestamp, raw_json);"
        .to_owned();
    for (id, folder) in [("one", "widget"), ("gone", "widget"), ("secret", "private")] {
        let cwd = world.path(folder).display().to_string();
        script += &format!(
            "INSERT INTO sessions VALUES ('{id}', '/gone.jsonl', 3, '{cwd}', '2026-01-01T00:00:00.000Z', NULL);
             INSERT INTO entries VALUES ('{id}', 'message', '2026-01-01T00:01:00.000Z', '{line}');"
        );
    }
    stdout(&world, "sqlite3", &[DATABASE, ".dbconfig no_ckpt_on_close on", &script]);
    let bytes =
        || ["", "-wal", "-shm"].map(|it| fs::read(world.path(format!("{DATABASE}{it}"))).unwrap());
    let before = bytes();

    for counts in [[1, 1, 1], [0, 2, 1]] {
        let import = world.json(&["import", DATABASE]);
        assert_eq!(["archived", "unchanged", "skipped"].map(|key| import[key].clone()), counts);
    }
    assert!(world.hoarder(&["cat", "gone"]).to_string().contains(&format!("\n{line}\n")));
    assert_eq!(world.json(&["search", "rescued"])[0]["sessionId"], "gone");
    let fileless = "SELECT session_id FROM sessions WHERE session_file IS NULL";
    let index = format!("{ARCHIVE}/index.db");
    assert_eq!(stdout(&world, "sqlite3", &[&index, fileless]).trim(), "gone");
    assert_eq!(fs::read_dir(world.path(format!("{ARCHIVE}/cache/sources"))).unwrap().count(), 1);
    assert_eq!(world.json(&["status"])["pending"], json!([]));
    assert!(world.hoarder(WRITE).exits(2).to_string().contains("so it was not changed"));
    assert!(bytes() == before);
    assert_eq!(fs::read_dir(world.path("tmp")).unwrap().count(), 0);
    world.hoarder(&["import", &format!("{ARCHIVE}/index.db")]).exits(2);
}
