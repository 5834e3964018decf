//! Usage that is recorded in several ways counts once.

use serde_json::{Value, json};

use crate::{
    forms::{COPILOT, GOOSE, copilot_usage, event, shutdown},
    looking::price,
    support::World,
};

async fn spent_in_copilot(events: impl IntoIterator<Item = Value>) -> [u64; 4] {
    let world = World::new();
    world.save(&COPILOT, &world.chat(&[]).with(events)).await;
    world.spent().await
}

fn reply(id: &str) -> Value {
    event("assistant.message", id, &json!({ "content": id, "model": "big", "outputTokens": 10 }))
}

#[tokio::test]
async fn copilots_replies_give_the_output_after_a_crash() {
    assert_eq!(spent_in_copilot([reply("a"), reply("b")]).await, [0, 0, 20, 0]);
}

#[tokio::test]
async fn copilots_totals_may_start_again_on_resuming() {
    let events = [reply("a"), reply("b"), shutdown("c", 2), reply("d"), shutdown("e", 1)];
    assert_eq!(spent_in_copilot(events).await, price(&COPILOT, 3));
}

#[tokio::test]
async fn copilots_record_of_a_request_may_come_before_or_after_its_reply() {
    let record = |id| event("session.usage_record", id, &json!({ "usage": copilot_usage(1) }));
    let before = [record("a"), reply("b"), record("c"), reply("d"), shutdown("e", 2)];
    let after = [reply("a"), record("b"), reply("c"), record("d"), shutdown("e", 2)];
    for events in [before, after] {
        assert_eq!(spent_in_copilot(events).await, price(&COPILOT, 2));
    }
}

#[tokio::test]
async fn gooses_totals_stand_in_for_a_missing_ledger() {
    let world = World::new();
    for turns in [&[1][..], &[1, 2]] {
        let database = rusqlite::Connection::open(GOOSE.put(&world, &world.chat(turns))).unwrap();
        database.execute_batch("DROP TABLE usage_ledger").unwrap();
        world.import().await;
    }
    assert_eq!(world.spent().await, [280, 0, 20, 0]);
}
