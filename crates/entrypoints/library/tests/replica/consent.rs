//! A source goes to the bucket only with the user's consent, by whichever route.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
};

use serde_json::json;
use session_hoarder::{
    Ask, Caller, Config, Digest, Hoarder, Level, LiveState, Provider, SetupOptions, Sweep,
    WatchEvent,
};

use crate::{
    agent::{Agent, until},
    bucket::{Bucket, Fate, RECORDS, Verb::*, object_key},
    helpers::below,
    machine::{Machine, sorted},
    support::{START, World, append, prompt, read, write},
    wizard::{Script, confirm},
};

fn source(name: &str) -> Provider {
    name.to_owned().try_into().unwrap()
}

fn claude_line(world: &World, text: &str) -> String {
    let line = json!({
        "parentUuid": null, "cwd": world.project(), "sessionId": "c", "type": "user", "uuid": text,
        "message": { "role": "user", "content": text }, "timestamp": START,
    });
    format!("{line}\n")
}

/// Installs Claude Code, with the session `c`.
fn claude(world: &World) -> PathBuf {
    let path = world.environment().claude_dir.join("projects/-widget/c.jsonl");
    write(&path, claude_line(world, "first"));
    path
}

pub async fn allow(machine: &Machine, name: &str, allow: bool) {
    machine.hoarder().allow_uploads(vec![source(name)], allow).await.unwrap();
}

async fn permitted(hoarder: &Hoarder) -> Vec<String> {
    let sources = hoarder.status().await.unwrap().replica.unwrap().sources;
    sources.iter().map(|source| source.as_str().into()).collect()
}

async fn select_unattended(machine: &Machine) {
    let options = SetupOptions { unattended: Some(true), ..Default::default() };
    Script::new(&[]).run(machine, options).await.unwrap();
}

/// Stores the consent as release 0.1.0 did, and gives its file.
fn blanket_consent(machine: &Machine) -> PathBuf {
    let config = Config::of(&machine.environment());
    let about = config.read().unwrap().target.unwrap().location().id().to_string();
    let file = machine.archive().join(format!("decisions/upload/{}.json", Digest::of(&about)));
    write(&file, json!({ "about": about }).to_string());
    file
}

#[tokio::test]
async fn settings_written_by_hand_let_a_sync_upload_pi_alone() {
    let machine = Machine::new();
    machine.set("sources", "auto");
    let (own, other) = (machine.session("a"), claude(&machine));
    machine.import().await;
    let local = machine.upload().await.local;
    assert_eq!((&local[0].provider, local[0].backlog.sessions), (&source("claude"), 1));
    assert_eq!(machine.recoverable().await, [read(&own)]);
    let status = machine.hoarder().status().await.unwrap();
    assert!(!status.needs_attention());
    assert_eq!(status.replica.unwrap().local, local);

    allow(&machine, "claude", true).await;
    assert_eq!(permitted(&machine.hoarder()).await, ["pi", "claude"]);
    assert_eq!(machine.upload().await.bytes, local[0].backlog.bytes);
    assert_eq!(machine.recoverable().await, sorted([read(&own), read(&other)]));
}

#[tokio::test]
async fn an_agent_that_is_installed_after_the_consent_stays_local() {
    let machine = Machine::new();
    machine.set("sources", "auto");
    confirm(&machine).await;
    claude(&machine);
    machine.import().await;
    assert_eq!(machine.upload().await.local.len(), 1);
    assert_eq!(machine.bucket.take_verbs(), []);
}

#[tokio::test]
async fn the_wizard_asks_about_each_other_source_and_tests_with_none_that_stays_local() {
    let machine = Machine::new();
    machine.set("sources", "auto");
    let other = claude(&machine);
    let script = Script::new(&["Keep", "Test"]);
    let setup = script.run(&machine, SetupOptions::default()).await.unwrap();
    assert!(script.row("Upload the sessions of Claude Code").contains("1 session ("));
    assert!(script.row("Claude Code").contains("stays local"));
    assert_eq!((setup.sources, setup.local.len()), (vec![source("pi")], 1));
    assert!(machine.recoverable().await.is_empty());

    machine.session("a");
    let script = Script::new(&["Choose", "Keep", "Upload", "Save"]);
    script.run(&machine, SetupOptions::default()).await.unwrap();
    machine.upload().await;
    assert_eq!(machine.recoverable().await, [read(&other)]);
}

#[tokio::test]
async fn a_cancelled_wizard_agrees_to_nothing() {
    let machine = Machine::new();
    claude(&machine);
    assert!(
        Script::new(&["Upload", "Cancel"]).run(&machine, SetupOptions::default()).await.is_none()
    );
    assert_eq!(permitted(&machine.hoarder()).await, ["pi"]);
}

#[tokio::test]
async fn a_script_agrees_only_to_chosen_sources_and_never_to_a_denied_one() {
    let mut machine = Machine::new();
    claude(&machine);
    select_unattended(&machine).await;
    assert_eq!(permitted(&machine.hoarder()).await, ["pi"]);
    assert!(machine.recoverable().await.is_empty());

    machine.set("sources", json!(["pi", "claude", "codex"]));
    allow(&machine, "claude", false).await;
    select_unattended(&machine).await;
    assert_eq!(permitted(&machine.hoarder()).await, ["pi"], "this bucket was already confirmed");

    machine.change_bucket();
    allow(&machine, "claude", false).await;
    select_unattended(&machine).await;
    assert_eq!(permitted(&machine.hoarder()).await, ["pi", "codex"]);
}

#[tokio::test]
async fn a_consent_counts_for_one_bucket() {
    let mut machine = Machine::new();
    allow(&machine, "claude", true).await;
    machine.change_bucket();
    assert_eq!(permitted(&machine.hoarder()).await, ["pi"]);
}

#[tokio::test]
async fn a_pulled_session_that_is_continued_here_stays_local() {
    let first = Machine::new();
    let before = read(&claude(&first));
    allow(&first, "claude", true).await;
    first.import().await;
    first.upload().await;

    let second = Machine::on(&first.bucket);
    confirm(&second).await;
    second.pull().await;
    append(&second.restore("claude:c").await.path, claude_line(&second, "second"));
    second.import().await;
    assert_eq!(second.upload().await.local[0].backlog.revisions, 1);
    assert_eq!(second.recoverable().await, [before]);
}

#[tokio::test]
async fn notes_and_tombstones_stay_local_with_their_session() {
    let machine = Machine::new();
    confirm(&machine).await;
    let file = Some(claude(&machine));
    machine.import().await;
    let hoarder = machine.hoarder();
    hoarder.forget("claude:c").await.unwrap();
    let caller = Caller { cwd: machine.project(), file, leaf: None };
    hoarder
        .answer(caller, Ask::Remember { text: "otters swim".into(), kind: None }, 1)
        .await
        .unwrap();
    assert_eq!(machine.upload().await.local[0].memory_records, 2);
    assert_eq!(machine.bucket.take_verbs(), []);
    assert_eq!(hoarder.status().await.unwrap().replica.unwrap().memory_records, 0);

    allow(&machine, "claude", true).await;
    assert_eq!(machine.upload().await.memory.records, 2);
}

#[tokio::test]
async fn a_repair_sends_nothing_of_a_denied_source_and_says_why() {
    let (machine, _, [first, ..]) = Machine::uploaded().await;
    allow(&machine, "pi", false).await;
    machine.bucket.set(&object_key(first), "spoiled").await;
    machine.bucket.lose(&machine.bucket.record(3).await.0).await;
    let damaged = machine.bucket.contents("").await;
    let repair = machine.hoarder().repair_remote().await.unwrap();
    assert!(repair.unchecked[0].to_string().contains("`hoarder storage allow pi`"), "{repair:?}");
    assert_eq!(machine.bucket.contents("").await, damaged);

    allow(&machine, "pi", true).await;
    assert!(machine.hoarder().repair_remote().await.unwrap().is_sound());
}

#[tokio::test]
async fn a_denial_ends_a_running_upload_after_its_revision() {
    let machine = Machine::new();
    machine.three_revisions("a").await;
    machine.bucket.rule(|it| (it.verb == Create).then_some(Fate::Hold));
    let deny = async {
        until("a request", async || machine.bucket.running() > 0).await;
        allow(&machine, "pi", false).await;
        machine.bucket.heal();
    };
    assert_eq!(tokio::join!(machine.upload(), deny).0.revisions, 1);
}

#[tokio::test]
async fn pi_says_once_what_stays_local_and_does_not_fail_for_it() {
    let machine = Machine::new();
    confirm(&machine).await;
    machine.set("sources", "auto");
    let (live, _) = (machine.session("live"), claude(&machine));
    let agent = Agent::start(&machine.hoarder(), machine.following(&live));
    until("the advice", async || !agent.messages().is_empty()).await;
    agent.reaches(LiveState::Current).await;
    agent.live.close().await;
    let [(Level::Info, advice)] = &agent.messages()[..] else { panic!("{:?}", agent.messages()) };
    assert!(advice.contains("`/hoarder storage allow claude`"), "{advice}");
    let uploaded = [read(&live)];
    assert_eq!(machine.recoverable().await, uploaded);

    allow(&machine, "pi", false).await;
    append(&live, prompt("more"));
    let agent = Agent::start(&machine.hoarder(), machine.following(&live));
    agent.sweep_is(|sweep| *sweep == Sweep::Done).await;
    assert_eq!(agent.live.upload().await.unwrap().unwrap().local[0].provider, source("pi"));
    agent.reaches(LiveState::Current).await;
    agent.live.close().await;
    assert_eq!((machine.recoverable().await, agent.messages()), (uploaded.into(), Vec::new()));
}

#[tokio::test]
async fn pis_sweep_keeps_to_pi_until_the_sources_are_set() {
    let machine = Machine::new();
    let (live, _) = (machine.session("live"), claude(&machine));
    for expected in [1, 2] {
        let agent = Agent::start(&machine.hoarder(), machine.following(&live));
        agent.sweep_is(|sweep| *sweep == Sweep::Done).await;
        agent.live.close().await;
        assert_eq!(machine.ids().await.len(), expected);
        machine.set("sources", "auto");
    }
}

#[tokio::test]
async fn the_watcher_says_what_stays_local_and_uploads_it_once_allowed() {
    let machine = Machine::new();
    confirm(&machine).await;
    claude(&machine);
    let events = Arc::new(Mutex::new(Vec::new()));
    let is_told = |event: &WatchEvent| matches!(event, WatchEvent::Trouble(it) if it.contains("storage allow claude"));
    let story = async {
        until("the advice", async || events.lock().unwrap().iter().any(is_told)).await;
        assert!(machine.bucket.contents("").await.is_empty());
        allow(&machine, "claude", true).await;
        until("the record", async || machine.bucket.contents(RECORDS).await.len() == 1).await;
    };
    let heard = events.clone();
    machine.hoarder().watch(story, move |event| heard.lock().unwrap().push(event)).await.unwrap();
}

#[tokio::test]
async fn a_programs_own_store_gets_pi_and_what_the_program_allows() {
    let (bucket, world) = (Bucket::new(), World::new());
    let hoarder = world.builder().replica("mine", Arc::new(bucket)).open().unwrap();
    world.session("a");
    claude(&world);
    world.import().await;
    let upload = hoarder.upload().await.unwrap();
    assert_eq!((upload.sessions, upload.local.len()), (1, 1));
    hoarder.allow_uploads(vec![source("claude")], true).await.unwrap();
    let upload = hoarder.upload().await.unwrap();
    assert_eq!((upload.sessions, upload.local.len()), (1, 0));
}

#[tokio::test]
async fn a_blanket_consent_covers_the_sources_that_were_on_and_never_grows() {
    for (sources, was_imported, covered) in [
        (None, true, &["pi"][..]),
        (Some(json!(["claude"])), false, &["claude"]),
        (Some(json!("auto")), true, &["pi", "claude"]),
        (Some(json!("auto")), false, &["pi"]),
        (Some(json!("claude")), false, &["pi"]),
    ] {
        let machine = Machine::new();
        claude(&machine);
        sources.into_iter().for_each(|sources| machine.set("sources", sources));
        if was_imported {
            machine.import().await;
        }
        let blanket = blanket_consent(&machine);
        let hoarder = machine.hoarder();
        assert!(!blanket.exists(), "an older build would upload every source by it");
        machine.set("sources", json!(["pi", "claude", "codex"]));
        assert_eq!(permitted(&hoarder).await, covered);
        assert!(hoarder.has_upload_consent().await.unwrap());
    }
}

#[tokio::test]
async fn a_blanket_consent_is_pinned_before_the_sources_change_and_for_every_bucket() {
    let mut machine = Machine::new();
    let first = machine.settings()["s3"].take();
    blanket_consent(&machine);
    machine.change_bucket();
    Config::of(&machine.environment()).set("sources", r#"["pi", "claude"]"#).unwrap();
    machine.set("s3", first);
    assert_eq!(permitted(&machine.hoarder()).await, ["pi"]);
}

#[tokio::test]
async fn a_consent_that_cannot_be_understood_allows_nothing() {
    let machine = Machine::new();
    machine.session("a");
    confirm(&machine).await;
    write(&below(&machine.archive().join("decisions/consent"))[0], "{");
    assert_eq!(machine.upload().await.local[0].provider, source("pi"));
    allow(&machine, "pi", true).await;
    assert_eq!(machine.upload().await.sessions, 1);
}
