//! Notes and tombstones. They are stored durably because they cannot be rebuilt from sessions.

use std::collections::{BTreeSet, HashMap};

use super::{MemoryKind, Speaker};
use crate::{
    Digest, Time,
    archive::{CatalogKey, SessionId},
};

/// The longest text of a note, so that any note fits into one answer.
pub const MAX_NOTE_BYTES: usize = 2_000;

/// A note or a tombstone. It never changes, and its id is the digest of its stored form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MemoryRecord {
    /// Something is to be remembered.
    Note(Note),
    /// Something is to be forgotten.
    Tombstone(Tombstone),
}

/// A text that was stored on request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The kind of memory.
    pub kind: MemoryKind,
    /// Its text, with secrets masked.
    pub text: String,
    /// The user, or the agent if it came through a tool.
    pub speaker: Speaker,
    /// The working folder. Its settings say whether the note may be uploaded.
    pub folder: String,
    /// That folder's project.
    pub repository: Digest,
    /// That project's name.
    pub project: String,
    /// The session in which the note was stored.
    pub session: Option<(CatalogKey, SessionId)>,
    /// That session's current entry at the time.
    pub entry: Option<String>,
    /// When it was stored.
    pub at: Time,
}

/// What was forgotten, without its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tombstone {
    /// The hashes of memories that are never learned again. Only a later note brings one back.
    pub hashes: BTreeSet<Digest>,
    /// A session whose memories up to `at` are forgotten too.
    pub session: Option<CatalogKey>,
    /// When the tombstone was made. It is never earlier than anything that it forgets.
    pub at: Time,
}

/// All tombstones together.
#[derive(Clone, Debug, Default)]
pub struct Forgotten {
    hashes: HashMap<Digest, Time>,
    sessions: HashMap<CatalogKey, Time>,
}

impl Forgotten {
    /// Adds a tombstone.
    pub fn add(&mut self, tombstone: &Tombstone) {
        let latest = |at: &mut Time| *at = tombstone.at.max(*at);
        for hash in &tombstone.hashes {
            self.hashes.entry(*hash).and_modify(latest).or_insert(tombstone.at);
        }
        if let Some(session) = &tombstone.session {
            self.sessions.entry(session.clone()).and_modify(latest).or_insert(tombstone.at);
        }
    }

    /// The hashes that have a tombstone.
    pub fn hashes(&self) -> impl ExactSizeIterator<Item = Digest> {
        self.hashes.keys().copied()
    }

    /// Whether the memory with this hash, said in `session` at time `at`, is forgotten.
    pub fn covers(&self, hash: Digest, session: &CatalogKey, at: Option<Time>) -> bool {
        self.hashes.contains_key(&hash)
            || self.sessions.get(session).is_some_and(|until| at <= Some(*until))
    }

    /// When `note` was last forgotten, by its text or by its session.
    pub fn last(&self, note: &Note) -> Option<Time> {
        let session = note.session.as_ref().and_then(|(key, _)| self.sessions.get(key));
        self.hashes.get(&super::Memory::hash_of(&note.text)).max(session).copied()
    }

    /// Whether `note` was forgotten after it was stored.
    pub fn covers_note(&self, note: &Note) -> bool {
        self.last(note).is_some_and(|until| note.at <= until)
    }
}
