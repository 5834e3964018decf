//! `resume`, and sessions that go back and forth between two machines.

use std::{fs, path::Path};

use serde_json::Value;

use crate::{
    fixtures::{file, session_in},
    layouts::{self, FORK, PARENT},
    world::World,
};

/// A session in the folder `work`, as it is after each of these prompts.
fn text(world: &World, prompts: &[&str]) -> String {
    fs::create_dir_all(world.path("work")).unwrap();
    session_in(&world.path("work"), "one", prompts)
}

/// Archives a state of the session as a pull would bring it, with no file here.
fn arrives(world: &World, text: &str) {
    let path = world.write("elsewhere/one.jsonl", text);
    world.json(&["import", "elsewhere"]);
    fs::remove_file(path).unwrap();
}

fn beside(path: &Path) -> usize {
    fs::read_dir(path.parent().unwrap()).unwrap().count()
}

#[test]
fn a_stale_file_gains_what_it_lacks_round_after_round() {
    for command in [&["resume", "one", "--print"][..], &["restore", "one"], &["restore", "--all"]] {
        let (world, mut prompts) = (World::new(), vec![]);
        for _ in 0..4 {
            prompts.push("here");
            let path = world.write(file("one"), text(&world, &prompts));
            world.json(&["import"]);
            prompts.push("there");
            arrives(&world, &text(&world, &prompts));
            world.json(command);
            assert_eq!((world.read(&path), beside(&path)), (text(&world, &prompts), 1));
        }
        assert_eq!(world.json(&["log", "one"]).as_array().unwrap().len(), 8);
    }
}

#[test]
fn a_file_that_went_its_own_way_is_kept_and_so_is_the_other_version() {
    let world = World::new();
    let path = world.write(file("one"), text(&world, &["start"]));
    world.json(&["import"]);
    arrives(&world, &text(&world, &["start", "there"]));
    let own = text(&world, &["start", "here"]);
    world.write(&path, &own);
    for _ in 0..2 {
        let report = world.hoarder(&["restore", "one"]).exits(0).to_string();
        assert!(report.contains("two machines. Both are kept"), "{report}");
        assert_eq!((world.read(&path), beside(&path)), (own.clone(), 2));
    }
    let resume = world.json(&["resume", "one", "--print"]);
    assert_eq!(resume["path"], path.to_str().unwrap());
    assert!(resume["advice"][0].as_str().unwrap().contains("also continued elsewhere"), "{resume}");
}

#[test]
fn a_second_version_of_a_thread_stays_out_of_the_folders_that_codex_reads() {
    let world = layouts::imported();
    let is_fork = |(name, _): &(String, _)| name.contains(FORK);
    let (name, bytes) = layouts::files(&world).into_iter().find(is_fork).unwrap();
    world.write(name, String::from_utf8(bytes).unwrap().replace("fork prompt", "other words"));
    let copy = world.json(&["restore", FORK])["path"].to_string();
    assert!(copy.contains(".codex/restored_copies/"), "{copy}");
}

#[test]
fn a_session_from_another_home_goes_to_the_chosen_folder_and_stays_there() {
    let world = layouts::imported();
    layouts::wipe(&world);
    let refusal = world.hoarder(&["resume", PARENT, "--print"]).exits(2).to_string();
    assert!(refusal.contains("/srv/demo/proj") && refusal.contains("--cwd DIR"), "{refusal}");
    assert_eq!(layouts::files(&world), []);

    let folder = world.path("my app");
    fs::create_dir(&folder).unwrap();
    let restored = world.json(&["restore", PARENT, "--cwd", "my app"]);
    assert!(restored["path"].as_str().unwrap().ends_with(&format!("-my-app/{PARENT}.jsonl")));
    let line = world.json(&["resume", PARENT, "--print"])["command"].clone();
    assert_eq!(line, format!("cd '{}' && claude --resume {PARENT}", folder.display()));
    let report = world.hoarder(&["restore", FORK, "--cwd", "my app"]).to_string();
    assert!(report.contains(&format!("start it with `hoarder resume {FORK}`")), "{report}");
}

#[test]
fn a_session_that_is_moved_to_another_folder_takes_its_latest_turns_along() {
    let world = World::new();
    world.write(file("one"), text(&world, &["archived"]));
    world.json(&["import"]);
    world.write(file("one"), text(&world, &["archived", "not yet"]));
    let restored = world.json(&["restore", "one", "--cwd", "tmp"]);
    assert_eq!(world.read(restored["path"].as_str().unwrap()), world.read(file("one")));
    assert!(
        restored["advice"].to_string().contains("is archived, so you can delete"),
        "{restored}"
    );
    assert_eq!(restored["folder"], world.path("work").to_str().unwrap());
}

#[test]
fn a_session_from_another_home_goes_to_its_place_in_this_machines_clone() {
    let world = World::new();
    let clone = |name: &str| {
        fs::create_dir_all(world.path(name).join("web")).unwrap();
        for args in [&["init", "-q"][..], &["remote", "add", "origin", "git@example.com:a/app"]] {
            world.run(world.command("git", args).current_dir(world.path(name))).exits(0);
        }
        world.path(name)
    };
    arrives(&world, &session_in(&clone("old/app").join("web"), "one", &["hello"]));
    fs::remove_dir_all(world.path("old")).unwrap();
    fs::remove_dir_all(world.path("agent/session-hoarder/cache")).unwrap();
    let new = clone("new/code");
    world.write(file("two"), session_in(&new, "two", &["hello"]));
    world.json(&["import"]);

    let restored = world.json(&["restore", "one"]);
    assert_eq!(restored["folder"], new.join("web").to_str().unwrap());
    assert!(restored["path"].as_str().unwrap().contains("-new-code-web--/"), "{restored}");
}

#[cfg(unix)]
#[test]
fn the_agent_runs_in_the_folder_after_what_it_needs_and_gives_the_exit_status() {
    use std::os::unix::fs::PermissionsExt;

    use crate::{layouts::ARCHIVED, world::HOARDER};

    let world = layouts::imported();
    layouts::wipe(&world);
    let args = ["resume", ARCHIVED, "--cwd", "tmp", "--", "go on"];
    let resume = || world.run(world.command(HOARDER, &args).env("PATH", world.path("bin")));
    assert!(resume().exits(2).to_string().contains("`codex` is not on PATH"));
    assert_eq!(layouts::files(&world), []);

    let script = "#!/bin/sh\necho \"$PWD: $*\"\n[ $1 = unarchive ] || exit 7\n";
    fs::set_permissions(world.write("bin/codex", script), fs::Permissions::from_mode(0o755))
        .unwrap();
    assert_eq!(
        resume().to_string(),
        format!(
            "$WORLD/tmp: unarchive {ARCHIVED}\n$WORLD/tmp: resume {ARCHIVED} -C $WORLD/tmp go on\n[exit status: 7]"
        )
    );
}

#[test]
fn bad_input_is_explained_and_changes_no_file() {
    let world = layouts::imported();
    layouts::wipe(&world);
    world.write("file", "");
    for (args, status, cause) in [
        (&["resume", "unknown"][..], 1, "unknown"),
        (&["resume", "agent-a1", "--cwd", "."], 2, "resume its parent"),
        (&["resume", FORK, "--cwd", "missing"], 2, "missing is not a folder"),
        (&["restore", FORK, "--cwd", "file"], 2, "file is not a folder"),
        (&["restore", FORK, "--cwd", ".", "--to", "out"], 2, "--to"),
        (&["restore", "--all", "--cwd", "."], 2, "--cwd"),
    ] {
        let report = world.hoarder(args).exits(status).to_string();
        assert!(report.contains(cause), "{report}");
        assert_eq!(layouts::files(&world), []);
    }
    assert_eq!(
        world.json(&["resume", FORK, "--print", "--cwd", "."])["advice"],
        Value::Array(vec![])
    );
}
