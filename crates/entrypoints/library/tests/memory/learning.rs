//! Which sessions are learned, and how what was learned follows them.

use serde_json::json;
use session_hoarder::{Error, MemoryKind, Rebuild, Speaker};

use crate::{
    helpers::{below, mentions, remove},
    mind::*,
    script::{reply, time, user},
    support::{World, write},
};

#[tokio::test]
async fn a_memory_names_its_speaker_session_entry_and_time() {
    let world = World::of(&[user("hello"), reply("Hi."), user(PNPM)]).await;
    assert_eq!(world.recall("pnpm").await, []);
    let learning = world.hoarder().learn("a").await.unwrap();
    assert_eq!((learning.sessions, learning.memories, learning.new), (1, 1, 1));
    let memory = world.recall("pnpm").await.remove(0).memory;
    let said = &memory.said;
    assert_eq!((said.kind, said.speaker), (MemoryKind::Preference, Speaker::User));
    assert_eq!((said.entry.as_deref(), said.at), (Some("e3"), Some(time(3))));
    assert_eq!((memory.session().unwrap().id.as_str(), memory.is_note()), ("a", false));
    assert_eq!(world.hoarder().learn("a").await.unwrap().new, 0);
}

#[tokio::test]
async fn status_tells_of_a_session_that_has_grown_until_it_is_learned_again() {
    let world = World::of(&[user(PNPM)]).await;
    world.learn().await;
    world.script("a", &[user(PNPM), user(LOCKFILE)]);
    world.script("b", &[]);
    world.import().await;
    let status = world.hoarder().memory_status(None).await.unwrap();
    assert_eq!((status.memories, status.sessions, status.learned, status.behind), (1, 2, 1, 1));
    assert_eq!(world.learn().await.new, 1);
    let status = world.hoarder().memory_status(None).await.unwrap();
    assert_eq!((status.memories, status.learned, status.behind), (2, 2, 0));
}

#[tokio::test]
async fn what_was_learned_comes_back_whatever_derived_file_is_lost_or_spoiled() {
    let world = World::of(&[user(PNPM)]).await;
    world.learn().await;
    world.script("unlearned", &[user(LOCKFILE)]);
    world.import().await;
    remove(&world.agent().join("sessions"));

    remove(&world.index_file());
    assert_eq!(world.recalled("").await, [PNPM]);
    world.lose_cache();
    assert_eq!(world.recalled("").await, [PNPM]);
    let cached = below(&world.archive().join("cache/memories")).into_iter();
    assert_eq!(cached.filter(|it| it.is_file()).map(|it| write(&it, "{")).count(), 1);
    assert_eq!(world.recalled("").await, [PNPM]);
    world.hoarder().rebuild_index(Rebuild::default()).await.unwrap();
    assert_eq!(world.recalled("").await, [PNPM]);
}

#[tokio::test]
async fn a_later_context_edit_takes_a_memory_out_of_recall() {
    let world = World::of(&[user(PNPM), user(LOCKFILE)]).await;
    world.learn().await;
    world.script("a", &[user(PNPM), user(LOCKFILE), hiding("e1")]);
    world.import().await;
    assert_eq!(world.recalled("").await, [LOCKFILE]);
    assert!(!mentions(&world.archive().join("cache/memories"), "pnpm"));
}

#[tokio::test]
async fn an_edit_in_a_fork_hides_the_original_too() {
    let world = World::new();
    let parent = world.script("a", &[user(PNPM), user(LOCKFILE)]);
    world.learn().await;
    world.fork(&parent, "b", &[user(PNPM), user(LOCKFILE), hiding("e1")]);
    world.import().await;
    assert_eq!(world.recalled("").await, [LOCKFILE]);
}

#[tokio::test]
async fn a_deleted_session_leaves_recall_until_it_is_restored() {
    let world = World::of(&[user(PNPM)]).await;
    world.learn().await;
    world.hoarder().delete("a", None).await.unwrap();
    assert_eq!(world.recall("pnpm").await, []);
    assert_eq!(world.learn().await.skipped, 1);
    assert!(matches!(world.hoarder().learn("a").await, Err(Error::Refused(_))));
    world.restore("a").await;
    assert_eq!(world.recalled("pnpm").await, [PNPM]);
}

#[tokio::test]
async fn a_project_that_opted_out_is_not_learned() {
    let world = World::of(&[user(PNPM)]).await;
    let settings = world.project().join(".pi/session-hoarder.json");
    write(&settings, json!({ "enabled": false }).to_string());
    assert!(matches!(world.hoarder().learn("a").await, Err(Error::OptedOut(_))));
    let learning = world.learn().await;
    assert_eq!((learning.sessions, learning.skipped), (0, 1));
    assert_eq!(world.recall("pnpm").await, []);
}

#[tokio::test]
async fn a_damaged_session_stops_no_other_and_keeps_what_it_had() {
    let world = World::of(&[user(PNPM)]).await;
    world.learn().await;
    world.script("b", &[user(LOCKFILE)]);
    world.import().await;
    remove(&world.agent().join("sessions"));
    remove(&world.segment("a", 1).await);
    world.hoarder().rebuild_index(Rebuild::default()).await.unwrap();
    assert_eq!(world.hoarder().memory_status(None).await.unwrap().unread.len(), 1);
    let learning = world.hoarder().learn_all().await.unwrap();
    assert_eq!((learning.sessions, learning.failures.len()), (1, 1));
    assert_eq!(world.recall("").await.len(), 2);
}
