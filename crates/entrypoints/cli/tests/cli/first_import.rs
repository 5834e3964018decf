//! A first import counts the warnings that would flood it, and says how to list them.

use insta::assert_snapshot;
use serde_json::json;

use crate::{
    fixtures::{file, session},
    world::World,
};

/// Writes a session that names these sidecars, by their numbers.
fn add_naming(world: &World, id: &str, sidecars: impl IntoIterator<Item = u8>) {
    let entries = sidecars.into_iter().map(|number| {
        let path = world.path(format!("tmp/pi-bash-{number:016}.log"));
        let message = json!({ "role": "bashExecution", "fullOutputPath": path });
        format!(
            "{}\n",
            json!({ "type": "message", "id": format!("e{number}"), "message": message })
        )
    });
    world.write(file(id), session(id, &[]) + &entries.collect::<String>());
}

fn warnings(world: &World, args: &[&str]) -> String {
    let printed = world.hoarder(args).exits(0).to_string();
    let warnings = printed.lines().filter_map(|line| line.strip_prefix("warning: "));
    warnings
        .collect::<Vec<_>>()
        .join("\n")
        .replace("$WORLD/agent/sessions/--projects-widget--/", "")
}

#[test]
fn lost_sidecars_take_one_line_and_can_be_listed_afterwards() {
    for command in ["import", "sync"] {
        let world = World::new();
        add_naming(&world, "one", [1, 2]);
        add_naming(&world, "two", [3, 4]);
        let captured = world.write("tmp/pi-bash-0000000000000004.log", "output");
        assert_eq!(
            warnings(&world, &[command]),
            "3 sidecars (files with a tool's full output) of 2 sessions had already been deleted, \
             so only the shortened output is archived; `hoarder import --explain-skips` lists them"
        );
        assert_eq!(warnings(&world, &[command]), "");

        world.remove(captured);
        assert_eq!(
            warnings(&world, &["import", "--explain-skips"]),
            [("one", 2, 1), ("one", 3, 2), ("two", 2, 3)]
                .map(|(id, line, number)| format!(
                    "{id}.jsonl: line {line}: sidecar $WORLD/tmp/pi-bash-{number:016}.log was not \
                     captured: it is gone"
                ))
                .join("\n")
        );
    }
}

#[test]
fn the_json_of_a_first_import_has_each_lost_sidecar() {
    let world = World::new();
    add_naming(&world, "one", 1..=9);
    assert_eq!(world.json(&["import"])["warnings"].as_array().unwrap().len(), 9);
}

#[test]
fn a_later_import_names_the_first_few_lost_sidecars() {
    let world = World::new();
    world.archive("one", &[]);
    add_naming(&world, "one", [1, 2]);
    assert_snapshot!(warnings(&world, &["import"]), @r"
    one.jsonl: line 2: sidecar $WORLD/tmp/pi-bash-0000000000000001.log was not captured: it is gone
    one.jsonl: line 3: sidecar $WORLD/tmp/pi-bash-0000000000000002.log was not captured: it is gone
    ");
    add_naming(&world, "two", 11..=19);
    let printed = warnings(&world, &["import"]);
    assert_eq!(printed.matches("it is gone").count(), 5, "{printed}");
    assert!(printed.lines().last().unwrap().starts_with("9 sidecars"), "{printed}");
}

#[test]
fn malformed_lines_of_several_sessions_take_one_line() {
    let world = World::new();
    let add_torn = |id| world.write(file(id), session(id, &[]) + "{\"torn\n{\"torn\n");
    add_torn("one");
    add_torn("two");
    assert_snapshot!(warnings(&world, &["import"]), @"4 lines of 2 sessions are malformed. They are archived exactly, but `search` and `show` may miss parts of them; `hoarder index rebuild` lists them");
    assert_eq!(warnings(&world, &["index", "rebuild"]).matches(": line ").count(), 4);
    add_torn("three");
    add_torn("four");
    assert_eq!(warnings(&world, &["import"]).matches(": line ").count(), 4);
}
