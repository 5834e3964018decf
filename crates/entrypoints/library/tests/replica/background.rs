//! Uploads while an agent runs.

use std::{path::Path, time::Duration};

use session_hoarder::{Level, LiveState};

use crate::{
    adoption::{FORMS, old_session},
    agent::{Agent, NEVER, until},
    bucket::{Fate, RECORDS, Verb, object_key},
    machine::{Machine, sorted},
    support::{append, prompt, read},
    wizard::confirm,
};

fn follow(machine: &Machine, file: &Path) -> Agent {
    Agent::start(&machine.hoarder(), machine.following(file))
}

async fn published(machine: &Machine, revisions: usize) {
    until("the records", async || machine.bucket.contents(RECORDS).await.len() == revisions).await;
}

async fn a_request_runs(machine: &Machine) {
    until("a request", async || machine.bucket.running() > 0).await;
}

#[tokio::test]
async fn each_checkpoint_is_followed_by_its_upload() {
    let machine = Machine::new();
    let path = machine.session("a");
    let agent = follow(&machine, &path);
    published(&machine, 1).await;
    append(&path, prompt("more"));
    agent.live.save();
    until("the upload", async || agent.live.status().await.unwrap().uploaded_revision == Some(2))
        .await;
    agent.reaches(LiveState::Current).await;
    assert_eq!(agent.messages(), []);
}

#[tokio::test]
async fn the_backlog_is_offered_once_and_goes_up_only_with_consent() {
    let machine = Machine::new();
    let receipted = old_session(&machine, FORMS[0]).await;
    let (older, path) = (machine.session("older"), machine.session("live"));
    let agent = follow(&machine, &path);
    until("the offer", async || !agent.messages().is_empty()).await;
    until("the uploads", async || {
        agent.live.status().await.unwrap().replica.unwrap().waiting.sessions == 0
    })
    .await;
    let [(Level::Info, offer)] = &agent.messages()[..] else { panic!("{:?}", agent.messages()) };
    let backlog = agent.live.status().await.unwrap().replica.unwrap().unconfirmed;
    let size = session_hoarder::words::size(backlog.bytes);
    assert!(offer.starts_with(&format!("1 older session ({size})")), "{offer}");
    assert_eq!(machine.recoverable().await, sorted([read(&receipted), read(&path)]));
    agent.live.close().await;

    let agent = follow(&machine, &path);
    agent.reaches(LiveState::Current).await;
    confirm(&machine).await;
    agent.live.sync().await.unwrap();
    until("the backlog", async || {
        agent.live.status().await.unwrap().replica.unwrap().waiting.sessions == 0
    })
    .await;
    assert!(machine.recoverable().await.contains(&read(&older)));
    assert_eq!(agent.messages(), []);
}

#[tokio::test]
async fn the_live_session_goes_before_the_backlog() {
    let machine = Machine::new();
    let path = machine.session("live");
    machine.three_revisions("older").await;
    confirm(&machine).await;
    let _agent = follow(&machine, &path);
    published(&machine, 4).await;
    let mut requests = machine.bucket.take_requests();
    requests.retain(|request| request.verb == Verb::Create);
    assert_eq!(requests[0].key, object_key(read(&path)));
    assert!(requests[1].key.contains("/live/"), "{requests:?}");
}

#[tokio::test]
async fn a_backlog_that_hangs_does_not_hold_up_the_live_session_at_shutdown() {
    let machine = Machine::new();
    machine.set("shutdownTimeoutMs", NEVER);
    machine.set("debounceMs", NEVER);
    let path = machine.session("live");
    let older = object_key(read(&machine.session("older")));
    confirm(&machine).await;
    machine.bucket.rule(move |it| (it.key == older).then_some(Fate::Hold));
    let agent = follow(&machine, &path);
    published(&machine, 1).await;
    a_request_runs(&machine).await;
    append(&path, prompt("last words"));
    agent.live.close().await;
    assert_eq!(machine.recoverable().await, [read(&path)]);
}

#[tokio::test]
async fn a_hung_server_delays_neither_checkpoints_nor_the_exit_and_the_next_run_catches_up() {
    let machine = Machine::new();
    machine.set("shutdownTimeoutMs", 100);
    machine.bucket.rule(|_| Some(Fate::Hold));
    let path = machine.session("a");
    let agent = follow(&machine, &path);
    a_request_runs(&machine).await;
    append(&path, prompt("more"));
    agent.live.sync().await.unwrap();
    assert_eq!(machine.revisions("a").await, 2);
    let status = agent.live.status().await.unwrap();
    assert_eq!((status.state, status.uploaded_revision), (LiveState::Pending, None));
    agent.live.close().await;
    until("the request's end", async || machine.bucket.running() == 0).await;

    machine.bucket.heal();
    let _next = follow(&machine, &machine.session("b"));
    published(&machine, 3).await;
}

#[tokio::test]
async fn a_dead_server_shows_and_is_retried_unasked() {
    let machine = Machine::new();
    machine.bucket.rule_for_all(|_| Some(Fate::Fail));
    let agent = follow(&machine, &machine.session("a"));
    agent.reaches(LiveState::Failed).await;
    let status = agent.live.status().await.unwrap();
    assert!(status.reason.unwrap().contains("s3://first/session-hoarder"));
    assert!(status.replica.unwrap().failure.is_some());

    machine.bucket.heal();
    agent.reaches(LiveState::Current).await;
    let status = agent.live.status().await.unwrap();
    assert!(status.uploaded_revision == Some(1) && status.replica.unwrap().failure.is_none());
    assert!(matches!(agent.messages()[..], [(Level::Warning, _)]), "{:?}", agent.messages());
}

#[tokio::test]
async fn a_server_that_stays_silent_shows_as_a_failure() {
    let machine = Machine::new();
    machine.bucket.rule(|_| Some(Fate::Hold));
    let hoarder = machine.with_patience(Duration::from_millis(50)).open().unwrap();
    let agent = Agent::start(&hoarder, machine.following(&machine.session("a")));
    agent.reaches(LiveState::Failed).await;
    assert!(agent.live.status().await.unwrap().reason.unwrap().contains("does not answer"));
}

#[tokio::test]
async fn selecting_local_ends_running_uploads_and_selecting_s3_resumes_them() {
    let machine = Machine::new();
    machine.set("autoPull", false);
    machine.bucket.rule(|_| Some(Fate::Hold));
    let agent = follow(&machine, &machine.session("a"));
    a_request_runs(&machine).await;
    let (hoarder, mut settings, objects) =
        (machine.hoarder(), machine.settings(), machine.objects());
    let select_local = async {
        until("both uploads", async || machine.bucket.running() == 2).await;
        hoarder.select_local().await.unwrap();
    };
    assert!(matches!(
        tokio::join!(hoarder.upload(), select_local).0,
        Err(session_hoarder::Error::NotSelected)
    ));
    agent.reaches(LiveState::Current).await;
    assert!(agent.live.upload().await.unwrap().is_none());
    settings["storageTarget"] = "local".into();
    assert_eq!((machine.settings(), machine.objects()), (settings, objects));
    assert_eq!((machine.bucket.running(), machine.bucket.bytes().await), (0, 0));

    machine.bucket.heal();
    confirm(&machine).await;
    published(&machine, 1).await;
    assert_eq!(agent.messages(), []);
}
