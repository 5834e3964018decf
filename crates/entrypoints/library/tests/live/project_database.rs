//! The project's database while an agent runs.

use serde_json::json;
use session_hoarder::{Following, LiveState};

use crate::{
    agent::{Agent, NEVER},
    support::{World, append, prompt, write},
};

fn world() -> World {
    let world = World::new();
    world.configure(&json!({ "projectDatabase": true, "shutdownTimeoutMs": NEVER }));
    world
}

#[tokio::test]
async fn it_has_the_last_checkpoint() {
    let world = world();
    let path = world.session("a");
    let agent = world.follow(&path);
    agent.reaches(LiveState::Current).await;
    append(&path, prompt("two"));
    agent.live.close().await;
    let report = world.hoarder().write_project_database(world.project()).await.unwrap();
    assert_eq!((report.sessions, report.added), (1, 0));
}

#[tokio::test]
async fn there_is_none_in_an_untrusted_project_or_beside_pi_archive() {
    for trusted in [false, true] {
        let world = world();
        if trusted {
            write(&world.agent().join("extensions/pi-archive.ts"), "");
        }
        let following = Following { trusted, ..world.following(&world.session("a")) };
        Agent::start(&world.hoarder(), following).live.close().await;
        assert_eq!(world.revisions("a").await, 1);
        assert!(!world.project().join(".pi/archive.db").exists());
    }
}
