//! Which project a session belongs to, and `--project`.

use std::{fs, path::Path};

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{
    claude::{self, call, reply, result, user, with},
    fixtures::{ARCHIVE, column, file, session_in},
    world::World,
};

fn git(world: &World, folder: &str, args: &[&str]) {
    fs::create_dir_all(world.path(folder)).unwrap();
    let who = ["-C", folder, "-c", "user.name=t", "-c", "user.email=t@example.invalid"];
    world.run(&mut world.command("git", &[&who, args].concat())).exits(0);
}

fn repository(world: &World, folder: &str) {
    git(world, folder, &["init", "-q"]);
    git(world, folder, &["commit", "-q", "--allow-empty", "-m", folder]);
}

fn archive(world: &World, id: &str, cwd: impl AsRef<Path>, prompt: &str) {
    world.write(file(id), session_in(&world.path(cwd), id, &[prompt]));
    world.json(&["import"]);
}

/// Each session's project, in the order of their ids.
fn projects(world: &World) -> Value {
    let mut sessions = world.json(&["sessions"]);
    sessions.as_array_mut().unwrap().sort_by_key(|session| session["id"].to_string());
    column(&sessions, "project")
}

#[test]
fn folders_with_one_name_stay_apart_and_each_is_found_by_its_name() {
    let world = World::new();
    for (id, cwd) in [("a", "/srv/사과/app"), ("b", "/srv/포도/app"), ("c", "/srv/shed")] {
        archive(&world, id, cwd, "Always use pnpm");
    }
    assert_eq!(projects(&world), json!(["사과/app", "포도/app", "shed"]));
    assert_eq!(world.json(&["stats", "--by", "project"])["groups"].as_array().unwrap().len(), 3);
    world.json(&["memory", "learn", "--all"]);
    for command in [&["search", "pnpm"][..], &["grep", "pnpm"]] {
        let found = world.json(&[command, &["--project", "포도/app"]].concat());
        assert_eq!(column(&found, "sessionId"), json!(["b"]));
    }
    assert_eq!(world.json(&["stats", "--project", "SHED"])["sessions"], 1);
    world.json(&["memory", "remember", "The key is under the pot", "--project", "shed"]);
    assert_eq!(world.json(&["memory", "recall", "--project", "shed"]).as_array().unwrap().len(), 2);
    assert_eq!(
        world.json(&["memory", "recall", "--project", "사과/app"]).as_array().unwrap().len(),
        1
    );

    assert_snapshot!(world.hoarder(&["sessions", "--project", "app"]), @r"
    [stderr]
    error: app matches several projects: 사과/app, 포도/app
    hint: `hoarder stats --by project` lists the projects' names
    [exit status: 2]
    ");
    for command in
        [&["sessions"][..], &["stats"], &["secrets"], &["search", "x"], &["memory", "recall"]]
    {
        for unknown in ["shedd", "/srv/shedd"] {
            let ran = world.hoarder(&[command, &["--project", unknown]].concat()).exits(2);
            assert!(ran.to_string().contains("did you mean shed?"), "{ran}");
        }
    }
}

#[test]
fn a_removed_worktree_belongs_to_the_project_above_it() {
    let world = World::new();
    repository(&world, "code/cli");
    git(&world, "code/cli", &["remote", "add", "origin", "git@example.com:acme/cli.git"]);
    repository(&world, "home");
    let folders = [
        "code/cli/trees/1",
        "/srv/api/.worktrees/1",
        "/srv/api/.claude/worktrees/fix/src",
        "/srv/api.worktrees/2",
        // Neither a repository of dotfiles nor a folder that merely has sessions holds projects.
        "home/gone",
        "/srv",
        "/srv/notes",
        "/srv/notes/worktrees/2",
        // These hold the worktrees of many repositories.
        "/srv/code/.worktrees/alpha",
        "home/.claude/worktrees/beta",
    ];
    for (number, cwd) in folders.into_iter().enumerate() {
        archive(&world, &format!("s{number}"), cwd, "hello");
    }
    assert_eq!(
        projects(&world),
        json!(["acme/cli", "api", "api", "api", "gone", "srv", "notes", "notes", "alpha", "beta"])
    );
    assert_eq!(column(&world.json(&["sessions", "--project", "code/cli"]), "id"), json!(["s0"]));
    assert_eq!(world.json(&["stats", "--project", "/srv/api"])["sessions"], 3);
}

#[test]
fn a_repository_without_a_remote_keeps_its_memory_in_a_worktree_and_after_a_rename() {
    let world = World::new();
    for folder in ["shed", "other"] {
        repository(&world, folder);
    }
    archive(&world, "a", "shed", "Always use pnpm in this project");
    archive(&world, "z", "other", "hello");
    world.json(&["memory", "learn", "--all"]);
    world.json(&["memory", "remember", "pnpm is pinned", "--project", "shed"]);
    let recalled = |folder: &str| {
        let recall = ["memory", "recall", "pnpm", "--json", "--project", &format!("./{folder}")];
        world.hoarder(&recall).json().as_array().unwrap().len()
    };
    git(&world, "shed", &["worktree", "add", "-q", "../shed-wt"]);
    assert_eq!([recalled("shed-wt"), recalled("other")], [2, 0]);
    archive(&world, "b", "shed-wt", "hello");
    assert_eq!(projects(&world), json!(["shed", "shed", "other"]));

    fs::rename(world.path("shed"), world.path("barn")).unwrap();
    assert_eq!(recalled("barn"), 2);
    archive(&world, "c", "barn", "hello");
    fs::remove_dir_all(world.path(format!("{ARCHIVE}/cache"))).unwrap();
    world.json(&["index", "rebuild"]);
    assert_eq!(projects(&world), json!(["barn", "barn", "barn", "other"]));

    git(&world, "barn", &["remote", "add", "origin", "https://example.com/acme/barn"]);
    archive(&world, "d", "barn", "hello");
    assert_eq!(
        projects(&world),
        json!(["acme/barn", "acme/barn", "acme/barn", "acme/barn", "other"])
    );
    assert_eq!(recalled("barn"), 2);
}

#[test]
fn clones_on_other_machines_are_joined_by_the_remote_that_git_printed() {
    let world = World::new();
    let pushed = |command: &str, remote: &str| {
        let push = reply("msg_1", &call("Bash", &json!({ "command": command })), &json!({}));
        vec![user("Push"), push, result(&format!("To {remote}\n * [new branch] a -> a"), false)]
    };
    let on_branch = vec![with(user("Hello"), &json!({ "gitBranch": "main" }))];
    let sessions = [
        ("/a/cli", pushed("git push", "example.com:acme/cli.git")),
        ("/a/cli", on_branch.clone()),
        (
            "/b/tool",
            pushed("cd /b/tool && git push -u origin a 2>&1", "https://example.com/acme/cli"),
        ),
        ("/c/notes", pushed("cd /a/cli && git push", "example.com:acme/cli.git")),
        ("/d/fork", pushed("git push upstream", "example.com:acme/cli.git")),
        ("/e/mono", on_branch),
        ("/e/mono/packages/web", vec![user("Hello")]),
    ];
    for (number, (cwd, lines)) in sessions.iter().enumerate() {
        claude::write(&world, &format!("{number}{}", &claude::ID[1..]), cwd, lines);
    }
    world.json(&["import"]);
    assert_eq!(
        projects(&world),
        json!(["acme/cli", "acme/cli", "acme/cli", "notes", "fork", "mono", "mono"])
    );

    for number in [0, 2] {
        world.hoarder(&["purge", &format!("{number}{}", &claude::ID[1..]), "--yes"]).exits(0);
    }
    let index = fs::read(world.path(format!("{ARCHIVE}/index.db"))).unwrap();
    assert!(!String::from_utf8_lossy(&index).contains("acme/cli"));
    assert_eq!(projects(&world), json!(["cli", "notes", "fork", "mono", "mono"]));
}

#[test]
fn a_new_repository_in_a_renamed_ones_folder_is_another_project() {
    let world = World::new();
    let later = |id: &str, cwd: &str, month: &str, prompt| {
        let text = session_in(&world.path(cwd), id, &[prompt]).replace("2026-03", month);
        world.write(file(id), text);
        world.json(&["import"]);
    };
    repository(&world, "app");
    archive(&world, "a", "app", "Always use pnpm");
    fs::rename(world.path("app"), world.path("shop")).unwrap();
    later("b", "shop", "2026-04", "hello");
    git(&world, "app", &["init", "-q"]);
    git(&world, "app", &["commit", "-q", "--allow-empty", "-m", "another"]);
    later("c", "app", "2026-05", "Always use yarn");
    assert_eq!(projects(&world), json!(["shop", "shop", "app"]));
    world.json(&["memory", "learn", "--all"]);
    let recalled = world.json(&["memory", "recall", "--project", "./shop"]);
    assert_eq!(column(&recalled, "text"), json!(["Always use pnpm"]));
}

#[test]
fn a_recorded_remote_counts_as_renamed_only_if_the_clone_has_its_commit() {
    let world = World::new();
    repository(&world, "backend");
    git(&world, "backend", &["remote", "add", "origin", "git@example.com:globex/backend"]);
    let head =
        world.run(&mut world.command("git", &["-C", "backend", "rev-parse", "HEAD"])).output.stdout;
    let commits = [("initech", String::from_utf8(head).unwrap()), ("acme", "1".repeat(40))];
    for (number, (owner, commit)) in commits.iter().enumerate() {
        let git = json!({ "repository_url": format!("git@example.com:{owner}/backend"), "commit_hash": commit.trim() });
        let meta = json!({ "id": format!("t{number}"), "cwd": world.path("backend"), "git": git });
        let header =
            json!({ "timestamp": "2026-03-01T10:00:00Z", "type": "session_meta", "payload": meta });
        world.write(format!("home/.codex/sessions/rollout-{number}.jsonl"), format!("{header}\n"));
    }
    world.json(&["import"]);
    assert_eq!(projects(&world), json!(["globex/backend", "acme/backend"]));
}

#[test]
fn a_repository_that_moved_is_one_project_once_its_folder_uses_the_new_remote() {
    let world = World::new();
    let push = |number: u8, output: &str| {
        let push = reply("msg_1", &call("Bash", &json!({ "command": "git push" })), &json!({}));
        claude::write(
            &world,
            &format!("{number}{}", &claude::ID[1..]),
            "/a/cli",
            &[user("Push"), push, result(output, false)],
        );
        world.json(&["import"]);
    };
    let notice = "remote: This repository moved. Please use the new location:\nremote:   git@example.com:new/cli.git";
    push(0, &format!("{notice}\nTo example.com:old/cli.git"));
    assert_eq!(projects(&world), json!(["old/cli"]));
    push(1, "To example.com:new/cli.git");
    assert_eq!(projects(&world), json!(["new/cli", "new/cli"]));
}
