//! Sessions that are in a bucket. Searching and rebuilding never fetch them.

use std::sync::Arc;

use serde_json::json;
use session_hoarder::{Hoarder, Rebuild, Search, object_store::memory::InMemory};

use crate::{
    helpers::remove,
    script::*,
    settings::{configure, put},
    support::World,
};

fn on(world: &World, bucket: &Arc<InMemory>) -> Hoarder {
    world.builder().replica("memory", bucket.clone()).open().unwrap()
}

async fn find(hoarder: &Hoarder, query: &str) -> Vec<String> {
    names(&hoarder.search(Search::for_text(query)).await.unwrap().hits)
}

async fn pruned() -> (World, Hoarder) {
    let world = World::of(&[user("otter"), result("bash", "walrus")]).await;
    let hoarder = on(&world, &Arc::default());
    hoarder.upload().await.unwrap();
    hoarder.prune(hoarder.preview_prune().await.unwrap()).await.unwrap();
    assert!(world.objects().is_empty());
    (world, hoarder)
}

#[tokio::test]
async fn a_pruned_session_keeps_its_rows_through_a_rebuild_and_a_newer_parser() {
    let (world, hoarder) = pruned().await;
    remove(&world.agent().join("sessions"));
    assert_eq!(hoarder.rebuild_index(Rebuild::default()).await.unwrap().kept, 1);
    assert_eq!(find(&hoarder, "walrus").await, ["a/e2"]);
    crate::running::as_of_an_older_parser(&world);
    assert_eq!(find(&hoarder, "otter").await, ["a/e1"]);
    assert!(world.objects().is_empty());
}

#[tokio::test]
async fn a_pruned_session_is_read_from_its_file_if_that_still_matches() {
    let (world, hoarder) = pruned().await;
    remove(&world.index_file());
    assert_eq!(find(&hoarder, "walrus").await, ["a/e2"]);
    assert!(world.objects().is_empty());
}

#[tokio::test]
async fn one_with_neither_rows_nor_file_is_counted_and_comes_back_with_a_pull() {
    let (world, hoarder) = pruned().await;
    remove(&world.index_file());
    remove(&world.agent().join("sessions"));
    assert_eq!(hoarder.rebuild_index(Rebuild::default()).await.unwrap().unread.len(), 1);
    assert!(find(&hoarder, "otter").await.is_empty() && world.objects().is_empty());
    hoarder.pull(false).await.unwrap();
    assert_eq!(find(&hoarder, "otter").await, ["a/e1"]);
}

#[tokio::test]
async fn an_extra_root_is_uploaded_only_if_it_opts_in() {
    let (world, bucket) = (World::new(), Arc::default());
    let [private, shared] = ["private", "shared"].map(|it| world.folder(it));
    put(&world, &private, "p");
    put(&world, &shared, "s");
    configure(&world, &json!({ "extraRoots": [private, { "path": shared, "upload": true }] }));
    world.index().await;
    on(&world, &bucket).upload().await.unwrap();
    let other = World::new();
    on(&other, &bucket).pull(false).await.unwrap();
    assert_eq!(other.ids().await, ["s"]);
}

#[tokio::test]
async fn an_index_of_version_2_is_upgraded_with_the_rows_of_a_pruned_session() {
    let (world, hoarder) = pruned().await;
    remove(&world.agent().join("sessions"));
    let views =
        ["sessions", "entries", "facts", "problems"].map(|name| format!("DROP VIEW {name};"));
    let indexes = ["outline", "place", "id", "titled", "unlinked", "subagent", "folded"];
    let of_session = [
        "seen_remote",
        "sidecar_title",
        "project_id",
        "project_name",
        "parent_id",
        "subagent_of",
        "folded_under",
    ];
    let of_entry =
        ["context", "cache_write_1h", "fast", "repeats", "list_cost", "holder", "checksum"];
    let downgrade = [
        views.concat() + "DROP INDEX entry_holder;",
        indexes.map(|name| format!("DROP INDEX session_{name};")).concat(),
        of_session.map(|name| format!("ALTER TABLE session DROP {name};")).concat(),
        of_entry.map(|name| format!("ALTER TABLE entry DROP {name};")).concat(),
        "DROP INDEX fact_unhashed; DROP TABLE prices; DROP TABLE tally; DROP TABLE passage_fts; PRAGMA user_version = 2".into(),
    ];
    world.database().execute_batch(&downgrade.concat()).unwrap();
    crate::running::as_of_an_older_parser(&world);

    assert_eq!(find(&hoarder, "walrus").await, ["a/e2"]);
    assert_eq!(find(&hoarder, "otter").await, ["a/e1"]);
    assert_eq!(world.sql("SELECT title, is_subagent FROM sessions"), ["otter|0"]);
    assert_eq!(
        hoarder.stats(session_hoarder::Within::default(), None).await.unwrap().totals.messages,
        1
    );
    assert!(world.objects().is_empty());
}
