//! Reads and writes notes and tombstones.

use hoarder_domain::{
    Digest,
    format::{self, FormatError},
    memory::{Forgotten, MemoryRecord, Note},
};

use crate::{Error, Result, archive::Run};

/// Every note and tombstone, checked.
#[derive(Default)]
pub struct Records {
    /// Those that are not forgotten.
    pub notes: Vec<(Digest, Note)>,
    /// The notes that are, and that a crash or a race has left behind.
    buried: Vec<(Digest, Note)>,
    pub tombstones: Vec<Digest>,
    pub forgotten: Forgotten,
    /// Those that are damaged, or from a newer Hoarder.
    pub unreadable: Vec<(Digest, Error)>,
}

impl Records {
    /// Fails on a record from a newer Hoarder, as that may forget what would be shown.
    pub fn read(run: &Run) -> Result<Self> {
        let mut records = Self::of(&run.memories.records()?);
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
        (all.buried, all.notes) =
            notes.into_iter().partition(|(_, note)| all.forgotten.covers_note(note));
        all
    }

    /// Stores a record, and gives its name.
    pub fn add(run: &Run, record: &MemoryRecord) -> Result<Digest> {
        let json = format::memory::encode(record);
        run.memories.add_record(&json).map(|()| Digest::of(&json))
    }

    /// Every note whose file is here, forgotten or not.
    pub fn stored_notes(&self) -> impl Iterator<Item = &(Digest, Note)> {
        self.notes.iter().chain(&self.buried)
    }

    /// Removes the notes that are forgotten, so that their text is gone.
    pub fn bury(run: &Run) -> Result<()> {
        let buried = Self::of(&run.memories.records()?).buried;
        buried.iter().try_for_each(|(id, _)| run.memories.remove_record(*id))
    }
}
