//! The promises of an [`ObjectStore`]. It only keeps bytes, so these are not gzip.

use std::{
    io::{Read, Write},
    path::Path,
    thread,
};

use hoarder_application::{
    Error,
    archive::ports::{Draft, ObjectStore},
};
use hoarder_domain::Digest;

/// Checks one promise on the store that `open` builds in a scratch folder.
pub fn run<S: ObjectStore>(open: impl FnOnce(&Path) -> S, promise: fn(&dyn ObjectStore)) {
    crate::in_scratch_folder(|folder| promise(&open(folder)));
}

/// A store that was never written to can be listed, synced and tidied.
pub fn a_new_store_is_empty(store: &dyn ObjectStore) {
    assert_eq!(store.list().unwrap(), []);
    store.sync().unwrap();
    store.tidy().unwrap();
    assert_eq!(store.list().unwrap(), []);
}

/// Repair and partial restore tell a missing object from a store that failed.
pub fn an_absent_object_is_reported_as_missing(store: &dyn ObjectStore) {
    put(store, name(1), b"another");
    assert_absent(store, name(2));
}

/// Bytes of any value come back as they were written, with their length.
pub fn a_published_object_reads_back_exactly(store: &dyn ObjectStore) {
    let bytes: Vec<_> = (0..=255).cycle().take(300_001).collect();
    put(store, name(1), &bytes);
    store.sync().unwrap();
    assert!(get(store, name(1)) == bytes, "the bytes differ");
    assert_eq!(store.stored_bytes(name(1)).unwrap(), Some(300_001));
}

/// Hoarder checks a draft through this reader before anything names it.
pub fn a_sealed_draft_reads_back_what_was_written(store: &dyn ObjectStore) {
    let mut draft = store.draft().unwrap();
    draft.write_all(b"one, ").unwrap();
    draft.write_all(b"two").unwrap();
    assert_eq!(drain(draft.seal().unwrap()), b"one, two");
}

/// Neither sealing nor syncing publishes.
pub fn a_draft_is_unseen_until_it_is_published(store: &dyn ObjectStore) {
    let draft = sealed(store, b"bytes");
    store.sync().unwrap();
    assert_eq!(store.list().unwrap(), []);
    draft.publish(name(1)).unwrap();
    assert_eq!(store.list().unwrap(), [name(1)]);
}

/// That holds before and after it is sealed.
pub fn a_dropped_draft_leaves_no_object(store: &dyn ObjectStore) {
    store.draft().unwrap().write_all(b"unsealed").unwrap();
    drop(sealed(store, b"sealed"));
    assert_eq!(store.list().unwrap(), []);
}

/// One checkpoint keeps several drafts open.
pub fn drafts_written_in_turns_do_not_mix(store: &dyn ObjectStore) {
    let mut drafts = [store.draft().unwrap(), store.draft().unwrap()];
    for byte in 0..6 {
        drafts[usize::from(byte % 2)].write_all(&[byte]).unwrap();
    }
    for (number, mut draft) in (0..).zip(drafts) {
        draft.seal().unwrap();
        draft.publish(name(number)).unwrap();
        assert_eq!(get(store, name(number)), [number, number + 2, number + 4]);
    }
}

/// This is how a corrupt object is healed.
pub fn publishing_again_replaces_the_object(store: &dyn ObjectStore) {
    put(store, name(1), b"longer, and corrupt");
    put(store, name(1), b"healed");
    assert_eq!(get(store, name(1)), b"healed");
    assert_eq!(store.stored_bytes(name(1)).unwrap(), Some(6));
    assert_eq!(store.list().unwrap(), [name(1)]);
}

/// A reader whose object is replaced may fail, but does not go on in the new bytes.
pub fn a_reader_never_sees_parts_of_two_versions(store: &dyn ObjectStore) {
    put(store, name(1), b"old old");
    let mut reader = store.open(name(1)).unwrap();
    let mut bytes = vec![0; 3];
    reader.read_exact(&mut bytes).unwrap();
    put(store, name(1), b"new new");
    assert!(reader.read_to_end(&mut bytes).is_err() || bytes == b"old old", "{bytes:?}");
}

/// Two sessions can hold the same bytes, and no lock covers both.
pub fn writers_racing_for_one_digest_yield_one_whole_object(store: &dyn ObjectStore) {
    thread::scope(|scope| {
        for byte in 0..4 {
            scope.spawn(move || put(store, name(1), &vec![byte; 100_000]));
        }
    });
    let bytes = get(store, name(1));
    assert!(bytes == vec![bytes[0]; 100_000], "the object is torn");
    assert_eq!(store.list().unwrap(), [name(1)]);
}

/// Verification finds the objects that no catalog names through this list.
pub fn every_published_object_is_listed_once(store: &dyn ObjectStore) {
    let mut names: Vec<_> = (0..5).map(name).collect();
    names.iter().for_each(|name| put(store, *name, b"bytes"));
    let mut listed = store.list().unwrap();
    names.sort();
    listed.sort();
    assert_eq!(listed, names);
}

/// Two prunes may run at once, and a download may bring the object back.
pub fn removing_takes_one_object_and_can_be_repeated(store: &dyn ObjectStore) {
    store.remove(name(1)).unwrap();
    put(store, name(1), b"pruned");
    put(store, name(2), b"kept");
    store.remove(name(1)).unwrap();
    store.remove(name(1)).unwrap();
    assert_absent(store, name(1));
    assert_eq!(store.list().unwrap(), [name(2)]);
    put(store, name(1), b"back");
    assert_eq!(get(store, name(1)), b"back");
}

/// An import tidies while other checkpoints are under way.
pub fn tidying_spares_objects_and_open_drafts(store: &dyn ObjectStore) {
    put(store, name(1), b"published");
    let draft = sealed(store, b"in use");
    store.tidy().unwrap();
    draft.publish(name(2)).unwrap();
    assert_eq!(get(store, name(1)), b"published");
    assert_eq!(get(store, name(2)), b"in use");
}

pub(crate) fn assert_absent(store: &dyn ObjectStore, digest: Digest) {
    assert_eq!(store.stored_bytes(digest).unwrap(), None);
    let error = store.open(digest).err();
    assert!(matches!(error, Some(Error::ObjectMissing(named)) if named == digest), "{error:?}");
}

fn name(number: u8) -> Digest {
    Digest::of([number])
}

fn sealed(store: &dyn ObjectStore, bytes: &[u8]) -> Box<dyn Draft> {
    let mut draft = store.draft().unwrap();
    draft.write_all(bytes).unwrap();
    draft.seal().unwrap();
    draft
}

fn put(store: &dyn ObjectStore, digest: Digest, bytes: &[u8]) {
    sealed(store, bytes).publish(digest).unwrap();
}

fn get(store: &dyn ObjectStore, digest: Digest) -> Vec<u8> {
    drain(store.open(digest).unwrap())
}

fn drain(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}
