//! Scores entries and sessions from lists of postings.
//!
//! An entry is scored by BM25, with each term counted once. Terms in the entries around it count
//! too, since an answer seldom repeats its question, and so do those in its whole session.

use std::collections::HashMap;

use super::{Bm25, Closeness, EntryKey, Posting, rarity};

const ENTRY_LENGTH_PENALTY: f32 = 0.3;
const SESSION_LENGTH_PENALTY: f32 = 0.75;
/// How many entries on each side add to an entry's score, and the weight of the nearest one.
const NEIGHBOURS: i64 = 2;
const NEIGHBOUR_WEIGHT: f32 = 0.5;
/// How much of a session's score each of its entries gets.
const SESSION_WEIGHT: f32 = 0.6;
/// How much a match counts, for each [`Closeness`].
const CLOSENESS_WEIGHTS: [f32; 4] = [1.0, 0.9, 0.5, 0.25];

/// How much conversation text a session has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SessionSize {
    /// Its entries with such text.
    pub texts: u64,
    /// Their words.
    pub words: u64,
}

/// The sizes against which matches are weighed.
#[derive(Clone, Debug, Default)]
pub struct Corpus {
    sessions: HashMap<i64, SessionSize>,
    total: SessionSize,
}

impl FromIterator<(i64, SessionSize)> for Corpus {
    fn from_iter<I: IntoIterator<Item = (i64, SessionSize)>>(sessions: I) -> Self {
        let sessions: HashMap<_, _> = sessions.into_iter().collect();
        let sum = |part: fn(&SessionSize) -> u64| sessions.values().map(part).sum();
        let total = SessionSize { texts: sum(|size| size.texts), words: sum(|size| size.words) };
        Self { sessions, total }
    }
}

/// An entry that has some of the terms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scored {
    /// Its document.
    pub posting: Posting,
    /// Higher is better.
    pub score: f32,
    /// The closeness of the entry's weakest match, or `None` if it lacks one of the query's terms.
    pub whole: Option<Closeness>,
    /// Its session has every term, in some entry or other.
    pub whole_session: bool,
}

/// Where each term of a query occurs in one table.
#[derive(Clone, Debug, Default)]
pub struct Matches {
    terms: usize,
    found: Vec<(Posting, u8, Closeness)>,
}

impl Matches {
    /// Terms beyond this many are ignored.
    pub const MAX_TERMS: usize = 64;

    /// No matches yet, for a query with this many terms.
    pub fn for_terms(terms: usize) -> Self {
        Self { terms: terms.min(Self::MAX_TERMS), found: Vec::new() }
    }

    /// Adds the documents that have a term with this closeness or better.
    pub fn add(&mut self, term: usize, closeness: Closeness, postings: &[Posting]) {
        if term < self.terms {
            self.found.extend(postings.iter().map(|posting| (*posting, term as u8, closeness)));
        }
    }

    /// Every document that has any term, in the order of the index.
    pub fn score(&mut self, corpus: &Corpus) -> Vec<Scored> {
        self.found.sort();
        self.found.dedup_by_key(|(posting, term, _)| (*posting, *term));
        let by_session =
            || self.found.chunk_by(|a, b| a.0.entry().session() == b.0.entry().session());

        let (mut in_entries, mut in_sessions) = (vec![0; self.terms], vec![0; self.terms]);
        for session in by_session() {
            for (term, count) in self.counts(session).into_iter().enumerate() {
                in_entries[term] += count;
                in_sessions[term] += u64::from(count > 0);
            }
        }
        let SessionSize { texts, words } = corpus.total;
        let entries = Scorer::new(&in_entries, texts, words, ENTRY_LENGTH_PENALTY);
        let sessions =
            Scorer::new(&in_sessions, corpus.sessions.len() as u64, words, SESSION_LENGTH_PENALTY);
        let mut scored = Vec::new();
        for session in by_session() {
            let size =
                corpus.sessions.get(&session[0].0.entry().session()).copied().unwrap_or_default();
            self.score_session(session, size, [&entries, &sessions], &mut scored);
        }
        scored
    }

    fn counts(&self, session: &[(Posting, u8, Closeness)]) -> Vec<u64> {
        let mut counts = vec![0; self.terms];
        session.iter().for_each(|(_, term, _)| counts[usize::from(*term)] += 1);
        counts
    }

    fn score_session(
        &self,
        session: &[(Posting, u8, Closeness)],
        size: SessionSize,
        [entries, sessions]: [&Scorer; 2],
        scored: &mut Vec<Scored>,
    ) {
        let counts = self.counts(session);
        let frequencies = counts.iter().map(|count| *count as f32);
        let of_session = sessions.score(size.words as f32, frequencies);
        let whole_session = counts.iter().all(|count| *count > 0);

        let documents: Vec<_> = session.chunk_by(|a, b| a.0 == b.0).collect();
        let mut frequencies = vec![0.0; self.terms];
        for (index, document) in documents.iter().enumerate() {
            let posting = document[0].0;
            let EntryKey(own) = posting.entry();
            let around = &documents[index.saturating_sub(NEIGHBOURS as usize)
                ..documents.len().min(index + NEIGHBOURS as usize + 1)];
            frequencies.fill(0.0);
            for (other, term, closeness) in around.iter().copied().flatten() {
                let share = match (other.entry().0 - own).abs() {
                    0 => 1.0,
                    distance @ 1..=NEIGHBOURS => NEIGHBOUR_WEIGHT / distance as f32,
                    _ => 0.0,
                };
                frequencies[usize::from(*term)] += share * CLOSENESS_WEIGHTS[*closeness as usize];
            }
            let own = entries.score(posting.length(), frequencies.iter().copied());
            let score = own + SESSION_WEIGHT * of_session;
            let worst = document.iter().map(|(.., closeness)| *closeness).max();
            let whole = worst.filter(|_| document.len() == self.terms);
            scored.push(Scored { posting, score, whole, whole_session });
        }
    }
}

/// Scores one kind of text for the terms of one query.
struct Scorer {
    bm25: Bm25,
    rarities: Vec<f32>,
}

impl Scorer {
    /// `having` tells for each term how many of the `texts` have it.
    fn new(having: &[u64], texts: u64, words: u64, length_penalty: f32) -> Self {
        let usual_length = words.max(1) as f32 / texts.max(1) as f32;
        let rarities = having.iter().map(|&count| rarity(count, texts.saturating_sub(count)));
        Self { bm25: Bm25 { length_penalty, usual_length }, rarities: rarities.collect() }
    }

    fn score(&self, length: f32, frequencies: impl Iterator<Item = f32>) -> f32 {
        self.bm25.score(length, self.rarities.iter().copied().zip(frequencies))
    }
}
