//! Uploads by the watcher.

use std::sync::{Arc, Mutex};

use session_hoarder::WatchEvent;

use crate::{
    agent::{Agent, until},
    bucket::{Fate, RECORDS},
    machine::{Machine, sorted},
    support::{append, prompt, read},
    wizard::confirm,
};

async fn published(machine: &Machine, revisions: usize) {
    until("the records", async || machine.bucket.contents(RECORDS).await.len() == revisions).await;
}

#[tokio::test]
async fn a_server_that_hangs_delays_no_checkpoint_and_is_caught_up_later() {
    let machine = Machine::new();
    machine.set("debounceMs", 0);
    confirm(&machine).await;
    let (path, hoarder) = (machine.session("a"), machine.hoarder());
    let story = async {
        published(&machine, 1).await;
        machine.bucket.rule(|_| Some(Fate::Hold));
        for revision in [2, 3] {
            append(&path, prompt("more"));
            until("a checkpoint", async || {
                hoarder.catalog("a").await.unwrap().head().number == revision
            })
            .await;
        }
        machine.bucket.heal();
        published(&machine, 3).await;
    };
    hoarder.watch(story, drop).await.unwrap();
    machine.assert_both_sound().await;
}

#[tokio::test]
async fn beside_a_running_pi_it_uploads_only_what_was_agreed_to() {
    let machine = Machine::new();
    machine.set("debounceMs", 0);
    let (_older, live, hoarder) =
        (machine.session("older"), machine.session("live"), machine.hoarder());
    let agent = Agent::start(&hoarder, machine.following(&live));
    let events = Arc::new(Mutex::new(Vec::new()));
    let is_told = |event: &WatchEvent| matches!(event, WatchEvent::Trouble(it) if it.contains("until you agree"));
    let story = async {
        until("the advice", async || events.lock().unwrap().iter().any(is_told)).await;
        published(&machine, 1).await;
    };
    let heard = events.clone();
    hoarder.watch(story, move |event| heard.lock().unwrap().push(event)).await.unwrap();
    agent.live.close().await;
    assert_eq!(machine.recoverable().await, sorted([read(&live)]));
    assert_eq!(hoarder.catalog("live").await.unwrap().revisions().len(), 1);
}
