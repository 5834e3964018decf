//! The other sessions are archived in the background, by one agent at a time.

use std::{fs::File, path::PathBuf};

use serde_json::json;
use session_hoarder::{Following, LiveState, Sweep};

use crate::{
    agent::{Agent, NEVER, PATIENCE, until},
    support::{World, append, prompt, read, write},
};

/// An agent whose sweep waits for the lock of the session `old`, with that lock and that file.
async fn stuck_in_its_sweep(world: &World) -> (Agent, File, PathBuf) {
    world.configure(&json!({ "debounceMs": NEVER, "shutdownTimeoutMs": NEVER }));
    let old = world.session("old");
    world.import().await;
    append(&old, prompt("missed"));
    let lock = world.hold_lock("old");
    let agent = world.follow(&world.session("live"));
    agent.sweep_is(|sweep| matches!(sweep, Sweep::Running(_))).await;
    (agent, lock, old)
}

#[tokio::test]
async fn an_agent_without_a_session_file_still_sweeps() {
    let world = World::new();
    world.session("a");
    world.session_in(&world.folder("other"), "b");
    let following = Following { file: None, cwd: world.project(), trusted: true };
    let agent = Agent::start(&world.hoarder(), following);
    agent.sweep_is(|sweep| *sweep == Sweep::Done).await;
    assert_eq!(world.ids().await, ["a", "b"]);
    assert_eq!(agent.states(), [LiveState::Off]);
}

#[tokio::test]
async fn a_stuck_sweep_holds_up_neither_the_live_checkpoint_nor_close() {
    let world = World::new();
    let (agent, _lock, _) = stuck_in_its_sweep(&world).await;
    let path = world.path_in(&world.project(), "live");
    append(&path, prompt("more"));
    agent.live.save();
    until("the checkpoint", async || world.cat("live", None).await == read(&path)).await;

    append(&path, prompt("last"));
    tokio::time::timeout(PATIENCE, agent.live.close()).await.expect("close returns");
    assert_eq!(world.cat("live", None).await, read(&path));
    assert_eq!(world.revisions("old").await, 1);
}

#[tokio::test]
async fn one_agent_sweeps_at_a_time_and_another_takes_over_when_it_stops() {
    let world = World::new();
    let (first, lock, old) = stuck_in_its_sweep(&world).await;
    let second = world.follow(&world.session("second"));
    second.sweep_is(|sweep| *sweep == Sweep::Elsewhere).await;

    first.live.close().await;
    second.sweep_is(|sweep| matches!(sweep, Sweep::Running(_))).await;
    drop(lock);
    second.sweep_is(|sweep| *sweep == Sweep::Done).await;
    assert_eq!(world.cat("old", None).await, read(&old));
    world.assert_sound().await;
}

#[tokio::test]
async fn a_session_that_the_sweep_cannot_archive_shows_as_a_failure_until_it_can() {
    let world = World::new();
    let old = world.session("old");
    world.import().await;
    append(&old, prompt("missed"));
    let [catalog, _] = world.records("old").await;
    let text = read(&catalog);
    write(&catalog, r#"{ "schemaVersion": 99 }"#);

    let agent = world.follow(&world.session("live"));
    agent.reaches(LiveState::Failed).await;
    assert!(agent.messages()[0].1.starts_with("other sessions not archived: 1"));

    write(&catalog, text);
    agent.live.sync().await.unwrap();
    agent.reaches(LiveState::Current).await;
    assert_eq!(world.cat("old", None).await, read(&old));
}
