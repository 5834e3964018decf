//! Checking the bucket, and mending it.

use session_hoarder::{BucketAudit, Error};

use crate::{
    bucket::{Verb::*, object_key, other_gzip},
    helpers::remove,
    machine::Machine,
    support::{append, prompt, read},
};

#[tokio::test]
async fn an_audit_counts_what_it_checked_and_what_it_could_not() {
    let (machine, path, _) = Machine::uploaded().await;
    append(&path, prompt("more"));
    machine.checkpoint(&path).await;
    let other = Machine::on(&machine.bucket);
    other.with_sidecar("b").await;
    other.upload().await;
    let verification = machine.hoarder().verify_remote().await.unwrap();
    assert!(verification.is_sound());
    let expected = BucketAudit { objects: 3, records: 3, waiting: 1, foreign: 2 };
    assert_eq!(verification.bucket, Some(expected));
}

#[tokio::test]
async fn what_went_missing_is_reported_until_a_sync_replaces_it() {
    let (machine, _, [first, ..]) = Machine::uploaded().await;
    let whole = machine.bucket.contents("").await;
    machine.bucket.lose(&object_key(first)).await;
    machine.bucket.lose(&machine.bucket.record(3).await.0).await;
    for _ in 0..2 {
        let damage = machine.hoarder().verify_remote().await.unwrap().damage;
        let missing = damage.iter().filter(|it| matches!(it.error, Error::RemoteMissing { .. }));
        assert_eq!(missing.map(|it| &it.affects[0].session.id).collect::<Vec<_>>(), ["a", "a"]);
    }
    machine.upload().await;
    assert_eq!(machine.bucket.contents("").await, whole);
    machine.bucket.take_requests();
    machine.upload().await;
    assert_eq!(machine.bucket.take_verbs(), []);
}

#[tokio::test]
async fn only_a_repair_overwrites_and_only_what_is_corrupt() {
    let (machine, _, [first, second, last]) = Machine::uploaded().await;
    let (record, appended) = (machine.bucket.record(2).await.0, &second[first.len()..]);
    machine.bucket.set(&object_key(&first), other_gzip("other bytes")).await;
    machine.bucket.set(&record, "{}").await;
    machine.bucket.set(&object_key(appended), other_gzip(appended)).await;
    assert_eq!(machine.hoarder().verify_remote().await.unwrap().damage.len(), 2);
    assert!(!machine.hoarder().upload().await.unwrap().failures.is_empty());
    assert!(!machine.bucket.take_verbs().contains(&Overwrite));

    let repair = machine.hoarder().repair_remote().await.unwrap();
    assert!(repair.is_sound() && repair.repaired.len() == 2, "{repair:?}");
    let overwritten = machine.bucket.take_requests().into_iter().filter(|it| it.verb == Overwrite);
    let mut overwritten: Vec<_> = overwritten.map(|it| it.key).collect();
    overwritten.sort();
    assert_eq!(overwritten, [object_key(&first), record]);
    assert_eq!(machine.recoverable().await, [last]);
}

#[tokio::test]
async fn a_repair_frees_keys_that_were_corrupt_before_this_machine_first_uploaded() {
    let (machine, _, [first, _, last]) = Machine::uploaded().await;
    remove(&machine.archive().join("receipts"));
    machine.bucket.set(&object_key(first), "rot").await;
    machine.bucket.set(&machine.bucket.record(2).await.0, "rot").await;
    let upload = machine.hoarder().upload().await.unwrap();
    assert!(upload.failures[0].1.explained().contains("verify --remote --repair"), "{upload:?}");

    let repair = machine.hoarder().repair_remote().await.unwrap();
    assert!(repair.is_sound() && repair.repaired.len() == 2, "{repair:?}");
    assert_eq!(machine.recoverable().await, [last]);
}

#[tokio::test]
async fn a_pruned_object_that_the_bucket_lost_is_rebuilt_from_the_session_file() {
    let (machine, path, [first, ..]) = Machine::uploaded().await;
    machine.prune().await;
    machine.bucket.lose(&object_key(first)).await;
    let repair = machine.hoarder().repair_remote().await.unwrap();
    assert!(repair.is_sound(), "{repair:?}");
    assert_eq!(machine.recoverable().await, [read(&path)]);
}

#[tokio::test]
async fn with_no_good_copy_a_repair_reports_the_loss_and_overwrites_nothing() {
    let (machine, path, [first, ..]) = Machine::uploaded().await;
    machine.prune().await;
    remove(&path);
    machine.bucket.set(&object_key(first), "rot").await;
    let repair = machine.hoarder().repair_remote().await.unwrap();
    assert!(!repair.is_sound() && repair.repaired.is_empty(), "{repair:?}");
    assert_eq!(repair.damage[0].affects[0].revisions, [1, 2, 3]);
    assert!(!machine.bucket.take_verbs().contains(&Overwrite));
}
