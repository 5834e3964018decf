//! A memory with its source, whether it was learned or stored as a note.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Condition, Memory, MemoryKind, Note, Speaker, fallback::Promise, stems::stems};
use crate::{
    Digest, Time,
    archive::{CatalogKey, SessionId},
};

/// One occurrence of a memory, and where it comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Held {
    /// What was said.
    pub said: Said,
    /// Where it was said.
    pub source: Arc<MemorySource>,
}

/// A quote with its hash and stems, which are slow to compute. Only a cache stores this form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Said {
    /// See [`Memory::hash_of`].
    pub hash: Digest,
    /// The kind of memory.
    pub kind: MemoryKind,
    /// The quote, with secrets masked.
    pub text: String,
    /// Who said it.
    pub speaker: Speaker,
    /// The id of its entry. A note from the command line has none.
    pub entry: Option<String>,
    /// When it was said.
    pub at: Option<Time>,
    pub(super) stems: String,
    #[serde(default)]
    pub(super) condition: Condition,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) former: Option<Digest>,
    #[serde(skip)]
    pub(super) fallback: Option<Promise>,
}

/// The session or the note that holds a memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemorySource {
    /// The session. A note from the command line has none.
    pub session: Option<(CatalogKey, SessionId)>,
    /// The id of the memory's project.
    pub repository: Digest,
    /// The name of the memory's project.
    pub project: Option<String>,
    /// The id of the note's record. `None` for a memory that was learned from a session.
    pub note: Option<Digest>,
}

impl From<Memory> for Said {
    fn from(memory: Memory) -> Self {
        let (hash, stems) = (memory.hash(), stems(&memory.text));
        let Memory { kind, text, speaker, entry, at, condition, former } = memory;
        Self {
            hash,
            kind,
            text,
            speaker,
            entry: Some(entry),
            at,
            stems,
            condition,
            former,
            fallback: None,
        }
    }
}

impl Said {
    /// Whether it is a memory only if another session has it too.
    pub fn needs_repeat(&self) -> bool {
        matches!(
            self.condition,
            Condition::Recurs | Condition::BestVariant { needs_repeat: true, .. }
        )
    }
}

impl Held {
    /// The memory for `note`, whose record has the id `id`.
    pub fn of_note(id: Digest, note: Note) -> Self {
        let Note { kind, text, speaker, repository, project, session, entry, at, .. } = note;
        let memory = Memory {
            kind,
            text,
            speaker,
            entry: String::new(),
            at: Some(at),
            condition: Condition::None,
            former: None,
        };
        let source = MemorySource { session, repository, project: Some(project), note: Some(id) };
        Self { said: Said { entry, ..memory.into() }, source: Arc::new(source) }
    }

    /// The catalog key of the memory's session.
    pub fn key(&self) -> Option<&CatalogKey> {
        self.source.session.as_ref().map(|(key, _)| key)
    }

    /// The id of the memory's session.
    pub fn session(&self) -> Option<&SessionId> {
        self.source.session.as_ref().map(|(_, session)| session)
    }

    /// Whether the memory was stored on request and not learned.
    pub fn is_note(&self) -> bool {
        self.source.note.is_some()
    }

    /// Whether it is no memory, but a sentence of the user's that recall gives when none fits.
    pub fn is_fallback(&self) -> bool {
        self.said.fallback.is_some()
    }

    /// The kind as shown in answers, or `quote` for a [fallback](Self::is_fallback).
    pub fn label(&self) -> &'static str {
        if self.is_fallback() { "quote" } else { self.said.kind.name() }
    }

    /// Tells projects apart. One that has had several ids still has one name.
    pub(super) fn project(&self) -> Digest {
        self.source.project.as_ref().map_or(self.source.repository, Digest::of)
    }

    /// The author as shown in answers, such as `user` or `note by the agent`.
    pub fn author(&self) -> &'static str {
        match (self.is_note(), self.said.speaker) {
            (true, Speaker::User) => "note by the user",
            (true, _) => "note by the agent",
            (false, speaker) => speaker.name(),
        }
    }

    /// How far the speaker is trusted. A summary ranks last, as it may repeat a reversed decision.
    pub(super) fn authority(&self) -> u8 {
        match self.said.speaker {
            Speaker::User => 2,
            _ if self.is_note() => 2,
            Speaker::Assistant => 1,
            Speaker::Summary => 0,
        }
    }
}
