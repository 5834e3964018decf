//! What the tombstones cover.

use std::collections::{HashMap, HashSet};

use super::{Held, Memory, Note, Said, Speaker, Tombstone};
use crate::{Digest, Time, archive::CatalogKey};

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

    /// The sessions that have a tombstone.
    pub fn sessions(&self) -> impl Iterator<Item = &CatalogKey> {
        self.sessions.keys()
    }

    /// Whether a tombstone names this quote, or covers the time at which `session` said it.
    pub fn covers(&self, said: &Said, session: &CatalogKey) -> bool {
        self.until(said).is_some() || self.covers_session(session, said.at)
    }

    /// Whether what `session` said at this time is forgotten.
    pub fn covers_session(&self, session: &CatalogKey, at: Option<Time>) -> bool {
        self.sessions.get(session).is_some_and(|until| at <= Some(*until))
    }

    /// The learned memories that are not forgotten. A forgotten text comes back only if the user
    /// says it again later, in a project that did not have it before.
    pub fn remaining(&self, mut learned: Vec<Held>) -> Vec<Held> {
        if self.hashes.is_empty() && self.sessions.is_empty() {
            return learned;
        }
        // A fork's copy has the same entry and time.
        let origin = |said: &Said| (said.hash, said.entry.clone(), said.at);
        let (mut silenced, mut of_sessions) = (HashSet::new(), HashSet::new());
        for memory @ Held { said, .. } in &learned {
            if self.until(said).is_some_and(|until| said.at <= Some(until)) {
                silenced.insert((said.hash, memory.project()));
            }
            if memory.key().is_some_and(|key| self.covers_session(key, said.at)) {
                of_sessions.insert(origin(said));
            }
        }
        learned.retain(|memory @ Held { said, .. }| {
            let is_restated = || {
                said.speaker == Speaker::User && !silenced.contains(&(said.hash, memory.project()))
            };
            !of_sessions.contains(&origin(said)) && (self.until(said).is_none() || is_restated())
        });
        learned
    }

    /// When a quote was last forgotten by its text.
    fn until(&self, said: &Said) -> Option<Time> {
        let former = said.former.and_then(|hash| self.hashes.get(&hash));
        self.hashes.get(&said.hash).max(former).copied()
    }

    /// When `note` was last forgotten, by its text or by its session.
    pub fn last(&self, note: &Note) -> Option<Time> {
        let session = note.session.as_ref().and_then(|(key, _)| self.sessions.get(key));
        self.hashes.get(&Memory::hash_of(&note.text)).max(session).copied()
    }

    /// Whether `note` was forgotten after it was stored.
    pub fn covers_note(&self, note: &Note) -> bool {
        self.last(note).is_some_and(|until| note.at <= until)
    }
}
