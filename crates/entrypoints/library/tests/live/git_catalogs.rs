//! Where and when a project gets catalogs, and what they may hold and touch.

use std::{
    fs::{self, File},
    os::unix::fs::symlink,
    time::UNIX_EPOCH,
};

use serde_json::json;
use session_hoarder::{Digest, Error, Following, GitCatalogs, Warning};

use crate::{
    agent::Agent,
    helpers::{git, remove, snapshot, text},
    repository::{SETTINGS, catalog_file, json_in},
    support::{World, append, bash_result, prompt, read, write},
};

#[tokio::test]
async fn before_the_first_commit_a_catalog_names_the_branch_and_no_head() {
    let world = World::with_catalogs().await;
    let path = world.session("a");
    assert!(world.checkpoint(&path).await.warnings.is_empty());
    let catalog = json_in(&catalog_file(&world.project(), "a"));
    assert_eq!(catalog["git"], json!({ "branch": "main", "detached": false, "dirty": true }));
    assert_eq!(catalog["sessionObject"]["digest"], json!(Digest::of(read(&path))));
}

#[tokio::test]
async fn a_commit_alone_changes_no_catalog_and_the_next_revision_names_it() {
    let world = World::with_catalogs().await;
    let (path, file) = (world.session("a"), catalog_file(&world.project(), "a"));
    world.checkpoint(&path).await;
    let committed = read(&file);
    world.commit_all();
    world.checkpoint(&path).await;
    assert_eq!(read(&file), committed);

    // The second round shows that a changed catalog does not make the worktree dirty.
    for text in ["two", "three"] {
        append(&path, prompt(text));
        world.checkpoint(&path).await;
    }
    let head = text(&world.project().join(".git/refs/heads/main"));
    let state = json!({ "head": head.trim(), "branch": "main", "detached": false, "dirty": false });
    assert_eq!((&json_in(&file)["git"], &json_in(&file)["revision"]), (&state, &json!(3)));
}

#[tokio::test]
async fn from_a_subfolder_settings_and_catalogs_go_to_the_top() {
    let world = World::with_repository();
    let below = world.folder("widget/src/deep");
    write(&world.project().join(SETTINGS), r#"{ "debounceMs": 2000 }"#);
    let settings = world.hoarder().set_git_catalog(&below, true).await.unwrap();
    assert_eq!(settings, world.project().join(SETTINGS));
    assert_eq!(json_in(&settings), json!({ "debounceMs": 2000, "gitCatalogEnabled": true }));

    world.checkpoint(&world.session_in(&below, "a")).await;
    assert!(catalog_file(&world.project(), "a").exists() && !below.join(".pi").exists());
}

#[tokio::test]
async fn a_linked_worktree_shares_the_consent_and_gets_its_own_catalogs() {
    let world = World::with_catalogs().await;
    world.commit_all();
    git(&world.project(), &["worktree", "add", "--detach", "../linked"]);
    let linked = world.home.join("linked");
    world.checkpoint(&world.session_in(&linked, "a")).await;
    assert_eq!(json_in(&catalog_file(&linked, "a"))["git"]["detached"], true);
    assert!(!catalog_file(&world.project(), "a").exists());
}

#[tokio::test]
async fn a_committed_setting_counts_in_a_clone_only_with_saved_trust() {
    let world = World::with_catalogs().await;
    world.commit_all();
    git(&world.home, &["clone", "widget", "clone"]);
    let clone = world.home.join("clone");
    let path = world.session_in(&clone, "a");
    let following = Following { cwd: clone.clone(), ..world.following(&path) };
    let agent = Agent::start(&world.hoarder(), following);
    agent.live.sync().await.unwrap();
    assert_eq!(agent.live.status().await.unwrap().git_catalogs, GitCatalogs::Unconfirmed);
    assert!(!catalog_file(&clone, "a").exists());

    write(&world.agent().join("trust.json"), json!({ clone.to_str().unwrap(): true }).to_string());
    agent.live.sync().await.unwrap();
    assert!(catalog_file(&clone, "a").exists());
}

#[tokio::test]
async fn distrust_overrules_consent() {
    let world = World::with_catalogs().await;
    let (path, project) = (world.session("a"), world.project());
    let following = Following { trusted: false, ..world.following(&path) };
    Agent::start(&world.hoarder(), following).live.sync().await.unwrap();
    assert!(!catalog_file(&project, "a").exists());

    let trust = json!({ project.to_str().unwrap(): false });
    write(&world.agent().join("trust.json"), trust.to_string());
    world.checkpoint(&path).await;
    assert!(!catalog_file(&project, "a").exists());
    let refusal = world.hoarder().set_git_catalog(&project, true).await;
    assert!(matches!(refusal, Err(Error::Untrusted(_))), "{refusal:?}");
}

#[tokio::test]
async fn a_folder_that_links_out_of_the_worktree_is_a_warning_and_gets_nothing() {
    for (link, target) in [
        (".pi/session-hoarder", "outside"),
        (".pi/session-hoarder/catalog", "outside"),
        (".pi/session-hoarder/catalog", "widget/.git/hooks"),
    ] {
        let world = World::with_catalogs().await;
        let (link, target) = (world.project().join(link), world.folder(target));
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        symlink(&target, link).unwrap();
        let before = snapshot(&target);

        let checkpoint = world.checkpoint(&world.session("a")).await;
        assert!(matches!(checkpoint.warnings[..], [Warning::GitCatalog(_)]), "{checkpoint:?}");
        assert_eq!(snapshot(&target), before);
        assert_eq!(world.ids().await, ["a"]);
    }
}

#[tokio::test]
async fn a_file_that_links_out_of_the_worktree_is_not_written_through() {
    let world = World::with_catalogs().await;
    let (outside, file) = (world.home.join("outside.json"), catalog_file(&world.project(), "a"));
    write(&outside, "{}");
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    symlink(&outside, &file).unwrap();
    world.checkpoint(&world.session("a")).await;
    assert!(!file.is_symlink());

    remove(&world.project().join(SETTINGS));
    symlink(&outside, world.project().join(SETTINGS)).unwrap();
    let refusal = world.hoarder().set_git_catalog(world.project(), true).await;
    assert!(matches!(refusal, Err(Error::LeavesWorktree(_))), "{refusal:?}");
    assert_eq!(text(&outside), "{}");
}

#[tokio::test]
async fn nothing_in_the_git_folder_changes_even_if_the_index_is_stale() {
    let world = World::with_repository();
    let code = world.project().join("code.txt");
    write(&code, "code");
    world.commit_all();
    File::open(&code).unwrap().set_modified(UNIX_EPOCH).unwrap();
    let before = snapshot(&world.project().join(".git"));

    world.hoarder().set_git_catalog(world.project(), true).await.unwrap();
    world.checkpoint(&world.session("a")).await;
    assert!(catalog_file(&world.project(), "a").exists());
    assert!(snapshot(&world.project().join(".git")) == before);
}

#[tokio::test]
async fn a_catalog_holds_no_text_path_credential_or_error() {
    let world = World::with_catalogs().await;
    git(&world.project(), &["remote", "add", "origin", "https://me:PRIVATE@example.com/a/b.git"]);
    let s3 = json!({
        "targetId": "backup", "bucket": "bucket", "region": "us-east-1",
        "endpoint": "http://127.0.0.1:1/PRIVATE", "profile": "PRIVATE",
    });
    world.configure(&json!({ "s3": s3 }));
    let (path, gone) = (world.session("a"), world.spill(2, ""));
    remove(&gone);
    append(&path, prompt("PRIVATE") + &bash_result("e1", &world.spill(1, "PRIVATE")));
    append(&path, bash_result("e2", &gone));
    world.checkpoint(&path).await;

    let file = catalog_file(&world.project(), "a");
    assert_eq!(json_in(&file)["artifacts"].as_array().unwrap().len(), 1);
    let text = text(&file);
    assert!(!text.contains("PRIVATE") && !text.contains('/'), "{text}");
}
