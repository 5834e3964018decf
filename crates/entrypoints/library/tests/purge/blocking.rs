//! A purged session stays out until the user lets it in, and no other session is mistaken for it.

use serde_json::json;
use session_hoarder::{Error, LiveState, Outcome, Rebuild, Skip, Sweep};

use crate::{
    agent::NEVER,
    helpers::{git, remove},
    script::user,
    secret::{purge, secret},
    support::{World, append, prompt, write},
};

async fn assert_skipped(world: &World) {
    let import = world.import().await;
    assert_eq!(import.checkpoints[0].outcome, Outcome::Skipped(Skip::Purged));
    let status = world.hoarder().status().await.unwrap();
    assert!(status.pending.is_empty() && status.failures.is_empty(), "{status:?}");
    world.assert_no_trace();
}

#[tokio::test]
async fn the_block_outlasts_the_cache_the_index_the_projects_id_and_the_header() {
    let world = World::new();
    let path = world.leak("a").await;
    world.purge("a").await;
    assert_skipped(&world).await;

    world.lose_cache();
    remove(&world.index_file());
    world.hoarder().rebuild_index(Rebuild::default()).await.unwrap();
    git(&world.project(), &["init"]);
    assert_skipped(&world).await;

    write(&path, prompt(&secret("headerless")));
    assert_skipped(&world).await;
}

#[tokio::test]
async fn an_id_that_is_no_safe_name_is_blocked_too() {
    let world = World::new();
    world.leak("Ünsafe Id").await;
    world.purge("Ünsafe Id").await;
    assert_skipped(&world).await;
}

#[tokio::test]
async fn a_record_that_cannot_be_read_keeps_only_its_own_session_out() {
    let world = World::new();
    world.leak("a").await;
    world.purge("a").await;
    write(&world.archive().join("decisions/purged/a.json"), "{");
    world.session("b");
    assert_eq!(world.import_with_failures().await.failures.len(), 1);
    assert_eq!(world.ids().await, ["b"]);
}

#[tokio::test]
async fn a_cleaned_file_is_archived_once_the_block_is_lifted() {
    let world = World::new();
    let path = world.leak("a").await;
    world.purge("a").await;
    world.script("a", &[user("cleaned")]);
    world.hoarder().unblock(path.to_str().unwrap()).await.unwrap();
    world.index().await;
    assert_eq!(world.revisions("a").await, 1);
    assert_eq!(world.find("cleaned").await, ["a/e1"]);
    world.assert_no_trace();
    assert!(matches!(world.hoarder().unblock("a").await, Err(Error::Refused(_))));
}

#[tokio::test]
async fn a_running_agent_stops_saving_it_and_shows_no_failure() {
    let world = World::new();
    world.configure(&json!({ "projectDatabase": true, "shutdownTimeoutMs": NEVER }));
    let path = world.leak("a").await;
    let agent = world.follow(&path);
    agent.sweep_is(|it| *it == Sweep::Done).await;
    world.purge("a").await;
    append(&path, prompt(&secret("later")));
    agent.live.sync().await.unwrap();
    agent.reaches(LiveState::Off).await;
    let status = agent.live.status().await.unwrap();
    assert_eq!(status.reason, Some(Skip::Purged.to_string()));
    agent.live.close().await;

    let next = world.follow(&world.session("b"));
    next.sweep_is(|it| *it == Sweep::Done).await;
    next.reaches(LiveState::Current).await;
    next.live.close().await;
    assert_eq!([agent.messages(), next.messages()], [[], []]);
    assert_eq!(world.ids().await, ["b"]);
    world.assert_no_trace();
}

#[tokio::test]
async fn the_same_id_in_another_project_is_neither_erased_nor_blocked() {
    let world = World::new();
    let path = world.leak("a").await;
    let namesake = world.session_in(&world.folder("other"), "a");
    world.import().await;
    let error = purge(&world.hoarder(), "a").await.unwrap_err();
    assert!(matches!(error, Error::AmbiguousSession { .. }), "{error}");

    for _ in 0..2 {
        world.purge(path.to_str().unwrap()).await;
    }
    append(&namesake, prompt("more"));
    world.session_in(&world.folder("third"), "a");
    world.import().await;
    let mut revisions: Vec<_> = world.sessions().await.iter().map(|it| it.revisions).collect();
    revisions.sort_unstable();
    assert_eq!(revisions, [1, 2]);
    world.assert_no_trace();
}

#[tokio::test]
async fn the_same_command_again_never_takes_another_session() {
    let world = World::new();
    for id in ["ab", "abc", "xy1"] {
        world.session(id);
    }
    world.import().await;
    for query in ["ab", "ab", "xy", "xy"] {
        world.purge(query).await;
    }
    world.checkpoint(&world.session("xy2")).await;
    let error = purge(&world.hoarder(), "xy").await.unwrap_err();
    assert!(matches!(error, Error::AmbiguousSession { .. }), "{error}");
    assert_eq!(world.ids().await, ["abc", "xy2"]);
}
