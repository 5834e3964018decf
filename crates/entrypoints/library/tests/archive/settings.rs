//! What the user's and a project's settings do to archiving.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use session_hoarder::{Error, ImportOptions, Outcome, Skip, Warning};

use crate::{
    helpers::{git, remove},
    support::{World, append, prompt, write},
};

fn configure_project(folder: &Path, settings: &Value) -> PathBuf {
    let file = folder.join(".pi/session-hoarder.json");
    write(&file, settings.to_string());
    file
}

fn opt_out(folder: &Path) -> PathBuf {
    configure_project(folder, &json!({ "enabled": false }))
}

/// Both ways of archiving leave out `path`, and say which folder opted out.
async fn assert_opted_out(world: &World, path: &Path, folder: &Path) {
    let skipped = Outcome::Skipped(Skip::OptedOut(folder.to_owned()));
    assert_eq!(world.checkpoint(path).await.outcome, skipped);
    let import = world.import().await;
    assert_eq!(import.checkpoints.iter().find(|it| it.path == path).unwrap().outcome, skipped);
}

#[track_caller]
fn assert_names(message: &impl ToString, file: &Path, key: &str) {
    let message = message.to_string();
    assert!(message.contains(file.to_str().unwrap()) && message.contains(key), "{message}");
}

#[tokio::test]
async fn the_storage_root_may_be_absolute_in_the_home_or_beside_the_settings() {
    let world = World::new();
    world.session("a");
    for (setting, root) in [
        (json!(world.home.join("absolute")), world.home.join("absolute")),
        (json!("~/hoard"), world.home.join("hoard")),
        (json!("./relative"), world.agent().join("relative")),
    ] {
        world.configure(&json!({ "storageRoot": setting }));
        world.import().await;
        assert_eq!(world.hoarder().root(), root);
        assert!(root.join("catalog").is_dir() && !world.archive().exists());
    }
}

#[test]
fn settings_that_do_not_tell_where_the_archive_is_open_nothing() {
    let world = World::new();
    for (settings, named) in
        [(json!({ "storageRoot": "~bob/x" }), "storageRoot"), (json!([]), "JSON")]
    {
        let file = world.configure(&settings);
        assert_names(&world.builder().open().unwrap_err(), &file, named);
    }
}

#[tokio::test]
async fn a_global_switch_or_fault_stops_collection_but_not_restoring() {
    let world = World::new();
    let (path, states) = world.three_revisions("a").await;
    append(&path, prompt("not collected"));
    configure_project(&world.project(), &json!({ "enabled": true }));

    for (key, value) in
        [("enabled", json!(false)), ("enabled", json!("no")), ("debounceMs", json!(-1))]
    {
        let file = world.configure(&json!({ key: value }));
        let hoarder = world.hoarder();
        assert_names(&hoarder.import(ImportOptions::default()).await.unwrap_err(), &file, key);
        assert_names(&hoarder.checkpoint(&path).await.unwrap_err(), &file, key);
        assert_eq!(world.cat("a", None).await, states[2]);
    }
}

#[tokio::test]
async fn an_unknown_key_or_a_faulty_bucket_is_reported_and_archiving_goes_on() {
    let world = World::new();
    let global = world.configure(&json!({ "colour": 1, "storageTarget": "s3" }));
    let local = configure_project(&world.project(), &json!({ "flavour": 1 }));
    let checkpoint = world.checkpoint(&world.session("a")).await;

    assert!(checkpoint.saved().is_some());
    let [Warning::Settings(problem)] = &checkpoint.warnings[..] else { panic!("{checkpoint:?}") };
    assert_names(problem, &local, "flavour");
    let problems = world.hoarder().status().await.unwrap().problems;
    assert_eq!(problems.len(), 3);
    assert_names(&problems[0], &global, "colour");
    assert_names(&problems[1], &global, "s3");
}

#[tokio::test]
async fn a_projects_fault_or_choice_of_storage_stops_only_that_project() {
    let world = World::new();
    let elsewhere = world.home.join("elsewhere");
    world.session("faulty");
    world.session_in(&world.folder("fine"), "fine");
    for (key, value) in [
        ("enabled", json!("false")),
        ("debounceMs", json!(1.5)),
        ("storageRoot", json!(elsewhere)),
        ("storageTarget", json!("s3")),
        ("s3", json!({})),
    ] {
        let file = configure_project(&world.project(), &json!({ key: value }));
        let import = world.import_with_failures().await;
        let [(_, error @ Error::Settings(_))] = &import.failures[..] else { panic!("{import:?}") };
        assert_names(error, &file, key);
        assert_eq!(world.ids().await, ["fine"]);
    }
    assert!(!elsewhere.exists());
}

#[tokio::test]
async fn the_settings_of_an_untrusted_project_are_ignored() {
    for settings in [json!({ "enabled": false }), json!({ "storageRoot": "x" }), json!("no object")]
    {
        let world = World::new();
        configure_project(&world.project(), &settings);
        let trust = json!({ world.home.to_str().unwrap(): false });
        write(&world.agent().join("trust.json"), trust.to_string());
        let checkpoint = world.checkpoint(&world.session("a")).await;
        assert!(checkpoint.saved().is_some() && checkpoint.warnings.is_empty(), "{checkpoint:?}");
    }
}

#[tokio::test]
async fn an_opt_out_counts_at_the_sessions_folder_and_at_the_worktree_root() {
    for (name, archived) in [("widget", &[][..]), ("widget/src", &["top"])] {
        let world = World::new();
        git(&world.project(), &["init"]);
        configure_project(&world.project(), &json!({ "enabled": true }));
        configure_project(&world.folder("widget/src"), &json!({ "enabled": true }));
        let folder = world.folder(name);
        opt_out(&folder);
        world.session("top");
        let path = world.session_in(&world.folder("widget/src"), "below");

        assert_opted_out(&world, &path, &folder).await;
        assert_eq!(world.ids().await, archived);
        assert_eq!(world.objects().len(), archived.len());
        let status = world.hoarder().status().await.unwrap();
        assert_eq!((&status.opt_outs[0].folder, status.pending.len()), (&folder, 0));
    }
}

#[tokio::test]
async fn an_opt_out_outlasts_its_folder_and_the_cache() {
    let world = World::new();
    git(&world.project(), &["init"]);
    opt_out(&world.project());
    let seen = world.session("seen");
    world.import().await;
    remove(&world.project());
    world.lose_cache();

    let unseen = world.session_in(&world.project().join("src"), "unseen");
    for path in [seen, unseen] {
        assert_opted_out(&world, &path, &world.project()).await;
    }
    world.session_in(&world.home.join("widget-2"), "neighbour");
    world.import().await;
    assert_eq!(world.ids().await, ["neighbour"]);
}

#[tokio::test]
async fn an_opt_out_holds_for_a_file_that_lost_its_header() {
    for (met_before, folder_gone) in [(true, false), (false, false), (true, true), (false, true)] {
        let world = World::new();
        opt_out(&world.project());
        world.checkpoint(&world.session(if met_before { "a" } else { "b" })).await;
        let path = world.session("a");
        write(&path, prompt("private"));
        if folder_gone {
            remove(&world.project());
        }
        assert_opted_out(&world, &path, &world.project()).await;
    }
}

#[tokio::test]
async fn a_gone_worktrees_opt_out_covers_headerless_files_below_it_and_no_others() {
    let world = World::new();
    git(&world.project(), &["init"]);
    opt_out(&world.project());
    world.checkpoint(&world.session("seen")).await;
    remove(&world.project());
    let below = world.path_in(&world.project().join("src"), "below");
    write(&below, prompt("private"));
    write(&world.path_in(&world.home.join("widgets"), "other"), prompt("public"));

    assert_opted_out(&world, &below, &world.project()).await;
    assert_eq!(world.ids().await, ["other"]);
}

#[tokio::test]
async fn an_opt_out_stops_later_checkpoints_until_it_is_withdrawn() {
    let world = World::new();
    let (path, states) = world.three_revisions("a").await;
    let file = opt_out(&world.project());
    append(&path, prompt("private"));
    assert_opted_out(&world, &path, &world.project()).await;
    assert_eq!(world.cat("a", None).await, states[2]);

    remove(&file);
    assert_eq!(world.checkpoint(&path).await.saved().unwrap().revision, 4);
    remove(&world.project());
    assert!(world.checkpoint(&path).await.saved().is_some());
}

#[tokio::test]
async fn settings_saved_with_a_bom_and_crlf_count() {
    let world = World::new();
    let global = "\u{feff}{\r\n  \"storageRoot\": \"hoard\"\r\n}\r\n";
    write(&world.agent().join("session-hoarder.json"), global);
    write(&opt_out(&world.project()), "\u{feff}{\r\n  \"enabled\": false\r\n}\r\n");

    assert_eq!(world.hoarder().root(), world.agent().join("hoard"));
    assert_opted_out(&world, &world.session("a"), &world.project()).await;
}

#[tokio::test]
async fn a_mistyped_opt_out_outlasts_its_folder_too() {
    for typo in [r#"{"enabled":false,}"#, r#"{"enabled":"false"}"#] {
        let world = World::new();
        let path = world.session("a");
        crate::support::write(&world.project().join(".pi/session-hoarder.json"), typo);
        assert_eq!(world.import_with_failures().await.failures.len(), 1);

        std::fs::remove_dir_all(world.project()).unwrap();
        assert_opted_out(&world, &path, &world.project()).await;
    }
}
