//! Any bytes as a receipt, a Git catalog, a note, a tombstone or a bucket's key.
#![no_main]

use hoarder_domain::{
    Digest,
    format::{memory, receipt, worktree},
    memory::{MAX_NOTE_BYTES, MemoryRecord, Note},
    replica::Target,
};
use hoarder_fuzz::{json, secret};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|input: &[u8]| check(input));
fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    json::mutate(data, size, max, seed)
});

fn check(input: &[u8]) {
    if let Ok(found) = receipt::decode(input) {
        assert_eq!(receipt::decode(&receipt::encode(&found)).unwrap(), found);
    }
    if let Ok(found) = worktree::decode(input) {
        assert_eq!(worktree::decode(&worktree::encode(&found)).unwrap(), found);
    }
    let text = String::from_utf8_lossy(input);
    if !secret::shows(&text) {
        memory_record(&secret::plant(input, r"\n"));
    }
    bucket_key(&text);
}

/// A note is masked as it is read, and still fits into an answer.
fn memory_record(json: &[u8]) {
    let read = |json: &[u8]| memory::decode(Digest::of(json), json);
    let Ok(record) = read(json) else { return };
    match (read(&memory::encode(&record)).unwrap(), record) {
        (MemoryRecord::Note(again), MemoryRecord::Note(note)) => {
            assert!(!secret::shows(&note.text) && note.text.len() <= MAX_NOTE_BYTES, "{note:?}");
            assert_eq!(Note { text: note.text.clone(), ..again }, note);
        }
        (again, record) => assert_eq!(again, record),
    }
}

/// Only the one spelling of a key counts, and it names nothing outside its folder.
fn bucket_key(key: &str) {
    let target = Target {
        id: "backup".into(),
        bucket: "bucket".into(),
        region: "region".into(),
        prefix: "p".into(),
        endpoint: None,
        profile: None,
        force_path_style: false,
    };
    assert!(target.object_at(key).is_none_or(|digest| target.object_key(digest) == key));
    assert!(target.memory_at(key).is_none_or(|digest| target.memory_key(digest) == key));
    if let Some((session, record)) = target.record_at(key) {
        assert_eq!(target.record_key(&session, record), key);
        assert!(!matches!(session.name(), "" | "." | ".."));
        assert!(!session.name().contains(['/', '\\', ':', '\0']));
    }
}
