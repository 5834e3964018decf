//! Bringing in what other machines have uploaded.

use std::sync::{Arc, Mutex};

use serde_json::Value;
use session_hoarder::{Digest, Error, Recall, WatchEvent};

use crate::{
    agent::{Agent, until},
    bucket::{Fate, Verb::*},
    helpers::below,
    machine::Machine,
    memory::note,
    support::{read, write},
};

const CHANGES: &str = "session-hoarder/changes/";

async fn origins(machine: &Machine) -> Vec<(String, Option<String>)> {
    let mut all: Vec<_> =
        machine.sessions().await.into_iter().map(|it| (it.session.id, it.machine)).collect();
    all.sort();
    all
}

fn make_a_round_due(machine: &Machine) {
    for file in below(&machine.archive().join("cache/changes")) {
        let mut state: Value = serde_json::from_slice(&read(&file)).unwrap();
        state.as_object_mut().unwrap().remove("pulledAt");
        write(&file, state.to_string());
    }
}

#[tokio::test]
async fn turns_and_notes_go_both_ways_and_each_session_shows_its_machine() {
    for laptop in Machine::of_each_format().await {
        laptop.set("machineName", "laptop");
        let desktop = laptop.beside("desktop");
        laptop.say("a", "walrus").await;
        desktop.say("b", "narwhal").await;
        assert_eq!((laptop.pull_new().await.sessions, desktop.pull_new().await.sessions), (1, 1));

        note(&laptop, "otters swim").await;
        laptop.say("a", "manatee").await;
        let pull = desktop.pull_new().await;
        assert_eq!((pull.revisions, pull.objects, pull.memory.records), (1, 1, 1));
        assert_eq!(desktop.finds("manatee").await, ["a"]);
        assert_eq!(laptop.finds("narwhal").await, ["b"]);
        assert_eq!(desktop.hoarder().recall(Recall::of("otters")).await.unwrap().memories.len(), 1);
        assert_eq!(desktop.everything().await, laptop.everything().await);
        assert_eq!(desktop.upload().await.revisions, 0);

        let expected = [("a".into(), Some("laptop".into())), ("b".into(), None)];
        assert_eq!(origins(&desktop).await, expected);
        desktop.lose_cache();
        assert_eq!(desktop.pull_new().await.revisions, 0);
        assert_eq!(origins(&desktop).await, expected);
    }
}

#[tokio::test]
async fn a_round_costs_two_requests_and_a_turn_four_more_however_much_there_is() {
    for one in Machine::of_each_format().await {
        (0..20).for_each(|number| drop(one.session(&format!("s{number}"))));
        one.import().await;
        one.upload().await;
        let two = one.beside("two");
        assert_eq!(two.pull_new().await.sessions, 20);
        one.pull_new().await;
        let verbs = || one.bucket.take_all_requests().iter().map(|it| it.verb).collect::<Vec<_>>();
        verbs();
        for machine in [&one, &two] {
            machine.upload().await;
            machine.pull_new().await;
            assert_eq!(verbs(), [Get, List]);
        }
        one.say("s7", "more").await;
        assert_eq!(verbs(), [Get, List, Create, Create, Create]);
        two.pull_new().await;
        assert_eq!(verbs(), [Get, List, Get, List, Get, Get]);
    }
}

#[tokio::test]
async fn what_was_pruned_is_not_fetched_again() {
    let one = Machine::new();
    one.say("a", "walrus").await;
    let two = one.beside("two");
    two.pull_new().await;
    assert_eq!(two.prune().await.objects, 1);
    one.say("a", "manatee").await;
    assert_eq!(two.pull_new().await.objects, 1);
    two.lose_cache();
    assert_eq!((two.pull_new().await.objects, two.objects().len()), (0, 1));
    assert_eq!(two.finds("walrus").await, ["a"]);
    assert_eq!(two.finds("manatee").await, ["a"]);
    assert_eq!(two.cat("a", None).await, one.cat("a", None).await);
}

#[tokio::test]
async fn a_large_download_waits_for_the_user_and_holds_up_no_small_one() {
    let one = Machine::new();
    let noise: String = (0..200).map(|it| Digest::of([it]).to_string()).collect();
    one.say("large", &noise).await;
    let two = one.beside("two");
    two.set("retrievalConfirmationBytes", 2000);
    let error = two.hoarder().pull_new().await.unwrap_err();
    assert!(matches!(error, Error::LargeDownload { bytes: 6000..9000 }), "{error}");
    assert!(two.objects().is_empty());

    // Its size after gzip counts.
    one.say("small", &"again ".repeat(5000)).await;
    make_a_round_due(&two);
    let story = until("the small one", async || two.ids().await == ["small"]);
    two.hoarder().watch(story, drop).await.unwrap();
    let incoming = async || two.hoarder().status().await.unwrap().replica.unwrap().incoming;
    assert!(incoming().await.waiting_bytes.is_some());

    two.hoarder().allowing_large_downloads().pull_new().await.unwrap();
    assert_eq!((two.ids().await.len(), incoming().await.waiting_bytes), (2, None));
}

#[tokio::test]
async fn an_upload_that_could_not_announce_itself_is_announced_by_the_next() {
    let one = Machine::new();
    let two = one.beside("two");
    two.pull_new().await;
    one.checkpoint(&one.session("a")).await;
    one.bucket.rule_for_all(|it| {
        (it.verb == Create && it.key.starts_with(CHANGES)).then_some(Fate::Fail)
    });
    one.hoarder().upload().await.unwrap_err();
    one.bucket.heal();
    assert_eq!(two.pull_new().await.sessions, 0);
    assert_eq!(one.upload().await.revisions, 0);
    assert_eq!(two.pull_new().await.sessions, 1);
    assert!(two.sessions().await[0].machine.is_some());
}

#[tokio::test]
async fn a_round_that_fails_shows_in_the_status_and_loses_no_announcement() {
    let one = Machine::new();
    let two = one.beside("two");
    two.pull_new().await;
    one.say("a", "walrus").await;
    one.bucket.rule(|it| it.key.ends_with(".gz").then_some(Fate::Fail));
    two.hoarder().pull_new().await.unwrap_err();
    let is_failing = async || two.hoarder().status().await.unwrap().replica.unwrap().is_failing();
    assert!(is_failing().await);
    one.bucket.heal();
    assert_eq!((two.pull_new().await.sessions, is_failing().await), (1, false));
}

#[tokio::test]
async fn a_damaged_announcement_makes_it_compare_everything() {
    let one = Machine::new();
    let two = one.beside("two");
    two.pull_new().await;
    one.say("a", "walrus").await;
    for key in one.bucket.everything(CHANGES).await.keys() {
        one.bucket.set(key, "{").await;
    }
    one.bucket.set(&format!("{CHANGES}README"), "not Hoarder's").await;
    assert_eq!(two.pull_new().await.sessions, 1);
}

#[tokio::test]
async fn the_daily_check_finds_what_an_older_hoarder_did_not_announce() {
    let one = Machine::new();
    let two = one.beside("two");
    two.say("b", "narwhal").await;
    two.pull_new().await;
    one.say("a", "walrus").await;
    for key in one.bucket.everything(CHANGES).await.keys() {
        one.bucket.lose(key).await;
    }
    assert_eq!(two.pull_new().await.sessions, 0);
    let is_checked =
        async || two.hoarder().status().await.unwrap().replica.unwrap().checked_at.is_some();
    two.hoarder().watch(until("the check", is_checked), drop).await.unwrap();
    two.pull_new().await;
    assert_eq!(two.finds("walrus").await, ["a"]);
}

#[tokio::test]
async fn the_watcher_and_a_live_session_bring_it_in_unless_that_is_turned_off() {
    let one = Machine::new();
    one.say("a", "walrus").await;

    let (two, events) = (one.beside("two"), Arc::new(Mutex::new(Vec::new())));
    let (seen, told) =
        (events.clone(), async || events.lock().unwrap().contains(&WatchEvent::Pulled(1)));
    two.hoarder()
        .watch(until("the pull", told), move |it| seen.lock().unwrap().push(it))
        .await
        .unwrap();
    assert_eq!(two.finds("walrus").await, ["a"]);

    let three = one.beside("three");
    three.set("autoPull", false);
    assert!(three.hoarder().pull_new().await.unwrap().is_none());
    assert_eq!(three.pull().await.sessions, 1);

    let four = one.beside("four");
    let _agent = Agent::start(&four.hoarder(), four.following(&four.session("live")));
    until("the pull", async || four.ids().await.contains(&"a".into())).await;
}
