//! Scores entries and sessions from lists of postings.
//!
//! An entry scores as in BM25, with each term counted once. To that come the terms in the entries
//! around it, since an answer seldom repeats its question, and those in its whole session.

use std::collections::HashMap;

use super::{Closeness, EntryKey, Posting};

const SATURATION: f32 = 1.2;
/// How much a text's length counts against it.
const ENTRY_LENGTH: f32 = 0.3;
const SESSION_LENGTH: f32 = 0.75;
/// How many entries on each side count, and for how much.
const REACH: i64 = 2;
const NEIGHBOURS: f32 = 0.5;
const SESSION: f32 = 0.6;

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
        Self {
            total: SessionSize { texts: sum(|it| it.texts), words: sum(|it| it.words) },
            sessions,
        }
    }
}

/// An entry that has some of the terms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scored {
    /// Its document.
    pub posting: Posting,
    /// Higher is better.
    pub score: f32,
    /// How closely it matches its worst term, if it has them all.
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
        let sessions =
            || self.found.chunk_by(|a, b| a.0.entry().session() == b.0.entry().session());

        let (mut in_entries, mut in_sessions) = (vec![0; self.terms], vec![0; self.terms]);
        for session in sessions() {
            for (term, count) in self.counts(session).into_iter().enumerate() {
                in_entries[term] += count;
                in_sessions[term] += u64::from(count > 0);
            }
        }
        let weights = Weights {
            entry: in_entries.iter().map(|&count| rarity(count, corpus.total.texts)).collect(),
            session: in_sessions
                .iter()
                .map(|&count| rarity(count, corpus.sessions.len() as u64))
                .collect(),
            usual_entry: corpus.total.words.max(1) as f32 / corpus.total.texts.max(1) as f32,
            usual_session: corpus.total.words.max(1) as f32 / corpus.sessions.len().max(1) as f32,
        };
        let mut scored = Vec::new();
        for session in sessions() {
            let size =
                corpus.sessions.get(&session[0].0.entry().session()).copied().unwrap_or_default();
            self.score_session(session, size, &weights, &mut scored);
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
        weights: &Weights,
        scored: &mut Vec<Scored>,
    ) {
        let counts = self.counts(session);
        let length = size.words as f32 / weights.usual_session;
        let term_score =
            |(count, weight): (&u64, &f32)| weight * bm25(*count as f32, length, SESSION_LENGTH);
        let of_session: f32 = counts.iter().zip(&weights.session).map(term_score).sum();
        let whole_session = counts.iter().all(|count| *count > 0);

        let documents: Vec<_> = session.chunk_by(|a, b| a.0 == b.0).collect();
        let mut amounts = vec![0.0; self.terms];
        for (index, document) in documents.iter().enumerate() {
            let posting = document[0].0;
            let EntryKey(own) = posting.entry();
            let around = &documents[index.saturating_sub(REACH as usize)
                ..documents.len().min(index + REACH as usize + 1)];
            amounts.fill(0.0);
            for (other, term, closeness) in around.iter().copied().flatten() {
                let share = match (other.entry().0 - own).abs() {
                    0 => 1.0,
                    distance @ 1..=REACH => NEIGHBOURS / distance as f32,
                    _ => 0.0,
                };
                amounts[usize::from(*term)] += share * [1.0, 0.9, 0.5, 0.25][*closeness as usize];
            }
            let length = posting.length() / weights.usual_entry;
            let own: f32 = amounts
                .iter()
                .zip(&weights.entry)
                .map(|(amount, weight)| weight * bm25(*amount, length, ENTRY_LENGTH))
                .sum();
            let whole =
                document.iter().map(|it| it.2).max().filter(|_| document.len() == self.terms);
            scored.push(Scored {
                posting,
                score: own + SESSION * of_session,
                whole,
                whole_session,
            });
        }
    }
}

struct Weights {
    entry: Vec<f32>,
    session: Vec<f32>,
    usual_entry: f32,
    usual_session: f32,
}

fn rarity(having: u64, of: u64) -> f32 {
    (1.0 + (of.saturating_sub(having) as f32 + 0.5) / (having as f32 + 0.5)).ln()
}

/// `length` is relative to the usual one.
fn bm25(amount: f32, length: f32, length_weight: f32) -> f32 {
    amount * (SATURATION + 1.0)
        / (amount + SATURATION * (1.0 - length_weight + length_weight * length))
}
