//! `status` is never well while something is known to be wrong, and is once that is mended.

use std::fs;

use serde_json::json;
use session_hoarder::{Error, ImportOptions, Warning};

use crate::{
    helpers::{edit, remove},
    support::{World, append, bash_result, prompt, read, write},
};

async fn assert_well(world: &World) {
    let status = world.hoarder().status().await.unwrap();
    assert!(!status.needs_attention(), "{status:?}");
}

#[tokio::test]
async fn missing_objects_are_noticed_without_verifying() {
    let world = World::new();
    world.three_revisions("a").await;
    world.three_revisions("b").await;
    assert_well(&world).await;

    write(&world.segment("b", 2).await, "");
    assert_eq!(world.damaged().await, ["b"]);
    remove(&world.archive().join("objects"));
    assert_eq!(world.damaged().await, ["a", "b"]);
    let damage = &world.hoarder().status().await.unwrap().damage[0];
    assert_eq!(damage.command, "hoarder verify --repair");
    assert!(damage.message.ends_with("is missing (and 2 more)"), "{damage}");

    world.import().await;
    assert_well(&world).await;
}

#[tokio::test]
async fn corruption_is_remembered_whichever_command_met_it() {
    for command in ["verify", "cat", "show", "restore"] {
        let world = World::new();
        let (path, _) = world.three_revisions("a").await;
        world.three_revisions("b").await;
        let object = world.segment("a", 1).await;
        let intact = read(&object);
        write(&object, "not gzip");
        remove(&path);
        assert_well(&world).await;

        let hoarder = world.hoarder();
        let met = match command {
            "verify" => !hoarder.verify().await.unwrap().is_sound(),
            "cat" => hoarder.cat("a", None, Vec::new()).await.is_err(),
            "show" => hoarder.conversation("a").await.is_err(),
            _ => hoarder.restore("a", None, Default::default()).await.is_err(),
        };
        assert!(met, "{command}");
        world.import().await;
        hoarder.repair().await.unwrap();
        assert_eq!(world.damaged().await, ["a"], "{command}");

        write(&object, intact);
        assert_well(&world).await;
        assert!(crate::helpers::below(&world.archive().join("cache/health/suspects")).is_empty());
    }
}

#[tokio::test]
async fn a_purge_ends_the_report_of_damage_that_nothing_can_mend() {
    let world = World::new();
    remove(&world.three_revisions("a").await.0);
    write(&world.segment("a", 2).await, "not gzip");
    let hoarder = world.hoarder();
    hoarder.repair().await.unwrap();
    assert_eq!(world.damaged().await, ["a"]);
    hoarder.purge(hoarder.preview_purge("a").await.unwrap()).await.unwrap();
    assert_well(&world).await;
}

#[tokio::test]
async fn a_damaged_catalog_or_log_is_remembered_until_it_is_rebuilt() {
    for copy in 0..2 {
        let world = World::new();
        world.three_revisions("a").await;
        edit(&world.records("a").await[copy], r#""lines":3"#, r#""lines":9"#);
        world.hoarder().verify().await.unwrap();
        assert_eq!(world.damaged().await, ["a"]);
        world.hoarder().repair().await.unwrap();
        assert_well(&world).await;
    }
}

#[tokio::test]
async fn a_corrupt_object_of_no_session_is_reported_until_it_is_deleted() {
    let world = World::new();
    world.three_revisions("a").await;
    let stray = world.object(session_hoarder::Digest::of("stray"));
    write(&stray, "not gzip");
    world.hoarder().verify().await.unwrap();
    assert_eq!(world.damaged().await, [""]);
    remove(&stray);
    assert_well(&world).await;
}

#[tokio::test]
async fn known_corruption_is_healed_by_the_next_import_even_of_an_unchanged_file() {
    let world = World::new();
    let path = world.session("a");
    append(&path, bash_result("e1", &world.spill(1, "the whole output")));
    world.import().await;
    for object in world.objects().keys() {
        write(&world.archive().join("objects").join(object), "not gzip");
    }
    world.hoarder().verify().await.unwrap();

    assert_eq!(world.import().await.checkpoints[0].warnings, [Warning::StoredAgain(2)]);
    assert_well(&world).await;
    world.assert_sound().await;
}

#[tokio::test]
async fn a_revision_is_not_built_on_a_corrupt_segment() {
    // Decay, unlike a write, leaves a file's time as it was, and shows only when something reads it.
    for decayed in [false, true] {
        let world = World::new();
        let path = world.session("a");
        append(&path, prompt(&"x".repeat(2_000_000)));
        world.checkpoint(&path).await;
        let object = world.segment("a", 1).await;
        write(&object, "not gzip");
        if decayed {
            fs::File::open(&object).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
            let error = world.hoarder().cat("a", None, Vec::new()).await.unwrap_err();
            assert!(matches!(error, Error::ObjectCorrupt { .. }), "{error:?}");
        }
        append(&path, prompt("more"));
        assert!(world.checkpoint(&path).await.warnings.contains(&Warning::StoredAgain(1)));
        assert!(world.cat("a", None).await == read(&path));
    }
}

#[tokio::test]
async fn a_session_whose_catalog_and_log_are_both_gone_is_missed() {
    let world = World::new();
    world.three_revisions("kept").await;
    remove(&world.three_revisions("lost").await.0);
    ["catalog", "history"].iter().for_each(|folder| remove(&world.archive().join(folder)));
    assert_eq!(world.damaged().await, ["kept", "lost"]);

    let hoarder = world.hoarder();
    assert_eq!(hoarder.repair().await.unwrap().damage.len(), 1);
    assert_eq!(world.damaged().await, ["lost"]);
    hoarder.purge(hoarder.preview_purge("lost").await.unwrap()).await.unwrap();
    assert_well(&world).await;
}

#[tokio::test]
async fn status_says_when_the_archive_was_last_verified() {
    let world = World::new();
    world.three_revisions("a").await;
    assert_eq!(world.hoarder().status().await.unwrap().verified_at, None);
    let before = std::time::SystemTime::now().into();
    world.assert_sound().await;
    assert!(world.hoarder().status().await.unwrap().verified_at >= Some(before));
}

#[tokio::test]
async fn a_folder_that_failed_to_import_is_remembered_until_it_is_imported() {
    let world = World::new();
    for (folder, named) in [(world.agent().join("sessions"), false), (world.folder("old"), true)] {
        let options = ImportOptions {
            paths: named.then(|| folder.clone()).into_iter().collect(),
            since: None,
        };
        let deep = folder.join("d/".repeat(32));
        fs::create_dir_all(&deep).unwrap();
        assert_eq!(world.hoarder().import(options.clone()).await.unwrap().failures.len(), 1);
        let status = world.hoarder().status().await.unwrap();
        assert!(status.needs_attention() && status.failures.len() == 1, "{status:?}");
        assert_eq!(status.failures[0].path, deep);

        remove(&deep);
        assert!(world.hoarder().import(options).await.unwrap().failures.is_empty());
        assert_well(&world).await;
    }
}

#[tokio::test]
async fn an_archive_with_no_source_is_not_up_to_date() {
    let world = World::new();
    world.three_revisions("a").await;
    for settings in
        [json!({ "sources": [] }), json!({ "sources": ["future"] }), json!({ "enabled": false })]
    {
        world.configure(&settings);
        let status = world.hoarder().status().await.unwrap();
        assert!(status.sources.is_empty() && status.needs_attention(), "{settings}");
    }
}
