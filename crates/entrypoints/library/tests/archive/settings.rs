//! What the user's and a project's settings do to archiving.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use session_hoarder::{Error, ImportOptions, Warning};

use crate::{
    helpers::remove,
    support::{World, append, prompt, write},
};

pub fn configure_project(folder: &Path, settings: &Value) -> PathBuf {
    let file = folder.join(".pi/session-hoarder.json");
    write(&file, settings.to_string());
    file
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
async fn the_other_settings_of_an_untrusted_project_are_ignored() {
    for settings in [json!({ "debounceMs": -1 }), json!({ "storageRoot": "x" }), json!("no object")]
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
async fn an_archive_whose_disk_is_away_is_not_started_again() {
    // The disk's folder may be gone too, or stay as an empty mount point.
    for (root, mount_point_stays) in [("disk/hoard", false), ("disk/hoard", true), ("disk", true)] {
        let world = World::new();
        let (disk, away) = (world.home.join("disk"), world.home.join("away"));
        world.configure(&json!({ "storageRoot": world.home.join(root) }));
        let (path, hoarder) = (world.session("a"), world.hoarder());
        hoarder.checkpoint(&path).await.unwrap();
        std::fs::rename(&disk, &away).unwrap();
        if mount_point_stays {
            world.folder("disk");
        }

        for hoarder in [hoarder, world.hoarder()] {
            let errors = [
                hoarder.import(ImportOptions::default()).await.unwrap_err(),
                hoarder.status().await.unwrap_err(),
                hoarder.verify().await.unwrap_err(),
            ];
            errors.iter().for_each(|error| assert_names(error, &world.home.join(root), "mounted"));
        }
        assert!(crate::helpers::below(&disk).is_empty());

        std::fs::rename(&away, &disk).unwrap();
        assert_eq!(world.ids().await, ["a"]);
    }
}

#[tokio::test]
async fn a_lost_archive_is_started_again_once_its_record_is_deleted() {
    let world = World::new();
    std::os::unix::fs::symlink(world.folder("disk"), world.archive()).unwrap();
    world.session("a");
    world.import().await;
    remove(&world.home.join("disk"));
    world.folder("disk");

    let error = world.hoarder().status().await.unwrap_err();
    let Error::ArchiveMissing { record, .. } = &error else { panic!("{error:?}") };
    remove(record);
    world.import().await;
    assert_eq!(world.ids().await, ["a"]);
}

#[tokio::test]
async fn a_file_that_may_be_in_an_extra_root_is_not_taken_for_the_users_own() {
    let world = World::new();
    let (own, colleague) = (world.session("own"), world.home.join("team/b.jsonl"));
    write(&colleague, crate::support::header("b", &world.project()));
    let file = world.agent().join("extensions/session-search.json");
    let root = json!({ "path": world.home.join("team"), "upload": "no" });
    write(&file, json!({ "extraRoots": [root] }).to_string());

    assert_names(&world.hoarder().checkpoint(&colleague).await.unwrap_err(), &file, "extraRoots");
    assert!(world.checkpoint(&own).await.saved().is_some());
}
