//! Notes and tombstones in the bucket.

use serde_json::json;
use session_hoarder::{
    Ask, Caller, Digest, Error, Held, MemoryKind, Rebuild, Recall, Remember, SessionChoice,
};

use crate::{
    agent::Agent,
    bucket::{Fate, Verb::*},
    helpers::{mentions, remove},
    machine::Machine,
    support::{append, prompt, write},
    wizard::confirm,
};

const MEMORY: &str = "session-hoarder/memory/";
const RULE: &str = "Always use pnpm for installing packages.";

pub async fn note(machine: &Machine, text: &str) -> Held {
    let note = Remember { text: text.into(), kind: MemoryKind::Fact, project: machine.project() };
    machine.hoarder().remember(note).await.unwrap()
}

fn key(note: &Held) -> String {
    format!("{MEMORY}{}.json", note.source.note.unwrap())
}

async fn everything(machine: &Machine) -> Vec<String> {
    let found = machine.hoarder().recall(Recall::of("")).await.unwrap().memories;
    found.into_iter().map(|it| it.memory.said.text).collect()
}

async fn learned() -> Machine {
    let machine = Machine::new();
    append(&machine.session("a"), prompt(RULE));
    machine.import().await;
    machine.hoarder().learn("a").await.unwrap();
    assert_eq!(everything(&machine).await, [RULE]);
    machine
}

#[tokio::test]
async fn notes_and_tombstones_reach_another_machine_and_go_up_once() {
    let machine = learned().await;
    machine.hoarder().forget("pi:a").await.unwrap();
    note(&machine, "otters swim").await;
    assert_eq!(machine.upload().await.memory.records, 2);
    machine.assert_both_sound().await;

    let other = Machine::on(&machine.bucket);
    assert_eq!(other.pull().await.memory.records, 2);
    assert_eq!(other.hoarder().learn_all().await.unwrap().sessions, 1);
    assert_eq!(everything(&other).await, ["otters swim"]);
    assert_eq!(other.pull().await.memory.records, 0);
    machine.bucket.take_requests();
    machine.upload().await;
    other.upload().await;
    assert_eq!(machine.bucket.take_verbs(), []);
}

#[tokio::test]
async fn a_note_that_one_machine_forgot_is_not_pulled_back_and_leaves_the_other() {
    let machine = Machine::new();
    let hash = note(&machine, "otters swim").await.said.hash;
    machine.upload().await;
    let other = Machine::on(&machine.bucket);
    other.pull().await;
    other.hoarder().forget(&hash.short()).await.unwrap();
    other.upload().await;
    for each in [&machine, &other, &Machine::on(&machine.bucket)] {
        each.pull().await;
        assert!(!mentions(&each.archive(), "otters"));
        each.assert_both_sound().await;
    }
}

#[tokio::test]
async fn a_note_of_a_project_that_has_opted_out_stays_here() {
    let machine = Machine::new();
    note(&machine, "otters swim").await;
    write(&machine.project().join(".pi/session-hoarder.json"), r#"{"enabled":false}"#);
    machine.upload().await;
    assert_eq!(machine.bucket.take_verbs(), []);
}

#[tokio::test]
async fn in_the_background_a_note_goes_only_with_its_session_until_the_bucket_is_confirmed() {
    let machine = Machine::new();
    let paths = ["live", "older"].map(|id| machine.session(id));
    machine.import().await;
    for (path, text) in paths.iter().zip(["otters swim", "eagles soar"]) {
        let caller = Caller { cwd: machine.project(), file: Some(path.clone()), leaf: None };
        let ask = Ask::Remember { text: text.into(), kind: None };
        machine.hoarder().answer(caller, ask, 1).await.unwrap();
    }
    note(&machine, "moles dig").await;
    let follow = async || {
        let agent = Agent::start(&machine.hoarder(), machine.following(&paths[0]));
        agent.live.close().await;
        machine.bucket.contents(MEMORY).await.into_values().collect::<Vec<_>>()
    };
    let [record] = &follow().await[..] else { panic!() };
    assert!(String::from_utf8_lossy(record).contains("otters"));
    confirm(&machine).await;
    assert_eq!(follow().await.len(), 3);
}

#[tokio::test]
async fn an_upload_whose_reply_was_lost_is_finished_without_overwriting() {
    let machine = Machine::new();
    note(&machine, "otters swim").await;
    machine.bucket.rule(|_| Some(Fate::LoseReply));
    assert!(matches!(machine.hoarder().upload().await, Err(Error::Bucket(_))));
    machine.bucket.heal();
    assert_eq!(machine.upload().await.memory.records, 1);
    assert_eq!(machine.bucket.take_verbs(), [Create, Create, Get]);
}

#[tokio::test]
async fn damage_on_either_side_is_found_and_mended_from_the_other() {
    let machine = Machine::new();
    let [lost, spoiled] = [note(&machine, "otters swim").await, note(&machine, "moles dig").await];
    machine.upload().await;
    let whole = machine.bucket.contents("").await;
    machine.bucket.lose(&key(&lost)).await;
    machine.bucket.set(&key(&spoiled), "junk").await;
    assert_eq!(machine.hoarder().verify_remote().await.unwrap().damage.len(), 2);
    let upload = machine.upload().await.memory;
    assert!(matches!(upload.failures[..], [Error::RemoteCorrupt { .. }]) && upload.records == 1);
    assert!(!machine.bucket.take_verbs().contains(&Overwrite));
    assert!(machine.hoarder().repair_remote().await.unwrap().is_sound());
    assert_eq!(machine.bucket.contents("").await, whole);

    let file = format!("memory/records/{}.json", lost.source.note.unwrap());
    write(&machine.archive().join(file), "junk");
    assert!(!machine.hoarder().verify().await.unwrap().is_sound());
    machine.pull().await;
    machine.assert_both_sound().await;
}

#[tokio::test]
async fn a_pull_takes_no_record_that_is_invalid_or_newer_and_goes_on() {
    let machine = Machine::new();
    note(&machine, "otters swim").await;
    machine.upload().await;
    for json in [json!({ "schemaVersion": 1 }), json!({ "schemaVersion": 2 })] {
        let key = format!("{MEMORY}{}.json", Digest::of(json.to_string()));
        machine.bucket.set(&key, json.to_string()).await;
    }
    machine.bucket.set(&format!("{MEMORY}{}.json", Digest::of("other")), "junk").await;
    machine.bucket.set(&format!("{MEMORY}readme.txt"), "hello").await;
    let other = Machine::on(&machine.bucket);
    assert_eq!(other.pull().await.memory.failures.len(), 3);
    assert_eq!(everything(&other).await, ["otters swim"]);
    other.assert_sound().await;
}

#[tokio::test]
async fn a_pruned_session_keeps_its_memories_without_a_download() {
    let machine = learned().await;
    machine.upload().await;
    machine.prune().await;
    remove(&machine.agent().join("sessions"));
    machine.bucket.take_requests();
    machine.hoarder().rebuild_index(Rebuild::default()).await.unwrap();
    assert_eq!(everything(&machine).await, [RULE]);
    remove(&machine.archive().join("index.db"));
    assert_eq!(everything(&machine).await, [RULE]);
    assert_eq!(machine.bucket.take_verbs(), []);

    machine.lose_cache();
    assert_eq!(machine.hoarder().memory_status(None).await.unwrap().unread.len(), 1);
    machine.hoarder().learn("a").await.unwrap();
    assert_eq!(everything(&machine).await, [RULE]);
}

#[tokio::test]
async fn the_tools_respect_the_opt_out_of_a_pruned_session_that_only_the_index_can_place() {
    let machine = Machine::new();
    let private = machine.folder("private");
    let path = machine.session_in(&private, "private");
    machine.import().await;
    machine.upload().await;
    machine.prune().await;
    write(&private.join(".pi/session-hoarder.json"), r#"{ "enabled": false }"#);
    remove(&path);
    machine.lose_cache();

    let choice = SessionChoice { session: Some("private".into()), ..SessionChoice::default() };
    let caller = Caller { cwd: machine.project(), ..Caller::default() };
    let answer =
        machine.hoarder().answer(caller, Ask::Grep { choice, pattern: "*".into() }, 1).await;
    assert!(matches!(&answer, Err(Error::Refused(why)) if why.contains("opted out")), "{answer:?}");
}
