//! The slow check beside a running agent or watcher.

use std::sync::{Arc, Mutex};

use session_hoarder::{Level, LiveState, WatchEvent};

use crate::{
    agent::until,
    helpers::remove,
    support::{World, read, write},
};

async fn verified_at(world: &World) -> Option<session_hoarder::Time> {
    world.hoarder().status().await.unwrap().verified_at
}

#[tokio::test]
async fn the_watcher_finds_and_heals_corruption_that_no_command_has_met() {
    let world = World::new();
    let (path, _) = world.three_revisions("a").await;
    write(&world.segment("a", 2).await, "not gzip");

    let events = Arc::new(Mutex::new(Vec::new()));
    let is_told = |event: &WatchEvent| matches!(event, WatchEvent::Trouble(it) if it.starts_with("session a: object") && it.ends_with("archived again from its file"));
    let story = until("the healing", async || events.lock().unwrap().iter().any(is_told));
    let heard = events.clone();
    world.hoarder().watch(story, move |event| heard.lock().unwrap().push(event)).await.unwrap();
    assert!(verified_at(&world).await.is_some());
    assert_eq!(world.cat("a", None).await, read(&path));
}

#[tokio::test]
async fn the_check_is_spread_over_a_month_and_misses_nothing() {
    let world = World::new();
    let paths: Vec<_> = (0..40).map(|number| world.session(&format!("s{number}"))).collect();
    world.import().await;
    world.assert_sound().await;
    paths.iter().for_each(|path| remove(path));
    for object in world.objects().keys() {
        write(&world.archive().join("objects").join(object), "not gzip");
    }

    let coverage = world.archive().join("cache/health/coverage.json");
    let mut found = Vec::new();
    for share in [1u64, 2, 0] {
        world.let_days_pass(&coverage, 10);
        let is_there = async || {
            let state: serde_json::Value = serde_json::from_slice(&read(&coverage)).unwrap();
            let done = state["done"].as_u64().unwrap();
            if share == 0 { done == 0 } else { done >= (share << 32) / 3 }
        };
        world.hoarder().watch(until("the round", is_there), drop).await.unwrap();
        found.push(world.damaged().await.len());
    }
    assert!(0 < found[0] && found[0] < found[1] && found[1] < 40 && found[2] == 40, "{found:?}");
}

#[tokio::test]
async fn the_footer_names_a_damaged_session_until_it_is_mended() {
    let world = World::new();
    remove(&world.three_revisions("old").await.0);
    let object = world.segment("old", 1).await;
    let intact = read(&object);
    remove(&object);

    let agent = world.follow(&world.session("live"));
    agent.reaches(LiveState::Failed).await;
    assert_eq!(agent.damage().unwrap(), "old damaged: hoarder verify --repair");
    let is_told =
        |(level, text): &(_, String)| *level == Level::Error && text.contains("session old");
    assert!(agent.messages().iter().any(is_told), "{:?}", agent.messages());
    assert_eq!(agent.live.status().await.unwrap().damage.len(), 1);

    write(&object, intact);
    agent.live.sync().await.unwrap();
    until("a clear footer", async || agent.damage().is_none()).await;
    agent.reaches(LiveState::Current).await;
}
