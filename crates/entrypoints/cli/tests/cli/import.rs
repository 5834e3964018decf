//! Which files `import` finds, and what it says about them.

use insta::assert_snapshot;
use serde_json::json;

use crate::{
    fixtures::{SIDECAR, file, session},
    world::{HOARDER, World},
};

#[test]
fn the_first_import_needs_no_set_up_and_the_second_adds_nothing() {
    let world = World::new();
    world.write("home/.pi/agent/sessions/--a--/one.jsonl", session("one", &[]));
    let import =
        || world.run(world.command(HOARDER, &["import"]).env_remove("PI_CODING_AGENT_DIR"));
    assert_snapshot!(import(), @r"
    Archived 1 session (106 B new) in $WORLD/home/.pi/agent/session-hoarder
    [exit status: 0]
    ");
    assert_snapshot!(import(), @r"
    1 session already archived
    [exit status: 0]
    ");
}

#[test]
fn finding_no_session_exits_with_1_and_creates_nothing() {
    let world = World::new();
    assert_snapshot!(world.hoarder(&["import"]), @r"
    No sessions found: no agent has a session folder yet. To import another folder, run `hoarder import PATH`
    [exit status: 1]
    ");
    assert_eq!(world.path("agent").read_dir().unwrap().count(), 0);
}

#[test]
fn json_counts_the_files_and_names_each_new_revision() {
    let world = World::new();
    world.archive("old", &[]);
    let text = world.add("new", &["hello"]);
    let report = world.json(&["import", "--source", "pi"]);
    let counts = ["archived", "unchanged", "skipped", "failed"].map(|key| report[key].clone());
    assert_eq!(counts, [1, 1, 0, 0]);
    let path = world.path(file("new"));
    let revision = json!({ "path": path, "id": "new", "provider": "pi", "revision": 1, "addedBytes": text.len() });
    assert_eq!(report["revisions"], json!([revision]));
}

#[test]
fn the_session_folder_in_the_environment_is_read() {
    let world = World::new();
    world.write("home/custom/one.jsonl", session("one", &[]));
    let mut import = world.command(HOARDER, &["import", "--json"]);
    import.env("PI_CODING_AGENT_SESSION_DIR", "~/custom");
    assert_eq!(world.run(&mut import).exits(0).json()["archived"], 1);
}

#[test]
fn the_session_folder_in_pis_settings_is_read_beside_the_usual_one() {
    let world = World::new();
    world.write("agent/settings.json", r#"{ "sessionDir": "~/custom" }"#);
    world.write("home/custom/one.jsonl", session("one", &[]));
    world.add("two", &[]);
    assert_eq!(world.json(&["import"])["archived"], 2);
}

#[test]
fn sessions_archive_is_read() {
    let world = World::new();
    world.write("agent/sessions-archive/--a--/one.jsonl", session("one", &[]));
    assert_eq!(world.json(&["import"])["archived"], 1);
}

#[test]
fn given_paths_are_read_in_place_of_pis_folders() {
    let world = World::new();
    world.add("not-asked-for", &[]);
    world.write("backup/deep/one.jsonl", session("one", &[]));
    world.write("two.txt", session("two", &[]));
    let report = world.json(&["import", "backup", "two.txt"]);
    let ids: Vec<_> = report["revisions"].as_array().unwrap().iter().map(|it| &it["id"]).collect();
    assert_eq!(ids, ["one", "two"]);
}

#[test]
fn since_takes_a_date_an_age_or_all() {
    let world = World::new();
    world.write_on("2020-01-01", &file("oldest"), &session("oldest", &[]));
    world.write_on("2020-06-01", &file("older"), &session("older", &[]));
    world.write(file("today"), session("today", &[]));
    for (since, id) in [("30d", "today"), ("2020-06-01", "older"), ("all", "oldest")] {
        let report = world.json(&["import", "--since", since]);
        assert_eq!((&report["archived"], &report["revisions"][0]["id"]), (&json!(1), &json!(id)));
    }
}

#[test]
fn skips_are_counted_and_explained_on_request() {
    let world = World::new();
    world.archive("one", &[]);
    world.write("agent/sessions/empty.jsonl", "");
    world.write("agent/sessions/notes.txt", "hello");
    world.write("agent/sessions/other.jsonl", "{\"role\":\"user\"}\n");
    assert_snapshot!(world.hoarder(&["import"]), @r"
    1 session already archived
    3 files skipped (--explain-skips says why)
    [exit status: 0]
    ");
    assert_snapshot!(world.hoarder(&["import", "--explain-skips"]), @r"
    1 session already archived
    3 files skipped
    [stderr]
    note: skipped $WORLD/agent/sessions/empty.jsonl: it is empty
    note: skipped $WORLD/agent/sessions/notes.txt: it is not named like a session file
    note: skipped $WORLD/agent/sessions/other.jsonl: its first entry is not a Pi session header
    [exit status: 0]
    ");
}

#[test]
fn one_bad_file_does_not_stop_the_others_but_shows_in_the_exit_status() {
    let world = World::new();
    world.write("a.jsonl", session("a", &[]));
    world.write("c.jsonl", session("c", &[]));
    assert_snapshot!(world.hoarder(&["import", "a.jsonl", "b.jsonl", "c.jsonl"]), @r"
    Archived 2 sessions (208 B new) in $WORLD/agent/session-hoarder
    1 file failed
    [stderr]
    error: cannot read $WORLD/b.jsonl: No such file or directory (os error 2)
    hint: Check the path
    [exit status: 2]
    ");
}

#[test]
fn a_sidecar_that_is_gone_is_a_warning() {
    let world = World::new();
    world.add_with_sidecar("one", "full output");
    world.remove(format!("tmp/{SIDECAR}"));
    let import = world.hoarder(&["import", "--json"]).exits(0);
    assert_eq!(import.json()["archived"], 1);
    assert_snapshot!(import.to_string().split_once("[stderr]\n").unwrap().1, @r"
    warning: $WORLD/agent/sessions/--projects-widget--/one.jsonl: line 2: sidecar $WORLD/tmp/pi-bash-0123456789abcdef.log was not captured: it is gone
    [exit status: 0]
    ");
}

#[test]
fn an_archive_at_the_old_place_is_mentioned_until_a_storage_root_is_chosen() {
    let world = World::new();
    world.write("home/.pi/agent/session-hoarder/catalog/.keep", "");
    world.add("one", &[]);
    assert_snapshot!(world.hoarder(&["import"]), @r#"
    Archived 1 session (106 B new) in $WORLD/agent/session-hoarder
    [stderr]
    note: there is another archive at $WORLD/home/.pi/agent/session-hoarder. To use it, set "storageRoot" to that path in $WORLD/agent/session-hoarder.json
    [exit status: 0]
    "#);
    let old = world.path("home/.pi/agent/session-hoarder");
    assert_eq!(world.json(&["status"])["oldArchive"], json!(old));

    world.write("agent/session-hoarder.json", r#"{"storageRoot":"~/.pi/agent/session-hoarder"}"#);
    assert_snapshot!(world.hoarder(&["import"]), @r"
    Archived 1 session (106 B new) in $WORLD/home/.pi/agent/session-hoarder
    [exit status: 0]
    ");
}
