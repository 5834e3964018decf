//! The durable part of memory: notes that were stored on request, and tombstones for what was forgotten.

pub(crate) mod error;

use std::collections::HashSet;

use hoarder_domain::{
    Digest,
    archive::CatalogKey,
    format::{self, FormatError},
    memory::{Forgotten, MemoryRecord, Note},
};

use crate::{Error, Result};
pub use error::NoteError;

/// Stores notes and tombstones. Several processes may use it at once, so each change must be
/// atomic. Calls may block.
pub trait NoteStore: Send + Sync {
    /// The id and the unchecked bytes of every note and tombstone.
    fn records(&self) -> Result<Vec<(Digest, Vec<u8>)>>;

    /// Stores a record durably under its digest.
    fn add_record(&self, json: &[u8]) -> Result<()>;

    /// Removes a record permanently, if it exists.
    fn remove_record(&self, id: Digest) -> Result<()>;

    /// The records that have reached the bucket with this location id.
    fn sent(&self, location: Digest) -> Result<HashSet<Digest>>;

    /// Records whether a record has reached that bucket.
    fn set_sent(&self, location: Digest, id: Digest, sent: bool) -> Result<()>;
}

/// The result of learning memories from sessions. A pull reports it too.
#[derive(Debug, Default)]
pub struct Learning {
    /// How many sessions are now learned up to their latest revision.
    pub sessions: usize,
    /// How many distinct memories those sessions hold, not counting forgotten ones.
    pub memories: usize,
    /// How many of those memories are new.
    pub new: usize,
    /// How many sessions were left out because they are deleted, in an extra root, or opted out.
    pub skipped: usize,
    /// The sessions that could not be read. None of them stopped the others.
    pub failures: Vec<(CatalogKey, Error)>,
}

/// Every note and tombstone, checked.
#[derive(Default)]
pub(crate) struct Records {
    /// The notes that are not forgotten.
    pub notes: Vec<(Digest, Note)>,
    /// Forgotten notes whose files a crash or a race has left behind.
    forgotten_notes: Vec<(Digest, Note)>,
    pub tombstones: Vec<Digest>,
    pub forgotten: Forgotten,
    /// The records that are damaged, or from a newer Hoarder.
    pub unreadable: Vec<(Digest, Error)>,
}

impl Records {
    /// Fails on a record from a newer Hoarder, since it may be a tombstone that hides a memory.
    pub fn read(store: &dyn NoteStore) -> Result<Self> {
        let mut records = Self::of(&store.records()?);
        match records.unreadable.iter().position(|(_, error)| !error.is_damage()) {
            Some(newer) => Err(records.unreadable.swap_remove(newer).1),
            None => Ok(records),
        }
    }

    pub fn of(stored: &[(Digest, Vec<u8>)]) -> Self {
        let (mut all, mut notes) = (Self::default(), Vec::new());
        for (id, json) in stored {
            match format::memory::decode(*id, json) {
                Ok(MemoryRecord::Note(note)) => notes.push((*id, note)),
                Ok(MemoryRecord::Tombstone(tombstone)) => {
                    all.tombstones.push(*id);
                    all.forgotten.add(&tombstone);
                }
                Err(FormatError::Newer(version)) => {
                    let what = format!("memory record {id}");
                    all.unreadable.push((*id, Error::NewerFormat { what, version }));
                }
                Err(FormatError::Invalid(reason)) => {
                    all.unreadable.push((*id, Error::MemoryDamaged { id: *id, reason }));
                }
            }
        }
        notes.sort_by_key(|(id, note)| (note.at, *id));
        (all.forgotten_notes, all.notes) =
            notes.into_iter().partition(|(_, note)| all.forgotten.covers_note(note));
        all
    }

    pub fn add(store: &dyn NoteStore, record: &MemoryRecord) -> Result<Digest> {
        let json = format::memory::encode(record);
        store.add_record(&json).map(|()| Digest::of(&json))
    }

    /// Every note that is still stored, even if it is forgotten.
    pub fn stored_notes(&self) -> impl Iterator<Item = &(Digest, Note)> {
        self.notes.iter().chain(&self.forgotten_notes)
    }

    /// Removes the notes that are forgotten, so that their text is gone.
    pub fn erase_forgotten(store: &dyn NoteStore) -> Result<()> {
        let forgotten_notes = Self::of(&store.records()?).forgotten_notes;
        forgotten_notes.iter().try_for_each(|(id, _)| store.remove_record(*id))
    }
}
