//! The buckets and receipts that pi-session-hoarder left.

use std::path::PathBuf;

use serde_json::{Value, json};
use session_hoarder::{Digest, Error, object_store::ObjectStoreExt};

use crate::{
    bucket::{OBJECTS, Verb::*, object_key, other_gzip},
    helpers::{below, remove},
    machine::{Machine, sorted},
    support::{START, append, header, prompt, read, write},
};

/// Where each form of a receipt is, below its repository's folder.
pub const FORMS: [&str; 2] = ["a/00007.json", "a.json"];

/// Archives and uploads the session `a` as pi-session-hoarder did, and gives its file.
pub async fn old_session(machine: &Machine, form: &str) -> PathBuf {
    let path = machine.session("a");
    let bytes = read(&path);
    let (digest, gzip, key) = (Digest::of(&bytes), other_gzip(&bytes), object_key(&bytes));
    let repository = Digest::of(format!("cwd\0{}", machine.project().display()));
    let object = json!({
        "algorithm": "sha256", "digest": digest, "encoding": "gzip",
        "logicalBytes": bytes.len(), "storedBytes": gzip.len(),
    });
    write(&machine.object(digest), &gzip);
    machine.bucket.set(&key, gzip).await;
    let etag = machine.bucket.head(&key.as_str().into()).await.unwrap().e_tag;
    machine.bucket.take_requests();

    let catalog = json!({
        "schemaVersion": 3, "repositoryId": repository, "sessionId": "a", "revision": 7,
        "source": { "size": bytes.len(), "mtimeMs": 1_772_359_200_000.5, "sha256": digest },
        "sessionObject": object, "artifacts": [], "capturedAt": START, "lastVerifiedAt": START,
    });
    let receipt = json!({
        "schemaVersion": 1, "targetId": "backup", "repositoryId": repository, "sessionId": "a",
        "revision": 7, "verifiedAt": START,
        "objects": [{ "object": object, "key": key, "etag": etag }],
    });
    write(&machine.archive().join(format!("catalog/{repository}/a.json")), catalog.to_string());
    write(
        &machine.archive().join(format!("replicas/backup/{repository}/{form}")),
        receipt.to_string(),
    );
    path
}

#[tokio::test]
async fn an_old_upload_is_adopted_without_a_transfer_and_is_pruned_only_with_a_record() {
    for form in FORMS {
        let machine = Machine::new();
        let path = old_session(&machine, form).await;
        let old_receipts = || crate::helpers::snapshot(&machine.archive().join("replicas"));
        let receipts = old_receipts();
        assert_eq!(machine.prune().await.objects, 0);
        machine.upload().await;
        assert_eq!(machine.bucket.take_verbs(), [Head, Create]);
        assert_eq!(old_receipts(), receipts);
        assert_eq!(machine.prune().await.objects, 1);
        assert_eq!(machine.recoverable().await, [read(&path)]);
    }
}

#[tokio::test]
async fn what_the_old_tool_pruned_is_fetched_and_goes_on_growing() {
    for form in FORMS {
        let machine = Machine::new();
        let path = old_session(&machine, form).await;
        let before = read(&path);
        remove(&machine.object(Digest::of(&before)));
        append(&path, prompt("more"));
        machine.hoarder().checkpoint(&path).await.unwrap();
        machine.upload().await;
        assert!(!machine.bucket.take_verbs().contains(&Get));
        assert_eq!(machine.cat("a", Some(7)).await, before);
        assert_eq!(machine.recoverable().await, [read(&path)]);
    }
}

#[tokio::test]
async fn an_old_receipt_is_not_believed_of_another_bucket() {
    let mut machine = Machine::new();
    let path = old_session(&machine, FORMS[0]).await;
    machine.change_bucket();
    assert_eq!(machine.prune().await.objects, 0);
    machine.upload().await;
    assert_eq!(machine.recoverable().await, [read(&path)]);
}

#[tokio::test]
async fn sessions_are_recovered_from_a_bucket_that_has_only_objects() {
    let machine = Machine::new();
    let short = header("a", &machine.project()) + &prompt("first");
    let (long, b) = (short.clone() + &prompt("second"), header("b", &machine.project()));
    for bytes in [&short, &long, &b, "a sidecar"] {
        machine.bucket.set(&object_key(bytes), other_gzip(bytes)).await;
    }
    machine.bucket.set(&object_key("other bytes"), other_gzip(header("c", &machine.home))).await;
    let objects = machine.bucket.contents(OBJECTS).await;

    let pull = machine.hoarder().pull(false).await.unwrap();
    assert!(matches!(pull.failures[..], [(_, Error::RemoteCorrupt { .. })]), "{pull:?}");
    assert_eq!(machine.everything().await, sorted([long, b]));
    assert_eq!(machine.hoarder().pull(false).await.unwrap().revisions, 0);
    machine.upload().await;
    machine.assert_both_sound().await;
    assert_eq!(machine.bucket.contents(OBJECTS).await, objects);
}

#[tokio::test]
async fn a_revision_whose_record_no_pull_would_read_is_neither_published_nor_pruned() {
    let machine = Machine::new();
    let bytes = read(&old_session(&machine, FORMS[0]).await);
    let mut files = below(&machine.archive().join("catalog")).into_iter();
    let file = files.find(|it| it.is_file()).unwrap();
    let mut catalog: Value = serde_json::from_slice(&read(&file)).unwrap();
    // One long id weighs as much as 50,000 sidecars.
    catalog["artifacts"] = json!([{
        "sourceEntryId": "e".repeat(32_000_000), "sourceField": "message.fullOutputPath",
        "object": catalog["sessionObject"],
    }]);
    write(&file, catalog.to_string());
    let other = machine.session("b");
    machine.checkpoint(&other).await;

    let upload = machine.hoarder().upload().await.unwrap();
    assert!(matches!(upload.failures[..], [(_, Error::RecordTooLarge(7))]), "{upload:?}");
    assert_eq!((upload.sessions, machine.prune().await.objects), (1, 1));
    assert!(machine.object(Digest::of(&bytes)).exists());
}
