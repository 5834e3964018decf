//! Reading what is only in the bucket.

use session_hoarder::{Error, RestoreOptions};

use crate::{
    bucket::{Fate, OBJECTS, Verb::*, object_key, other_gzip},
    helpers::{remove, text, to},
    machine::{Machine, OUTPUT},
    support::{read, write},
};

/// A machine whose session `a` is only in the bucket.
async fn pruned() -> (Machine, [Vec<u8>; 2]) {
    let machine = Machine::new();
    let states = machine.with_sidecar("a").await;
    machine.upload().await;
    machine.prune().await;
    remove(&machine.agent().join("sessions"));
    remove(&machine.temp());
    machine.bucket.take_requests();
    (machine, states)
}

#[tokio::test]
async fn only_what_is_needed_is_fetched_and_only_once() {
    let (machine, [first, last]) = pruned().await;
    assert_eq!(machine.cat("a", Some(1)).await, first);
    assert_eq!(machine.bucket.take_verbs(), [Get]);
    let restored = machine.hoarder().restore("a", None, RestoreOptions::default()).await.unwrap();
    assert_eq!(restored.path, machine.path_in(&machine.project(), "a"));
    assert_eq!((read(&restored.path), text(&restored.sidecars[0])), (last, OUTPUT.into()));
    assert_eq!(machine.bucket.take_verbs(), [Get, Get]);
}

#[tokio::test]
async fn a_download_above_the_limit_waits_for_consent() {
    let (machine, [_, last]) = pruned().await;
    let size: usize = machine.bucket.contents(OBJECTS).await.values().map(Vec::len).sum();
    machine.set("retrievalConfirmationBytes", size - 1);
    let (hoarder, options) = (machine.hoarder(), to(&machine.folder("out")));
    let one = hoarder.restore("a", None, options.clone()).await.unwrap_err();
    for error in [one, hoarder.restore_all(options.clone()).await.unwrap_err()] {
        assert!(matches!(error, Error::LargeDownload { bytes } if bytes == size as u64), "{error}");
    }
    assert_eq!(machine.bucket.take_verbs(), []);
    let restored = hoarder.allowing_large_downloads().restore("a", None, options).await.unwrap();
    assert_eq!(read(&restored.path), last);

    machine.prune().await;
    machine.set("retrievalConfirmationBytes", size);
    assert_eq!(machine.everything().await.len(), 2);
}

#[tokio::test]
async fn with_local_selected_there_is_no_request_and_the_error_says_where_the_data_is() {
    let (machine, [first, _]) = pruned().await;
    let hoarder = machine.hoarder();
    hoarder.select_local().await.unwrap();
    let cat = hoarder.cat("a", None, Vec::new()).await.unwrap_err();
    let restore = hoarder.restore("a", None, RestoreOptions::default()).await.unwrap_err();
    for error in [cat, restore] {
        assert!(
            error.to_string().contains(&format!("s3://first/{}", object_key(&first))),
            "{error}"
        );
    }
    assert!(hoarder.repair().await.unwrap().is_sound());
    assert!(matches!(hoarder.pull(false).await, Err(Error::NotSelected)));
    assert!(matches!(hoarder.verify_remote().await, Err(Error::NotSelected)));
    assert_eq!(machine.bucket.take_verbs(), []);
}

#[tokio::test]
async fn an_altered_object_is_neither_shown_nor_kept() {
    let (machine, [first, _]) = pruned().await;
    for altered in [other_gzip("other bytes"), b"no gzip".to_vec(), vec![0; 100_000]] {
        machine.bucket.set(&object_key(&first), altered).await;
        let error = machine.hoarder().cat("a", Some(1), Vec::new()).await.unwrap_err();
        assert!(matches!(error, Error::RemoteCorrupt { .. }), "{error}");
        assert!(machine.objects().is_empty());
    }
}

#[tokio::test]
async fn an_object_that_is_gone_from_both_places_is_damage() {
    let (machine, [first, _]) = pruned().await;
    machine.bucket.lose(&object_key(&first)).await;
    let error = machine.hoarder().cat("a", None, Vec::new()).await.unwrap_err();
    assert!(error.is_damage(), "{error}");
    assert!(!machine.hoarder().verify().await.unwrap().is_sound());
}

#[tokio::test]
async fn an_outage_is_named_and_does_not_hold_up_what_is_here() {
    let (machine, _) = pruned().await;
    machine.three_revisions("b").await;
    machine.bucket.rule(|_| Some(Fate::Fail));
    let error = machine.hoarder().cat("a", None, Vec::new()).await.unwrap_err();
    assert!(matches!(error, Error::Bucket(_)), "{error}");
    let all = machine.hoarder().restore_all(to(&machine.folder("out"))).await.unwrap();
    assert!(all.restored.len() == 1 && all.unfetched.is_some(), "{all:?}");
    machine.assert_sound().await;
}

#[tokio::test]
async fn repair_replaces_a_corrupt_local_object_from_the_bucket() {
    let (machine, path, [.., last]) = Machine::uploaded().await;
    remove(&path);
    write(&machine.segment("a", 2).await, "rot");
    let repair = machine.hoarder().repair().await.unwrap();
    assert!(repair.is_sound() && repair.repaired.len() == 1, "{repair:?}");
    assert_eq!(machine.bucket.take_verbs(), [Get]);
    assert_eq!(machine.cat("a", None).await, last);
}
