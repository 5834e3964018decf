//! Where `restore` puts files, and what it says.

use insta::assert_snapshot;
use serde_json::json;

use crate::{
    fixtures::{SIDECAR, file},
    world::World,
};

#[test]
fn a_deleted_session_returns_to_where_pi_finds_it() {
    let world = World::new();
    let text = world.archive("one", &["hello"]);
    world.remove(file("one"));
    assert_snapshot!(world.hoarder(&["restore", "one"]), @r"
    Restored revision 1 to $WORLD/agent/sessions/--projects-widget--/one.jsonl
    [stderr]
    note: its folder /projects/widget is not on this machine, so its agent will not list it. `hoarder resume one --cwd DIR` resumes it in DIR, and `hoarder restore one --cwd DIR` restores it for use in DIR
    [exit status: 0]
    ");
    assert_eq!(world.read(file("one")), text);
    assert_snapshot!(world.hoarder(&["restore", "one", "--json"]), @r#"
    {
      "id": "one",
      "provider": "pi",
      "revision": 1,
      "path": "$WORLD/agent/sessions/--projects-widget--/one.jsonl",
      "placement": "present",
      "sidecars": [],
      "ancestors": [],
      "folder": null,
      "advice": [
        "its folder /projects/widget is not on this machine, so its agent will not list it. `hoarder resume one --cwd DIR` resumes it in DIR, and `hoarder restore one --cwd DIR` restores it for use in DIR"
      ],
      "gaps": [],
      "notices": []
    }
    [stderr]
    note: its folder /projects/widget is not on this machine, so its agent will not list it. `hoarder resume one --cwd DIR` resumes it in DIR, and `hoarder restore one --cwd DIR` restores it for use in DIR
    [exit status: 0]
    "#);
}

#[test]
fn a_different_file_in_the_way_is_left_alone() {
    let world = World::new();
    let first = world.archive("one", &["a"]);
    let second = world.archive("one", &["a", "b"]);
    assert_snapshot!(world.hoarder(&["restore", "one", "--revision", "1"]), @r"
    Restored revision 1 to $WORLD/agent/sessions/--projects-widget--/one.revision-1.jsonl
    [stderr]
    note: a different file is at $WORLD/agent/sessions/--projects-widget--/one.jsonl, so this one was written beside it
    [exit status: 0]
    ");
    assert_eq!(world.read(file("one")), second);
    assert_eq!(world.read(file("one.revision-1")), first);
}

#[test]
fn sidecars_come_back_in_a_folder_beside_the_session() {
    let world = World::new();
    world.add_with_sidecar("one", "full output");
    world.json(&["import"]);
    assert_snapshot!(world.hoarder(&["restore", "one", "--to", "out"]), @r"
    Restored revision 1 to $WORLD/out/one.jsonl
    1 sidecar in $WORLD/out/one.sidecars
    [exit status: 0]
    ");
    assert_eq!(world.read(format!("out/one.sidecars/{SIDECAR}")), "full output");
}

#[test]
fn all_brings_back_only_what_is_absent() {
    let world = World::new();
    world.archive("one", &[]);
    world.archive("two", &[]);
    world.remove(file("two"));
    assert_snapshot!(world.hoarder(&["restore", "--all"]), @r"
    $WORLD/agent/sessions/--projects-widget--/two.jsonl
    Restored 1 session; 1 already there
    [stderr]
    note: no working folder was found on this machine for 1 session. `hoarder resume SESSION --cwd DIR` resumes a session in DIR, and `hoarder restore SESSION --cwd DIR` restores it for use in DIR
    [exit status: 0]
    ");
    let report = world.json(&["restore", "--all", "--to", "out"]);
    assert_eq!(report["failures"], json!([]));
    assert_eq!(
        report["restored"][0]["path"],
        json!(world.path("out/--projects-widget--/one.jsonl"))
    );
}

#[test]
fn all_of_an_empty_archive_exits_with_1() {
    assert_snapshot!(World::new().hoarder(&["restore", "--all"]), @r"
    Restored 0 sessions
    [exit status: 1]
    ");
}

#[test]
fn a_damaged_session_is_refused_unless_partial_is_given() {
    let world = World::new();
    let intact = world.archive("one", &["a"]);
    world.archive("one", &["a", "b"]);
    world.remove(world.object("one", 1));
    assert_snapshot!(world.hoarder(&["restore", "one", "--to", "out"]), @r"
    [stderr]
    error: object 4dc7075b8c7838d44874f5d91264bd6f55e1800fbf69e550a662f73bedab6928 is missing
    hint: `hoarder verify --repair` repairs it if the session's file still exists; otherwise `hoarder restore --partial` saves any part that is intact
    [exit status: 1]
    ");
    assert!(!world.path("out").exists());
    assert_snapshot!(world.hoarder(&["restore", "one", "--to", "out", "--partial"]), @r"
    Saved the intact parts of revision 2 to $WORLD/out/one.partial.jsonl
    [stderr]
    warning: one: gap in the session, bytes 165-223: object 4dc7075b8c7838d44874f5d91264bd6f55e1800fbf69e550a662f73bedab6928 is missing
    [exit status: 1]
    ");
    assert_eq!(world.read("out/one.partial.jsonl"), intact);
}

#[test]
fn a_session_that_shrank_points_to_its_fuller_revision() {
    let world = World::new();
    world.archive("one", &["a", "b"]);
    world.archive("one", &["c"]);
    assert_snapshot!(world.hoarder(&["restore", "one", "--to", "out"]), @r"
    Restored revision 2 to $WORLD/out/one.jsonl
    [stderr]
    note: one: revision 1 has more content: the file was later rewritten and became shorter (--revision 1 restores it)
    [exit status: 0]
    ");
}

#[test]
fn restored_sidecars_are_not_reported_as_skipped_by_later_imports() {
    let world = World::new();
    world.add_with_sidecar("one", "all of the output");
    world.json(&["import"]);
    world.remove(file("one"));
    assert_eq!(world.json(&["restore", "one"])["sidecars"].as_array().unwrap().len(), 1);
    let import = world.json(&["import"]);
    assert_eq!([&import["unchanged"], &import["skipped"]], [1, 0]);
}
