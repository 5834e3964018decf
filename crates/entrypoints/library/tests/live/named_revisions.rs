//! A catalog file gives exactly the revision that it names.

use std::path::Path;

use serde_json::json;
use session_hoarder::{Digest, Error};

use crate::{
    helpers::{remove, to},
    repository::{catalog_file, json_in},
    support::{START, World, append, bash_result, prompt, read, write},
};

fn name(file: &Path) -> &str {
    file.to_str().unwrap()
}

#[tokio::test]
async fn an_older_catalog_gives_its_revision_with_its_sidecars() {
    let world = World::with_catalogs().await;
    let path = world.session("a");
    append(&path, bash_result("e1", &world.spill(1, "early")));
    world.checkpoint(&path).await;
    let (older, bytes) = (world.home.join("older.json"), read(&path));
    write(&older, read(&catalog_file(&world.project(), "a")));
    append(&path, bash_result("e2", &world.spill(2, "late")));
    world.checkpoint(&path).await;

    assert_eq!(world.cat(name(&older), None).await, bytes);
    let out = to(&world.folder("out"));
    let restored = world.hoarder().restore(name(&older), None, out).await.unwrap();
    assert_eq!(read(&restored.path), bytes);
    assert_eq!(world.sidecars(name(&older)).await, ["early"]);
}

#[tokio::test]
async fn another_machines_revision_number_is_not_taken_for_ours() {
    let (here, there) = (World::new(), World::with_catalogs().await);
    let (theirs, ours) = (there.session("a"), here.path_in(&there.project(), "a"));
    for text in ["two", "three", "four"] {
        append(&theirs, prompt(text));
        write(&ours, read(&theirs));
        here.checkpoint(&ours).await;
        if text == "three" {
            there.checkpoint(&theirs).await;
        }
    }
    let file = catalog_file(&there.project(), "a");
    assert_eq!(json_in(&file)["revision"], 1);
    assert_eq!(here.cat(name(&file), None).await, here.cat("a", Some(2)).await);
}

#[tokio::test]
async fn a_catalog_of_pi_session_hoarder_gives_an_object_that_nothing_else_names() {
    let world = World::new();
    let path = world.session("a");
    world.checkpoint(&path).await;
    let (bytes, repository) = (read(&path), world.catalog("a").await.key().repository());
    for record in world.records("a").await {
        remove(&record);
    }
    let file = catalog_file(&world.project(), "a");
    let catalog = json!({
        "schemaVersion": 2, "repositoryId": repository, "sessionId": "a", "revision": 7,
        "capturedAt": START, "git": { "branch": "main", "detached": false, "dirty": true },
        "sessionObject": {
            "algorithm": "sha256", "digest": Digest::of(&bytes), "encoding": "gzip",
            "logicalBytes": bytes.len(), "storedBytes": 1, "locations": [{ "kind": "local-cas" }],
        },
        "artifacts": [],
    });
    write(&file, catalog.to_string());

    assert_eq!(world.cat(name(&file), None).await, bytes);
    remove(&path);
    let restored = world.restore(name(&file)).await;
    assert_eq!((restored.revision, read(&restored.path)), (7, bytes));
}

#[tokio::test]
async fn a_revision_that_is_not_here_is_an_error_and_never_another_revision() {
    let (here, there) = (World::new(), World::with_catalogs().await);
    let theirs = there.session("a");
    here.checkpoint(&theirs).await;
    append(&theirs, prompt("only there"));
    there.checkpoint(&theirs).await;

    let file = catalog_file(&there.project(), "a");
    let error = here.hoarder().cat(name(&file), None, Vec::new()).await.unwrap_err();
    assert!(matches!(error, Error::ObjectMissing(_)), "{error}");
}

#[tokio::test]
async fn a_broken_catalog_is_refused_and_a_newer_one_is_also_left_alone() {
    let world = World::with_catalogs().await;
    let (path, file) = (world.session("a"), catalog_file(&world.project(), "a"));
    let cat = async || world.hoarder().cat(name(&file), None, Vec::new()).await;
    write(&file, "<<<<<<< HEAD");
    assert!(matches!(cat().await, Err(Error::NoCatalog { .. })));

    write(&file, r#"{ "schemaVersion": 99 }"#);
    assert!(matches!(cat().await, Err(Error::NewerFormat { .. })));
    assert_eq!(world.checkpoint(&path).await.warnings.len(), 1);
    assert_eq!(json_in(&file), json!({ "schemaVersion": 99 }));
}
