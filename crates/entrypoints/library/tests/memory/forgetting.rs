//! What was forgotten stays gone.

use serde_json::json;
use session_hoarder::{Error, Rebuild};

use crate::{
    helpers::{mentions, remove},
    mind::*,
    script::{user, with},
    support::World,
};

#[tokio::test]
async fn a_tombstone_outlasts_relearning_a_fork_and_the_index() {
    let world = World::new();
    let parent = world.script("a", &[user(PNPM), user(LOCKFILE)]);
    world.learn().await;
    let hash = world.hash("pnpm").await;
    let forgetting = world.hoarder().forget(&hash[..8].to_uppercase()).await.unwrap();
    assert_eq!(forgetting.hashes, [hash.parse().unwrap()]);
    assert!(!mentions(&world.archive().join("memory"), "pnpm"));

    world.fork(&parent, "b", &[user(PNPM), user(LOCKFILE)]);
    world.script("c", &[said_at(100, PNPM)]);
    assert_eq!(world.learn().await.memories, 1);
    world.hoarder().rebuild_index(Rebuild::default()).await.unwrap();
    assert_eq!(world.recalled("").await, [LOCKFILE]);
    remove(&world.index_file());
    world.lose_cache();
    assert_eq!(world.recalled("").await, [LOCKFILE]);
    assert_eq!(world.hoarder().forget(&hash).await.unwrap().hashes, []);
}

#[tokio::test]
async fn forgetting_a_session_covers_its_forks_even_before_it_is_learned() {
    let world = World::new();
    let parent = world.script("a", &[user(PNPM)]);
    world.import().await;
    assert_eq!(world.hoarder().forget("pi:a").await.unwrap().hashes.len(), 1);
    world.fork(&parent, "b", &[user(PNPM), user(LOCKFILE)]);
    world.learn().await;
    assert_eq!(world.recalled("").await, [LOCKFILE]);
}

#[tokio::test]
async fn forgetting_a_session_keeps_what_another_said_by_itself() {
    let world = World::new();
    let parent = world.script("a", &[user(PNPM), user(LOCKFILE)]);
    world.fork(&parent, "fork", &[user(PNPM), user(LOCKFILE)]);
    world.script("other", &[said_at(100, LOCKFILE)]);
    world.learn().await;
    let forgetting = world.hoarder().forget("pi:a").await.unwrap();
    assert_eq!((forgetting.hashes.len(), forgetting.kept), (1, 1));
    let found = world.recall("").await;
    assert_eq!(texts(&found), [LOCKFILE]);
    assert_eq!(found[0].memory.session().unwrap().id, "other");
}

#[tokio::test]
async fn a_forgotten_note_leaves_no_text_and_only_a_new_note_brings_it_back() {
    let world = World::new();
    let text = "The otter cluster is in Oslo";
    let hash = world.note(text).await.said.hash.short();
    world.hoarder().forget(&hash).await.unwrap();
    assert!(!mentions(&world.archive(), "otter"));
    world.note(text).await;
    assert_eq!(world.recalled("otter").await, [text]);
    world.hoarder().forget(&hash).await.unwrap();
    assert_eq!(world.recall("otter").await, []);
}

#[tokio::test]
async fn a_target_that_is_not_exactly_one_thing_forgets_nothing() {
    let world = World::new();
    world.script("abcdef-1", &[user(PNPM)]);
    world.learn().await;
    let forget = async |target| world.hoarder().forget(target).await.unwrap_err();
    for target in ["", "abc", "pnpm", "-1"] {
        assert!(matches!(forget(target).await, Error::Refused(_)), "{target}");
    }
    assert!(matches!(forget("abcdef").await, Error::UnknownMemory(_)));
    for target in ["pi:", "pi:nope", "codex:abcdef-1"] {
        assert!(matches!(forget(target).await, Error::UnknownSession(_)), "{target}");
    }

    let mut starts = std::collections::HashMap::new();
    let twins = (0..).map(|number| format!("port {number}")).find_map(|text| {
        let start = format!("{:.4}", session_hoarder::Digest::of(&text));
        Some((starts.insert(start.clone(), text.clone())?, text, start))
    });
    let (first, second, start) = twins.unwrap();
    world.note(&first).await;
    world.note(&second).await;
    assert!(matches!(forget(&start).await, Error::AmbiguousMemory { .. }));
    assert_eq!(world.hoarder().memory_status(None).await.unwrap().memories, 3);
}

#[tokio::test]
async fn a_forgotten_rule_is_learned_when_the_user_states_it_later_in_another_project() {
    let world = World::of(&[user(PNPM)]).await;
    let [earlier, later] = ["earlier", "later"].map(|name| world.folder(name));
    world.script_in(&earlier, "b", &[said_at(100, PNPM)]);
    world.learn().await;
    let hash = world.hash("pnpm").await;
    world.hoarder().forget(&hash).await.unwrap();

    let again = [with(user(PNPM), json!({ "timestamp": "2999-01-01T00:00:00.000Z" }))];
    world.script("c", &again);
    world.script_in(&later, "d", &again);
    assert_eq!(world.learn().await.memories, 1);
    assert_eq!(texts(&world.recall_in(&later, "pnpm").await), [PNPM]);
    assert_eq!(world.recall_in(&earlier, "pnpm").await, []);
    assert_eq!(world.recall("pnpm").await, []);

    world.hoarder().forget(&hash).await.unwrap();
    assert_eq!(world.recall_in(&later, "pnpm").await, []);
}
