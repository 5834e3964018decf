//! Collects what is found in a session's [`Text`]s, once each.
//!
//! A session repeats itself: a revision has the lines of the revision before, and agents keep a
//! second copy of a result among its details, or in an event for the screen.

use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, Hash, RandomState},
};

use hoarder_domain::conversation::Standing;

use super::{
    Origin,
    texts::{Read, Text, TextPlace},
};

pub struct Match<T> {
    pub value: T,
    pub origin: Origin,
    /// Where it was last seen.
    pub source: TextPlace,
}

pub struct Matches<T> {
    /// The most matches to keep in `own`, and separately in `others`.
    limit: usize,
    hasher: RandomState,
    /// Matches in entries' own texts and in sidecars, by position, each with its sequence number.
    own: HashMap<u64, (usize, Match<T>)>,
    /// Matches in other texts, by wording.
    others: HashMap<u64, (usize, Match<T>)>,
    /// Hashes of the wordings in `own`, and of what each matched on its line of the file.
    known: HashSet<u64>,
    count: usize,
}

impl<T> Matches<T> {
    pub fn up_to(limit: usize) -> Self {
        let (hasher, own, others, known) = Default::default();
        Self { limit, hasher, own, others, known, count: 0 }
    }

    /// Records that `matched` was found in `text`. `place` distinguishes it from the entry's other
    /// matches. A copy of it anywhere in the session has the same `wording`.
    pub fn add(
        &mut self,
        text: &Text<'_>,
        place: impl Hash,
        (matched, wording): (&str, &str),
        value: impl FnOnce() -> T,
    ) {
        let source = text.source;
        let wording = self.hasher.hash_one(wording);
        let on_line = self.hasher.hash_one((source.file, source.line, matched));
        let (kept, key) = if text.origin != Origin::Other {
            let entry = source.entry.as_ref().map(|entry| entry.position);
            (&mut self.own, self.hasher.hash_one((entry, place, wording)))
        } else if self.known.contains(&on_line) || self.known.contains(&wording) {
            return;
        } else {
            (&mut self.others, wording)
        };
        let is_full = kept.len() >= self.limit;
        match kept.get_mut(&key) {
            Some((_, earlier)) if earlier.source.file < source.file => {
                earlier.source = source.clone();
            }
            Some(_) => {}
            None if is_full => return,
            None => {
                let found = Match { value: value(), origin: text.origin, source: source.clone() };
                kept.insert(key, (self.count, found));
                self.count += 1;
            }
        }
        if text.origin != Origin::Other {
            self.others.remove(&wording);
            self.known.extend([wording, on_line]);
        }
    }

    /// All matches, in the order of the session's lines.
    pub fn finish(self, read: &Read) -> impl Iterator<Item = (Match<T>, Standing)> {
        let mut all: Vec<_> = self.own.into_values().chain(self.others.into_values()).collect();
        all.sort_by_key(|(number, found)| (found.source.line, found.source.file, *number));
        all.into_iter().map(|(_, found)| {
            let standing = read.standing(&found.source);
            (found, standing)
        })
    }
}
