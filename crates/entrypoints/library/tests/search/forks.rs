//! Forks share the stored text and tokens of the entries that they copied.

use serde_json::{Value, json};
use session_hoarder::{Rebuild, Search, Within};

use crate::{helpers::mentions, script::*, support::World};

const IDS: [&str; 3] = ["parent", "first", "second"];

fn inherited() -> Vec<Value> {
    vec![
        user("the otter => sleeps"),
        call("bash", json!({ "command": "ls" })),
        result("bash", "walrus.rs"),
    ]
}

async fn family(order: [usize; 3]) -> World {
    let world = World::new();
    for number in order {
        let parent = (number > 0).then_some("parent.jsonl");
        let header = json!({ "version": 3, "parentSession": parent, "timestamp": time(number) });
        let lines = tree(&[inherited(), vec![user(&format!("only{}", IDS[number]))]].concat());
        world.checkpoint(&world.headed(IDS[number], header, &lines)).await;
    }
    world
}

/// Each of `ids` has the inherited entries, and a search of all sessions finds them in the first.
async fn assert_inherited_by(world: &World, ids: &[&str]) {
    for (query, entry) in [("otter", "e1"), ("=>", "e1"), ("the otter", "e1"), ("walrus.rs", "e3")]
    {
        assert_eq!(world.find(query).await, [format!("{}/{entry}", ids[0])], "{query}");
        for id in ids {
            let session = Some(world.catalog(id).await.key().clone());
            let within = Within { session, ..Within::default() };
            let hits = world.search(Search { within, ..Search::for_text(query) }).await.hits;
            assert_eq!(names(&hits), [format!("{id}/{entry}")], "{query}");
            assert!(hits[0].snippet.text.contains(query), "{query}: {hits:?}");
        }
    }
    let texts = world.sql("SELECT text_content FROM entries WHERE entry_id = 'e1'");
    assert_eq!(texts, vec!["the otter => sleeps"; ids.len()]);
    assert_eq!(world.sql("SELECT count(*) FROM text"), [(1 + ids.len()).to_string()]);
    assert_eq!(world.sql("SELECT count(*) FROM output_fts('walrus')"), ["1"]);
}

async fn purge(world: &World, id: &str) {
    let hoarder = world.hoarder();
    hoarder.purge(hoarder.preview_purge(id).await.unwrap()).await.unwrap();
}

#[tokio::test]
async fn what_is_shared_lasts_as_long_as_any_session_has_it_whichever_came_first() {
    for order in [[0, 1, 2], [1, 0, 2], [2, 1, 0]] {
        let world = family(order).await;
        for (purged, id) in IDS.into_iter().enumerate() {
            assert_inherited_by(&world, &IDS[purged..]).await;
            purge(&world, id).await;
            assert!(!mentions(&world.archive(), &format!("only{id}")), "{order:?}");
        }
        assert!(!mentions(&world.archive(), "otter") && !mentions(&world.archive(), "walrus"));
    }
}

#[tokio::test]
async fn sessions_that_are_read_again_share_again() {
    let world = family([0, 1, 2]).await;
    let each = Rebuild { since: Some(time(0)), ..Rebuild::default() };
    assert_eq!(world.hoarder().rebuild_index(each).await.unwrap().sessions, 3);
    assert_inherited_by(&world, &IDS).await;
}

#[tokio::test]
async fn an_entry_that_a_rewrite_keeps_still_has_its_text() {
    let world = family([0, 1, 2]).await;
    let header =
        json!({ "version": 3, "parentSession": "parent.jsonl", "timestamp": time(2), "new": 1 });
    let lines = tree(&[inherited(), vec![user("onlysecond")]].concat());
    world.checkpoint(&world.headed("second", header, &lines)).await;
    purge(&world, "parent").await;
    assert_inherited_by(&world, &IDS[1..]).await;
}

#[tokio::test]
async fn a_fork_is_not_handed_over_and_its_export_is_marked_until_the_index_is_built() {
    let world = family([0, 1, 2]).await;
    let hoarder = world.hoarder();
    let indexing = std::fs::File::create(world.archive().join("locks/index.lock")).unwrap();
    indexing.lock().unwrap();
    let refusal = hoarder.handoff("first", Default::default()).await.unwrap_err();
    assert!(refusal.to_string().contains("still being built"), "{refusal}");
    assert!(hoarder.export("first", false).await.unwrap().unchecked.is_some());
    hoarder.handoff("parent", Default::default()).await.unwrap();

    indexing.unlock().unwrap();
    hoarder.handoff("first", Default::default()).await.unwrap();
    assert!(hoarder.export("first", false).await.unwrap().unchecked.is_none());
}
