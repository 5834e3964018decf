//! Any bytes as a receipt, a Git catalog, a note, a tombstone or a bucket's key.
#![no_main]

use hoarder_domain::{
    Digest,
    format::{memory, receipt, worktree},
    memory::{MAX_NOTE_BYTES, MemoryRecord, Note},
    replica::{Layout, NameKey},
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
    encrypted_key(&text);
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
    let layout = Layout::new("p", None);
    assert!(layout.object_at(key).is_none_or(|digest| layout.object_key(digest) == key));
    assert!(layout.memory_at(key).is_none_or(|digest| layout.memory_key(digest) == key));
    if let Some(folder) = layout.folder_at(key) {
        let session = layout.session_in(folder).unwrap();
        assert_eq!(layout.folder(&session), folder);
        assert!(!matches!(session.name(), "" | "." | ".."));
        assert!(!session.name().contains(['/', '\\', ':', '\0']));
    }
}

/// The keys of an encrypted bucket have only digests for names, and none is of two kinds.
fn encrypted_key(key: &str) {
    let layout = Layout::new("p", Some(NameKey::new("secret")));
    let (object, memory) = (layout.object_at(key), layout.memory_at(key));
    assert!(object.is_none_or(|name| key == format!("p/objects/{name}.age")));
    assert!(memory.is_none_or(|name| key == format!("p/memory/{name}.age")));
    if let Some(folder) = layout.folder_at(key) {
        let name = folder.strip_prefix(&layout.records_prefix()).unwrap().trim_end_matches('/');
        assert!(name.parse::<Digest>().is_ok() && layout.session_in(folder).is_none());
    }
    assert!(layout.change_at(key).is_none() || !layout.has_data_at(key));
}
