//! The promises of a [`Bucket`]. It only keeps bytes, so these are neither gzip nor records.

use std::path::Path;

use futures_util::future::join_all;
use hoarder_application::replica::{Bucket, Deleted};

/// Checks one promise on the replica that `open` builds, inside a Tokio runtime.
pub fn run<R: Bucket>(
    open: impl FnOnce(&Path) -> R,
    promise: impl for<'a> AsyncFnOnce(&'a (dyn Bucket + 'a)),
) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    crate::in_scratch_folder(|folder| runtime.block_on(async { promise(&open(folder)).await }));
}

/// Prune and verify tell what is missing from a request that failed.
pub async fn an_absent_key_is_no_error(replica: &dyn Bucket) {
    assert_eq!(replica.list("a/", None).await.unwrap(), []);
    create(replica, "a/other", b"bytes").await;
    assert_eq!(replica.head("a/key").await.unwrap(), None);
    assert_eq!(replica.get("a/key", 100).await.unwrap(), None);
}

/// That holds for bytes of any value, and for none.
pub async fn created_bytes_read_back_exactly(replica: &dyn Bucket) {
    for (key, length) in [("a/empty", 0), ("a/long", 300_001)] {
        let bytes: Vec<_> = (0..=255).cycle().take(length).collect();
        let stored = replica.create(key, bytes.clone()).await.unwrap().unwrap();
        assert_eq!(stored.bytes, length as u64);
        assert!(get(replica, key).await == bytes, "the bytes differ");
    }
}

/// A taken key is told as such, even when it holds the same bytes.
pub async fn creating_never_replaces(replica: &dyn Bucket) {
    create(replica, "a/key", b"first").await;
    for bytes in [&b"first"[..], b"second"] {
        assert_eq!(replica.create("a/key", bytes.to_vec()).await.unwrap(), None);
    }
    assert_eq!(get(replica, "a/key").await, b"first");
}

/// Machines that share a bucket have no lock.
pub async fn one_of_several_racing_creators_wins(replica: &dyn Bucket) {
    let answers = join_all((0..4).map(|byte| replica.create("a/key", vec![byte; 1000]))).await;
    let winners: Vec<_> =
        (0..).zip(answers).filter_map(|(byte, answer)| answer.unwrap().map(|_| byte)).collect();
    assert_eq!(winners.len(), 1, "{winners:?}");
    assert_eq!(get(replica, "a/key").await, [winners[0]; 1000]);
}

/// Prune matches a receipt, made from an upload or a download, to a later look.
pub async fn every_answer_about_a_key_has_the_same_tag(replica: &dyn Bucket) {
    let stored = replica.create("a/key", b"bytes".to_vec()).await.unwrap().unwrap();
    assert!(stored.etag.is_some());
    assert_eq!(replica.head("a/key").await.unwrap().unwrap(), stored);
    assert_eq!(replica.get("a/key", 100).await.unwrap().unwrap().stored, stored);
}

/// Otherwise nothing could ever be pruned.
pub async fn a_probe_finds_no_risk_in_a_key_that_can_be_read(replica: &dyn Bucket) {
    for (key, bytes) in [("a/empty", &b""[..]), ("a/key", b"bytes")] {
        assert_eq!(replica.probe(key).await.unwrap(), None);
        let stored = replica.create(key, bytes.to_vec()).await.unwrap().unwrap();
        assert_eq!(replica.probe(key).await.unwrap(), Some((stored, None)));
    }
}

/// The tag tells of a change that keeps the length.
pub async fn overwriting_changes_the_bytes_and_the_tag(replica: &dyn Bucket) {
    let before = replica.overwrite("a/key", b"old".to_vec()).await.unwrap();
    let after = replica.overwrite("a/key", b"new".to_vec()).await.unwrap();
    assert_ne!(before.etag, after.etag);
    assert_eq!(replica.head("a/key").await.unwrap(), Some(after));
    assert_eq!(get(replica, "a/key").await, b"new");
}

/// Whatever a bucket holds, it cannot fill the memory.
pub async fn a_download_stops_at_its_limit_and_tells_the_whole_length(replica: &dyn Bucket) {
    create(replica, "a/key", &vec![7; 300_000]).await;
    for limit in [0, 1, 299_999, 300_000, 300_001] {
        let fetched = replica.get("a/key", limit).await.unwrap().unwrap();
        assert_eq!(fetched.bytes.len() as u64, limit.min(300_000));
        assert_eq!(fetched.stored.bytes, 300_000);
    }
}

/// It goes to any depth, and gives whole keys with their lengths.
pub async fn a_listing_has_every_key_below_its_prefix_and_no_other(replica: &dyn Bucket) {
    for key in ["a/b/one", "a/b/c/two", "a/bc/three", "a/four"] {
        create(replica, key, key.as_bytes()).await;
    }
    let listed = replica.list("a/b/", None).await.unwrap();
    let mut listed: Vec<_> = listed.iter().map(|it| (it.key.as_str(), it.bytes)).collect();
    listed.sort_unstable();
    assert_eq!(listed, [("a/b/c/two", 9), ("a/b/one", 7)]);
}

/// The key itself is left out, and need not exist.
pub async fn a_listing_can_start_after_any_key(replica: &dyn Bucket) {
    let keys = ["a/b/1", "a/b/3", "a/b/5/x", "a/b/7"];
    for key in keys.into_iter().chain(["a/a/9", "a/c/0"]) {
        create(replica, key, b"bytes").await;
    }
    for (after, skipped) in [("a/b/0", 0), ("a/b/1", 1), ("a/b/4", 2), ("a/b/5/x", 3), ("a/b/7", 4)]
    {
        let listed = replica.list("a/b/", Some(after)).await.unwrap();
        let mut listed: Vec<_> = listed.iter().map(|entry| entry.key.as_str()).collect();
        listed.sort_unstable();
        assert_eq!(listed, keys[skipped..], "after {after}");
    }
}

/// An interrupted purge runs again. The bucket here keeps no old versions.
pub async fn deleting_frees_one_key_and_can_be_repeated(replica: &dyn Bucket) {
    create(replica, "a/key", b"first").await;
    create(replica, "a/key2", b"other").await;
    for key in ["a/key", "a/key", "a/absent"] {
        assert_eq!(replica.delete(key).await.unwrap(), Deleted::Gone);
        assert_eq!(replica.head(key).await.unwrap(), None);
    }
    assert_eq!(replica.list("a/", None).await.unwrap().len(), 1);
    assert_eq!(get(replica, "a/key2").await, b"other");
    create(replica, "a/key", b"second").await;
    assert_eq!(get(replica, "a/key").await, b"second");
}

/// A user's prefix can hold characters that a URL cannot.
pub async fn keys_are_kept_as_they_are_spelled(replica: &dyn Bucket) {
    let key = "a/my café+50%25 #1~[x]/key";
    create(replica, key, b"bytes").await;
    assert_eq!(get(replica, key).await, b"bytes");
    assert_eq!(replica.list("a/my café+50%25 #1~[x]/", None).await.unwrap()[0].key, key);
}

async fn create(replica: &dyn Bucket, key: &str, bytes: &[u8]) {
    replica.create(key, bytes.to_vec()).await.unwrap().expect("the key is free");
}

async fn get(replica: &dyn Bucket, key: &str) -> Vec<u8> {
    replica.get(key, u64::MAX).await.unwrap().expect("the key is there").bytes
}
