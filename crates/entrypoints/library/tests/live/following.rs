//! When the live session gets its checkpoints, and what happens if one fails or is stuck.

use std::{io::Read, sync::mpsc, thread};

use serde_json::json;
use session_hoarder::{
    Digest, Error, Following, Level, LiveState, Result, Sweep,
    ports::{Draft, ObjectStore},
};

use crate::{
    agent::{Agent, NEVER, PATIENCE, until},
    helpers::remove,
    support::{World, append, prompt, read, write},
};

#[tokio::test]
async fn changes_wait_for_the_debounce_and_become_one_revision_at_close() {
    let world = World::new();
    world.configure(&json!({ "debounceMs": NEVER, "shutdownTimeoutMs": NEVER }));
    let path = world.session("a");
    let agent = world.follow(&path);
    agent.reaches(LiveState::Current).await;
    for text in ["two", "three", "four"] {
        append(&path, prompt(text));
        agent.live.touch();
        agent.reaches(LiveState::Pending).await;
        assert_eq!(world.revisions("a").await, 1);
    }

    agent.live.close().await;
    assert_eq!(world.revisions("a").await, 2);
    assert_eq!(world.cat("a", None).await, read(&path));
    use LiveState::{Current, Pending, Running};
    assert_eq!(agent.states(), [Running, Current, Pending, Running, Current]);
}

#[tokio::test]
async fn a_file_that_appears_and_grows_is_archived_without_any_event() {
    let world = World::new();
    world.configure(&json!({ "debounceMs": 20 }));
    let agent = world.follow(&world.path_in(&world.project(), "a"));
    assert!(agent.live.sync().await.unwrap().is_none());
    agent.sweep_is(|sweep| *sweep == Sweep::Done).await;

    let path = world.session("a");
    until("the first revision", async || world.ids().await == ["a"]).await;
    append(&path, prompt("more"));
    until("the second", async || world.cat("a", None).await == read(&path)).await;
}

#[tokio::test]
async fn a_session_that_is_never_quiet_for_the_debounce_is_still_archived() {
    let world = World::new();
    world.configure(&json!({ "debounceMs": 500 }));
    let path = world.session("a");
    let agent = world.follow(&path);
    agent.reaches(LiveState::Current).await;
    until("a second revision", async || {
        append(&path, prompt("busy"));
        agent.live.touch();
        world.revisions("a").await > 1
    })
    .await;
}

#[tokio::test]
async fn a_project_sets_the_debounce_only_if_the_agent_trusts_it() {
    let world = World::new();
    world.configure(&json!({ "debounceMs": 0 }));
    write(&world.project().join(".pi/session-hoarder.json"), r#"{ "debounceMs": 300000 }"#);
    let (path, other) = (world.session("a"), world.session("b"));
    let untrusted =
        Agent::start(&world.hoarder(), Following { trusted: false, ..world.following(&path) });
    let trusted = world.follow(&other);
    for agent in [&untrusted, &trusted] {
        agent.live.sync().await.unwrap();
        agent.sweep_is(|sweep| *sweep == Sweep::Done).await;
    }

    append(&other, prompt("more"));
    trusted.reaches(LiveState::Pending).await;
    append(&path, prompt("more"));
    until("the checkpoint", async || world.revisions("a").await == 2).await;
    assert_eq!(trusted.states().last(), Some(&LiveState::Pending));
}

#[tokio::test]
async fn a_failure_is_told_once_and_retried_unasked() {
    let world = World::new();
    let (path, obstacle) = (world.session("a"), world.archive().join("objects"));
    write(&obstacle, "a file where a folder belongs");
    let agent = world.follow(&path);
    let attempts = async || agent.live.status().await.unwrap().last_failure.map(|it| it.attempts);
    until("a second attempt", async || attempts().await > Some(1)).await;

    remove(&obstacle);
    agent.reaches(LiveState::Current).await;
    assert_eq!(world.cat("a", None).await, read(&path));
    assert!(matches!(agent.messages()[..], [(Level::Error, _)]), "{:?}", agent.messages());
    let status = agent.live.status().await.unwrap();
    assert!(status.failures.is_empty() && status.last_failure.is_some(), "{status:?}");
}

#[test]
fn close_cancels_a_stuck_checkpoint_and_the_next_start_makes_up_for_it() {
    let runtime = || tokio::runtime::Runtime::new().unwrap();
    let world = World::new();
    world.configure(&json!({ "shutdownTimeoutMs": 50 }));
    let path = world.session("a");
    let first = runtime();
    first.block_on(world.import());
    append(&path, prompt("more"));
    let lock = world.hold_lock("a");

    first.block_on(async {
        let agent = world.follow(&path);
        agent.reaches(LiveState::Running).await;
        tokio::time::timeout(PATIENCE, agent.live.close()).await.expect("close returns");
    });
    // Dropping a runtime waits for its blocking threads, and the lock is still held.
    let (end, ended) = mpsc::channel();
    thread::spawn(move || {
        drop(first);
        end.send(())
    });
    ended.recv_timeout(PATIENCE).expect("the work stops");
    drop(lock);

    runtime().block_on(async {
        assert_eq!(world.revisions("a").await, 1);
        world.assert_sound().await;
        world.follow(&path).reaches(LiveState::Current).await;
        assert_eq!(world.cat("a", None).await, read(&path));
    });
}

#[tokio::test]
async fn a_store_that_panics_is_a_failure_and_the_session_still_answers() {
    let world = World::new();
    let hoarder = world.builder().objects(Panicking).open().unwrap();
    let agent = Agent::start(&hoarder, world.following(&world.session("a")));
    agent.reaches(LiveState::Failed).await;

    assert!(matches!(agent.live.sync().await, Err(Error::Bug(_))));
    let reason = agent.live.status().await.unwrap().reason.unwrap();
    assert!(reason.contains("out of order"), "{reason}");
    agent.live.close().await;
    assert_eq!(agent.messages().len(), 1, "{:?}", agent.messages());
}

struct Panicking;

impl ObjectStore for Panicking {
    fn draft(&self) -> Result<Box<dyn Draft>> {
        panic!("out of order")
    }

    fn sync(&self) -> Result<()> {
        Ok(())
    }

    fn open(&self, digest: Digest) -> Result<Box<dyn Read + Send>> {
        Err(Error::ObjectMissing(digest))
    }

    fn stored_bytes(&self, _: Digest) -> Result<Option<u64>> {
        Ok(None)
    }

    fn list(&self) -> Result<Vec<Digest>> {
        Ok(Vec::new())
    }

    fn remove(&self, _: Digest) -> Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn a_file_that_lacks_what_another_machine_added_is_warned_of() {
    let world = World::new();
    let (path, copy) = (world.session("a"), world.home.join("elsewhere/a.jsonl"));
    world.checkpoint(&path).await;
    write(&copy, [read(&path), prompt("on the desktop").into()].concat());
    world.checkpoint(&copy).await;
    let agent = world.follow(&path);
    let is_it = |(level, text): &(_, String)| {
        *level == Level::Warning && text.contains("`/hoarder restore a` before you continue")
    };
    until("the warning", async || agent.messages().iter().any(is_it)).await;
}
