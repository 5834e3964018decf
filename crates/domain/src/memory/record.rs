//! Notes and tombstones. They are stored durably because they cannot be rebuilt from sessions.

use std::collections::BTreeSet;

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
    /// The hashes of the forgotten memories. See [`Forgotten`](super::Forgotten).
    pub hashes: BTreeSet<Digest>,
    /// A session whose memories up to `at` are forgotten too.
    pub session: Option<CatalogKey>,
    /// When the tombstone was made. It is never earlier than anything that it forgets.
    pub at: Time,
}
