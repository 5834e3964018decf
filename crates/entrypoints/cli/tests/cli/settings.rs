//! How faults and opt-outs in the settings reach the user.

use insta::assert_snapshot;

use crate::{
    fixtures::{SETTINGS, session_in},
    world::World,
};

/// One session of a project with these settings, and one of another project.
fn with_project_settings(settings: &str) -> World {
    let world = World::new();
    world.write("private/.pi/session-hoarder.json", settings);
    let text = session_in(&world.path("private"), "secret", &[]);
    world.write("agent/sessions/--private--/secret.jsonl", text);
    world.add("other", &[]);
    world
}

#[test]
fn an_invalid_value_stops_collection_but_not_reading() {
    let world = World::new();
    world.archive("one", &[]);
    world.write(SETTINGS, r#"{ "enabled": "no" }"#);
    assert_snapshot!(world.hoarder(&["import"]), @r#"
    [stderr]
    error: $WORLD/agent/session-hoarder.json: "enabled" must be true or false
    hint: Correct the file. Until then, the sessions that it applies to are not archived
    [exit status: 2]
    "#);
    world.hoarder(&["status"]).exits(1);
    world.hoarder(&["cat", "one"]).exits(0);
}

#[test]
fn an_unknown_key_is_a_warning() {
    let world = World::new();
    world.add("one", &[]);
    world.write(SETTINGS, r#"{ "colour": false }"#);
    assert_snapshot!(world.hoarder(&["import"]), @r#"
    Archived 1 session (106 B new) in $WORLD/agent/session-hoarder
    [stderr]
    warning: $WORLD/agent/session-hoarder.json: "colour" is not a setting and is ignored
    [exit status: 0]
    "#);
}

#[test]
fn the_master_switch_stops_an_import() {
    let world = World::new();
    world.add("one", &[]);
    world.write(SETTINGS, r#"{ "enabled": false }"#);
    assert_snapshot!(world.hoarder(&["import"]), @r#"
    [stderr]
    error: archiving is off: $WORLD/agent/session-hoarder.json says "enabled": false
    hint: Remove that key to archive again
    [exit status: 2]
    "#);
}

#[test]
fn a_projects_opt_out_is_reported() {
    assert_snapshot!(with_project_settings(r#"{ "enabled": false }"#).hoarder(&["import"]), @r#"
    Archived 1 session (108 B new) in $WORLD/agent/session-hoarder
    1 file skipped (--explain-skips says why)
    [stderr]
    note: skipped 1 session: the project in $WORLD/private set "enabled": false
    [exit status: 0]
    "#);
}

#[test]
fn a_project_that_names_a_storage_root_stops_only_its_own_sessions() {
    let world = with_project_settings(r#"{ "storageRoot": "elsewhere" }"#);
    assert_snapshot!(world.hoarder(&["import"]), @r#"
    Archived 1 session (108 B new) in $WORLD/agent/session-hoarder
    1 file failed
    [stderr]
    error: $WORLD/private/.pi/session-hoarder.json: "storageRoot" can be set only in the global settings
    hint: Correct the file. Until then, the sessions that it applies to are not archived
    [exit status: 2]
    "#);
    assert_eq!(world.hoarder(&["status", "--json"]).exits(1).json()["failures"][0]["attempts"], 1);
}
