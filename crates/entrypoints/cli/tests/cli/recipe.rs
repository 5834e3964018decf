//! Runs the recovery recipes of `docs/storage.md` and `docs/migrating.md`, taken from the pages.

use serde_json::{Value, json};
use session_hoarder::Digest;

use crate::{
    fixtures::{ARCHIVE, SIDECAR, session},
    world::{Ran, World},
};

const PAGE: &str = include_str!("../../../../../docs/storage.md");

/// Runs `commands` in the archive's folder, after the first shell block of the recipe's section.
fn shell(world: &World, commands: &str) -> Ran {
    let (_, section) = PAGE.split_once("## Recovery without Hoarder").unwrap();
    let (recipe, _) = section.split_once("```sh\n").unwrap().1.split_once("```").unwrap();
    let script = format!("{recipe}\n{commands}");
    world.run(world.command("sh", &["-c", &script]).current_dir(world.path(ARCHIVE)))
}

#[track_caller]
fn recovered(world: &World, commands: &str) -> String {
    String::from_utf8(shell(world, commands).exits(0).output.stdout).unwrap()
}

/// Stores `text` as pi-session-hoarder does, and gives its reference.
fn old_object(world: &World, text: &str) -> Value {
    let digest = Digest::of(text);
    let path = world.write(format!("{ARCHIVE}/objects/sha256/{digest}"), text);
    world.run(world.command("gzip", &[]).arg(&path)).exits(0);
    let stored = path.with_extension("gz").metadata().unwrap().len();
    json!({
        "algorithm": "sha256", "digest": digest, "encoding": "gzip",
        "logicalBytes": text.len(), "storedBytes": stored,
    })
}

/// Writes revision 7 of the session `old` as pi-session-hoarder 0.2.0 does, and gives its catalog.
fn old_catalog(world: &World, text: &str, sidecar: &str) -> String {
    let (repository, time) = (Digest::of("cwd\0/projects/widget"), "2026-03-01T12:00:00.000Z");
    let catalog = json!({
        "schemaVersion": 3, "repositoryId": repository, "sessionId": "old", "revision": 7,
        "source": { "size": text.len(), "mtimeMs": 1.5, "sha256": Digest::of(text) },
        "sessionObject": old_object(world, text),
        "artifacts": [{
            "kind": "pi-bash-full-output", "sourceEntryId": "e1",
            "sourceField": "message.details.fullOutputPath",
            "sourceState": "present", "archiveState": "captured",
            "object": old_object(world, sidecar),
        }],
        "capturedAt": time, "lastVerifiedAt": time,
    });
    let name = format!("catalog/{repository}/old.json");
    world.write(format!("{ARCHIVE}/{name}"), format!("{catalog:#}\n"));
    name
}

#[test]
fn the_newest_revision_is_joined_from_its_segments() {
    let world = World::new();
    let [.., last] = [&["a"][..], &["a", "b"], &["a", "b", "c"]].map(|it| world.archive("one", it));
    assert!(world.object("one", 2).exists());
    assert_eq!(recovered(&world, &format!("session {}", world.catalog("one"))), last);
}

#[test]
fn a_long_catalog_is_read_like_a_short_one() {
    let (world, words) = (World::new(), ["word"; 102]);
    let texts: Vec<_> = (1..=words.len()).map(|end| world.archive("one", &words[..end])).collect();
    let catalog = world.catalog("one");
    assert_eq!(recovered(&world, &format!("session {catalog}")), texts[101]);
    assert_eq!(recovered(&world, &format!("session {catalog} 50")), texts[49]);
}

#[test]
fn every_revision_is_recovered_across_rewrites_and_a_return_to_earlier_text() {
    let world = World::new();
    let states = [&["a"][..], &["a", "b"], &["x"], &["x", "y"], &["a", "b"], &["a", "b", "c"]];
    let texts = states.map(|it| world.archive("one", it));
    let catalog = world.catalog("one");
    for (number, text) in (1..).zip(texts) {
        assert_eq!(recovered(&world, &format!("session {catalog} {number}")), text);
    }
}

#[test]
fn both_lines_of_a_session_that_diverged_are_recovered() {
    let world = World::new();
    world.archive("one", &["a"]);
    let here = world.archive("one", &["a", "here"]);
    let there = session("one", &["a", "there"]);
    world.write("copy.jsonl", &there);
    world.json(&["import", "copy.jsonl"]);
    let catalog = world.catalog("one");
    assert_eq!(recovered(&world, &format!("session {catalog} 2")), here);
    assert_eq!(recovered(&world, &format!("session {catalog} 3")), there);
}

#[test]
fn a_sidecar_is_recovered_by_its_name_or_its_entry() {
    let world = World::new();
    world.add_with_sidecar("one", "full output");
    world.json(&["import"]);
    let catalog = world.catalog("one");
    assert_eq!(recovered(&world, &format!("sidecar {catalog} {SIDECAR}")), "full output");
    assert_eq!(recovered(&world, &format!("sidecar {catalog} e1")), "full output");
}

#[test]
fn the_history_log_stands_in_for_a_lost_catalog() {
    let world = World::new();
    world.archive("one", &["a"]);
    let text = world.archive("one", &["a", "b"]);
    world.remove(format!("{ARCHIVE}/{}", world.catalog("one")));
    assert_eq!(recovered(&world, "session history/*/one.jsonl"), text);
}

#[test]
fn a_pi_session_hoarder_catalog_is_recovered_before_and_after_it_is_continued() {
    let world = World::new();
    let before = session("old", &["a"]);
    let catalog = old_catalog(&world, &before, "full output");
    assert_eq!(recovered(&world, &format!("session {catalog}")), before);
    assert_eq!(recovered(&world, &format!("sidecar {catalog} e1")), "full output");

    let after = world.archive("old", &["a", "b"]);
    assert_eq!(recovered(&world, &format!("session {catalog} 7")), before);
    assert_eq!(recovered(&world, &format!("session {catalog} 8")), after);
    assert_eq!(recovered(&world, &format!("sidecar {catalog} e1")), "full output");
}

#[test]
fn the_recipe_fails_on_what_is_not_there() {
    let world = World::new();
    world.archive("one", &["a"]);
    world.archive("one", &["a", "b"]);
    let catalog = world.catalog("one");
    let fails = |commands: String| !shell(&world, &commands).output.status.success();
    assert!(fails(format!("session {catalog} 9")));
    assert!(fails(format!("sidecar {catalog} e1")));
    world.remove(world.object("one", 0));
    assert!(fails(format!("session {catalog}")));
}

#[test]
fn the_short_recipe_recovers_a_session_of_segments_and_one_of_pi_session_hoarder() {
    let page = include_str!("../../../../../docs/migrating.md");
    let (_, section) = page.split_once("### The gzip recipe").unwrap();
    let (recipe, _) = section.split_once("```sh\n").unwrap().1.split_once("```").unwrap();
    let (world, old) = (World::new(), session("old", &["a"]));
    let [_, new] = [&["a"][..], &["a", "b"]].map(|it| world.archive("new", it));
    old_catalog(&world, &old, "output");
    for (id, text) in [("new", new), ("old", old)] {
        let script = recipe.replace("SESSION_ID", id);
        world.run(world.command("sh", &["-c", &script]).current_dir(world.path(ARCHIVE))).exits(0);
        assert_eq!(world.read("home/recovered.jsonl"), text);
    }
}
