//! Erasing a session, and letting it back in.

use insta::assert_snapshot;
use serde_json::json;

use crate::{fixtures::file, world::World};

#[test]
fn without_a_terminal_it_needs_yes() {
    let world = World::new();
    world.archive("one", &["hunter2"]);
    assert_snapshot!(world.hoarder(&["purge", "one"]), @"
    This erases session one: 1 revision and 1 object (148 B), with its index rows and memories
    Left for you to delete or clean:
      Session files:
        $WORLD/agent/sessions/--projects-widget--/one.jsonl
    Nothing was erased; --yes purges without asking
    [exit status: 2]
    ");
    assert_eq!(world.hoarder(&["purge", "one", "--json"]).exits(2).json()["purged"], false);
    assert_eq!(world.json(&["purge", "one", "--dry-run"])["objects"], 1);
    world.hoarder(&["search", "hunter2"]).exits(0);
    world.hoarder(&["purge", "two", "--yes"]).exits(1);
}

#[test]
fn it_erases_blocks_and_unblocks() {
    let world = World::new();
    world.archive("one", &["hunter2"]);
    assert_snapshot!(world.hoarder(&["purge", "one", "--yes"]), @"
    Erased session one: 1 revision and 1 object (148 B), with its index rows and memories
    Left for you to delete or clean:
      Session files:
        $WORLD/agent/sessions/--projects-widget--/one.jsonl
    It will not be archived, uploaded or pulled again until you run `hoarder purge --unblock one`
    If it contained a secret, rotate that secret
    [exit status: 0]
    ");
    assert_snapshot!(world.hoarder(&["import"]), @"
    1 file skipped (--explain-skips says why)
    [stderr]
    note: skipped 1 session: blocked by a purge until you run `hoarder purge --unblock`
    [exit status: 0]
    ");
    world.hoarder(&["search", "hunter2"]).exits(1);
    world.hoarder(&["status"]).exits(0);

    world.add("one", &["cleaned"]);
    assert_snapshot!(world.hoarder(&["purge", "--unblock", "one"]), @"
    The next import archives session one again, with whatever its file contains
    [exit status: 0]
    ");
    world.json(&["import"]);
    world.hoarder(&["search", "cleaned"]).exits(0);
    world.hoarder(&["search", "hunter2"]).exits(1);
}

#[test]
fn json_lists_what_remains() {
    let world = World::new();
    for id in ["one", "two"] {
        world.add_with_sidecar(id, "output");
    }
    world.json(&["import"]);
    let report = world.json(&["purge", &file("one"), "--yes"]);
    assert_eq!((&report["purged"], &report["id"]), (&json!(true), &json!("one")));
    let remains = &report["remains"];
    assert_eq!(remains["files"], json!([world.path(file("one"))]));
    assert_eq!(remains["sidecars"].as_array().unwrap().len(), 1);
    assert_eq!(remains["forks"][0]["id"], "two");
    assert_eq!(remains["sharedObjects"][0]["sessions"][0]["id"], "two");
}
