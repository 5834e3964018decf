use std::fs;

use serde_json::json;

use super::{Rollout, id, imported};
use crate::world::World;

const LIST: &str = "home/.codex/session_index.jsonl";

/// Names a thread as Codex does, and returns the new line.
pub fn rename(world: &World, thread: u8, name: &str) -> String {
    let list = fs::read_to_string(world.path(LIST)).unwrap_or_default();
    let line = json!({ "id": id(thread), "thread_name": name, "updated_at": list.len() });
    world.write(LIST, format!("{list}{line}\n"));
    format!("{line}\n")
}

fn two_threads() -> [Rollout; 2] {
    [Rollout::new(1).turn(2, "Plan beds"), Rollout::new(3).turn(4, "Plan paths")]
}

/// The text of the sidecar that holds a thread's name.
fn archived_line(world: &World, thread: u8) -> String {
    let to = tempfile::tempdir_in(world.path("")).unwrap();
    let restored = world.json(&["restore", &id(thread), "--to", to.path().to_str().unwrap()]);
    fs::read_to_string(restored["sidecars"][0].as_str().unwrap()).unwrap()
}

#[test]
fn each_renaming_archives_that_threads_last_line_and_no_other() {
    let world = imported(&two_threads().each_ref());
    rename(&world, 3, "Gravel");
    world.json(&["import"]);
    for name in ["A long name for beds", "Beds", "A long name for beds"] {
        let line = rename(&world, 1, name);
        rename(&world, 1, " ");
        assert_eq!(world.json(&["import"])["unchanged"], 1);
        assert_eq!(world.json(&["import"])["unchanged"], 2);
        assert_eq!(archived_line(&world, 1), line);
        assert_eq!(world.json(&["show", &id(1)])["title"], name);
        assert_eq!(world.json(&["search", name, "--sessions"])[0]["title"], name);
        assert_eq!(world.json(&["search", "gravel"])[0]["sessionId"], id(3));
    }
    world.json(&["purge", &id(3), "--yes"]);
    rename(&world, 3, "Gravel again");
    world.json(&["import"]);
    world.hoarder(&["grep", "Gravel"]).exits(1);
    world.json(&["verify"]);
}

#[test]
fn a_restore_only_appends_a_name_that_the_list_lacks() {
    let threads = two_threads();
    let world = imported(&threads.each_ref());
    let old = rename(&world, 1, "Old");
    world.json(&["import"]);
    let [new, other] = [rename(&world, 1, "New"), rename(&world, 3, "Other")];
    world.json(&["import"]);
    let later = new.replace("New", "Not archived");
    for (before, added) in
        [("{\"id", format!("\n{new}")), (&old, new.clone()), (&new, String::new())]
    {
        world.write(LIST, before);
        // A machine that has missed a renaming does not undo it.
        assert_eq!(world.json(&["import"])["unchanged"], 2);
        world.json(&["restore", &id(1)]);
        assert_eq!(world.read(LIST), before.to_owned() + &added);
    }
    world.write(LIST, &later);
    fs::remove_file(world.path(threads[0].path())).unwrap();
    world.json(&["restore", &id(1)]);
    assert_eq!(world.read(LIST), later);

    fs::remove_dir_all(world.path("home/.codex")).unwrap();
    world.json(&["restore", "--all"]);
    assert!([new.clone() + &other, other + &new].contains(&world.read(LIST)));
    assert_eq!(world.json(&["import"])["unchanged"], 2);
}

#[test]
fn a_briefs_heading_is_no_name() {
    let world = imported(&two_threads().each_ref());
    rename(&world, 1, "Handoff by Session Hoarder Continue from Pi: Plan…");
    world.json(&["import"]);
    assert_eq!(world.json(&["show", &id(1)])["title"], "Plan beds");
}
