//! Memory's part of a purge.

use std::collections::BTreeSet;

use hoarder_domain::{
    Digest,
    archive::CatalogKey,
    memory::{MemoryRecord, Note, Tombstone},
};

use super::{Memories, forget::after};
use crate::{Result, notes::Records};

/// A session's memories.
pub struct Erasable {
    /// How many were learned from it.
    pub learned: usize,
    /// How many notes were stored in it.
    pub notes: usize,
    /// Those of the notes that the configured bucket has.
    pub uploaded: Vec<Digest>,
}

pub fn erasable(cx: &Memories, key: &CatalogKey) -> Result<Erasable> {
    let notes = notes_of(cx, key)?;
    let learned = cx.learned.learned(key).map_or(0, |learned| learned.memories.len());
    let mut uploaded = Vec::new();
    if let Some(target) = &cx.task.settings.target {
        let sent = cx.notes.sent(target.location().id())?;
        uploaded = notes.iter().map(|(id, _)| *id).filter(|id| sent.contains(id)).collect();
    }
    Ok(Erasable { learned, notes: notes.len(), uploaded })
}

fn notes_of(cx: &Memories, key: &CatalogKey) -> Result<Vec<(Digest, Note)>> {
    let records = Records::of(&cx.notes.records()?);
    let is_own = |note: &Note| note.session.as_ref().is_some_and(|(own, _)| *own == *key);
    Ok(records.stored_notes().filter(|(_, note)| is_own(note)).cloned().collect())
}

/// Removes what was learned from a session and the notes that were stored in it, so that no file
/// has their text. It needs neither the catalog nor the index, and can be repeated.
///
/// Call it once the catalog is gone: a process that is learning the session then undoes its work.
pub fn erase(cx: &Memories, key: &CatalogKey) -> Result<()> {
    let notes = notes_of(cx, key)?;
    if !notes.is_empty() {
        // Stops a pull from restoring them. It holds no hashes, which could reveal a short secret.
        let at = after(notes.iter().map(|(_, note)| Some(note.at)));
        let tombstone = Tombstone { hashes: BTreeSet::new(), session: Some(key.clone()), at };
        Records::add(&*cx.notes, &MemoryRecord::Tombstone(tombstone))?;
        Records::erase_forgotten(&*cx.notes)?;
    }
    cx.learned.set_marked(key, false)?;
    cx.learned.set_learned(key, None)
}
