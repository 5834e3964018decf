//! Notes, and the records that hold them.

use std::path::PathBuf;

use serde_json::{Value, json};
use session_hoarder::{Digest, Error, MemoryKind, Recall, Remember};

use crate::{
    helpers::{edit, mentions, text},
    support::{World, write},
};

fn record(world: &World, id: Digest) -> PathBuf {
    world.archive().join(format!("memory/records/{id}.json"))
}

fn plant(world: &World, json: &Value) {
    write(&record(world, Digest::of(json.to_string())), json.to_string());
}

#[tokio::test]
async fn a_secret_is_masked_before_it_is_stored() {
    let world = World::new();
    let note = world.note(&format!("Deploy with ghp_{}", "a1".repeat(18))).await;
    assert_eq!(note.said.text, "Deploy with [secret]");
    assert!(mentions(&world.archive(), "Deploy") && !mentions(&world.archive(), "ghp_"));
}

#[tokio::test]
async fn an_empty_or_long_note_and_one_of_a_project_that_opted_out_are_refused() {
    let world = World::new();
    let remember = async |text: String| {
        let note = Remember { text, kind: MemoryKind::Fact, project: world.project() };
        world.hoarder().remember(note).await.unwrap_err()
    };
    for text in [" \n\u{7}".into(), "é".repeat(1001)] {
        assert!(matches!(remember(text).await, Error::Refused(_)));
    }
    write(&world.project().join(".pi/session-hoarder.json"), r#"{"enabled":false}"#);
    assert!(matches!(remember("otter".into()).await, Error::OptedOut(_)));
    assert!(!world.archive().join("memory").exists());
}

#[tokio::test]
async fn records_of_the_first_version_are_read() {
    let (world, at) = (World::new(), "2026-03-01T10:00:00.000Z");
    let repository = Digest::of("another machine's id");
    for text in ["otters swim", "eagles soar"] {
        let session = json!({ "catalog": format!("{repository}/a"), "provider": "pi", "id": "a" });
        let note = json!({
            "type": "fact", "text": text, "speaker": "assistant", "folder": world.project(),
            "repositoryId": repository, "project": "widget", "session": session, "entryId": "e1",
        });
        plant(&world, &json!({ "schemaVersion": 1, "note": note, "at": at }));
    }
    let tombstone = json!({ "hashes": [Digest::of("eagles soar")] });
    plant(&world, &json!({ "schemaVersion": 1, "tombstone": tombstone, "at": at }));
    assert_eq!(world.recalled("").await, ["otters swim"]);
    world.assert_sound().await;
}

#[tokio::test]
async fn a_damaged_record_is_named_and_stops_no_other() {
    let world = World::new();
    let id = world.note("otters swim").await.source.note.unwrap();
    world.note("eagles soar").await;
    let valid: Value = serde_json::from_str(&text(&record(&world, id))).unwrap();
    edit(&record(&world, id), "swim", "sink");
    let flaws = [
        ("/schemaVersion", json!(0)),
        ("/note", json!(null)),
        ("/note/text", json!(" ")),
        ("/note/type", json!("rumour")),
        ("/note/speaker", json!("summary")),
    ];
    for (path, value) in &flaws {
        let mut flawed = valid.clone();
        *flawed.pointer_mut(path).unwrap() = value.clone();
        plant(&world, &flawed);
    }
    plant(&world, &crate::script::with(valid, json!({ "more": 1 })));

    assert_eq!(world.recalled("").await, ["eagles soar"]);
    assert!(world.hoarder().recall(Recall::of("")).await.unwrap().incomplete);
    assert_eq!(world.hoarder().memory_status(None).await.unwrap().damaged.len(), flaws.len() + 2);
    assert_eq!(world.hoarder().verify().await.unwrap().damage.len(), flaws.len() + 2);
}

#[tokio::test]
async fn a_record_of_a_newer_version_asks_for_an_update() {
    let world = World::new();
    world.note("otters swim").await;
    plant(&world, &json!({ "schemaVersion": 2 }));
    let refused = world.hoarder().recall(Recall::of("otters")).await;
    assert!(matches!(refused, Err(Error::NewerFormat { version: 2, .. })));
    let verification = world.hoarder().verify().await.unwrap();
    assert_eq!((verification.damage.len(), verification.unchecked.len()), (0, 1));
}
