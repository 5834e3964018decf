//! Scores entries from lists of postings.
//!
//! An entry has the BM25 score of its best passage, with each term counted once. Terms in the entries
//! around it count too, since an answer seldom repeats its question, and so do those in its session's
//! title and in its whole session.
//!
//! Scores are relative to the query: a passage of usual length that has every term earns 1 by itself.
//! That makes matches in conversation and in output comparable.

use foldhash::HashMap;

use super::{Bm25, Closeness, Fit, PassageKey, PassageKind, Posting, Query, rarity};

const PASSAGE_LENGTH_PENALTY: f32 = 0.35;
const SESSION_LENGTH_PENALTY: f32 = 0.75;
/// A long session has more chances to match by accident. Its scores are divided by its length, relative
/// to the usual one, to this power: ten times the length costs a tenth.
const CHANCE_PENALTY: f32 = 0.045;
/// How many entries on each side add to an entry's score, and the weight of the nearest one.
const NEIGHBOURS: i64 = 2;
const NEIGHBOUR_WEIGHT: f32 = 0.5;
/// How much of a session's score each of its entries gets.
const SESSION_WEIGHT: f32 = 0.6;
/// What each entry gets if its session's title has every term.
const TITLE_WEIGHT: f32 = 0.3;
/// How many times a term counts towards its session's score if the person said it.
const PROMPT_WEIGHT: f32 = 1.25;
/// How much a match counts, for each [`Closeness`].
const CLOSENESS_WEIGHTS: [f32; Closeness::ALL.len()] = [1.0, 0.9, 0.8, 0.5, 0.25];
/// The most that output earns for having every term, and the length at which that is halved.
const OUTPUT_WEIGHT: f32 = 0.7;
const LONG_OUTPUT_WORDS: f32 = 1000.0;
/// What a phrase earns for each word after its first, and at most. A long one is surely a quotation.
const PHRASE_WORD_BONUS: f32 = 0.5;
const MAX_PHRASE_BONUS: f32 = 2.0;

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
    /// How it matches.
    pub fit: Fit,
}

impl Scored {
    /// What an entry earns for having the query's marks too, as in `--force`.
    pub const LITERAL_BONUS: f32 = 2.0;
    /// The score of a title that has every term: that of a passage, its session and its title.
    pub const OF_TITLE: f32 = 1.0 + SESSION_WEIGHT + TITLE_WEIGHT;

    /// What a match earns for being as the query was typed. The fewer the terms, the more the form
    /// of each one says.
    pub fn bonus(query: &Query, fit: Fit) -> f32 {
        let exact = 1.0 / query.terms.len() as f32;
        let further_words = query.phrase.as_ref().map_or(0, |phrase| phrase.tokens.len() - 1);
        match fit {
            Fit::Phrase => exact + (PHRASE_WORD_BONUS * further_words as f32).min(MAX_PHRASE_BONUS),
            Fit::Words(Closeness::Exact) => exact,
            _ => 0.0,
        }
    }

    /// Scores output in which every term is found with this fit.
    pub fn of_output(query: &Query, fit: Fit, postings: &[Posting], corpus: &Corpus) -> Vec<Self> {
        let mut scored = Self::of_equals(fit, postings, corpus);
        let best = scored.iter().map(|entry| entry.score).fold(f32::MIN_POSITIVE, f32::max);
        for entry in &mut scored {
            let shortness = LONG_OUTPUT_WORDS / (LONG_OUTPUT_WORDS + entry.posting.length());
            entry.score = OUTPUT_WEIGHT * shortness * entry.score / best + Self::bonus(query, fit);
        }
        scored
    }

    /// A score that no output with this fit reaches.
    pub fn output_limit(query: &Query, fit: Fit) -> f32 {
        OUTPUT_WEIGHT + Self::bonus(query, fit)
    }

    /// Scores documents that match equally well. Short ones and those near others score higher.
    pub fn of_equals(fit: Fit, postings: &[Posting], corpus: &Corpus) -> Vec<Self> {
        let mut matches = Matches::for_terms(1);
        matches.add(0, Closeness::Exact, postings.iter().copied().map(PassageKey::from));
        matches.score(corpus).into_iter().map(|entry| Self { fit, ..entry }).collect()
    }
}

/// One term in one passage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Match {
    passage: PassageKey,
    term: u8,
    closeness: Closeness,
}

impl Match {
    fn weight(self) -> f32 {
        CLOSENESS_WEIGHTS[self.closeness as usize]
    }

    fn is_in_title(self) -> bool {
        self.passage.kind() == PassageKind::Title
    }
}

/// Where each term of a query occurs in one table.
#[derive(Clone, Debug, Default)]
pub struct Matches {
    terms: usize,
    found: Vec<Match>,
}

impl Matches {
    /// Terms beyond this many are ignored.
    pub const MAX_TERMS: usize = 64;

    /// No matches yet, for a query with this many terms.
    pub fn for_terms(terms: usize) -> Self {
        Self { terms: terms.min(Self::MAX_TERMS), found: Vec::new() }
    }

    /// Adds the passages that have a term with this closeness or better.
    pub fn add(
        &mut self,
        term: usize,
        closeness: Closeness,
        passages: impl IntoIterator<Item = PassageKey>,
    ) {
        if term < self.terms {
            let found = |passage| Match { passage, term: term as u8, closeness };
            self.found.extend(passages.into_iter().map(found));
        }
    }

    /// Every entry that has any term, in the order of the index.
    pub fn score(&mut self, corpus: &Corpus) -> Vec<Scored> {
        self.found.sort();
        self.found.dedup_by_key(|found| (found.passage, found.term));
        let session_of = |found: &Match| found.passage.entry().session();
        let sessions: Vec<_> = self.found.chunk_by(|a, b| session_of(a) == session_of(b)).collect();
        let mut scorer = Scorer::new(self.terms, &sessions, corpus);
        let mut scored = Vec::with_capacity(self.found.len());
        for session in sessions {
            let size = corpus.sessions.get(&session_of(&session[0])).copied().unwrap_or_default();
            scorer.session(session, size, &mut scored);
        }
        scored
    }
}

/// The terms that `matches` have, as bits.
fn terms_in<'a>(matches: impl IntoIterator<Item = &'a Match>) -> u64 {
    matches.into_iter().fold(0, |terms, found| terms | 1 << found.term)
}

fn by_entry(matches: &[Match]) -> impl Iterator<Item = &[Match]> {
    matches.chunk_by(|a, b| a.passage.entry() == b.passage.entry())
}

/// Scores the matches of one query.
struct Scorer {
    passages: Bm25,
    sessions: Bm25,
    /// Each term's weight in a passage, and in a session.
    passage_weights: Vec<f32>,
    session_weights: Vec<f32>,
    /// How often the text that is being scored has each term.
    frequencies: Vec<f32>,
}

impl Scorer {
    fn new(terms: usize, sessions: &[&[Match]], corpus: &Corpus) -> Self {
        let count = |counts: &mut [u64], matches: &[Match]| {
            let found = terms_in(matches);
            counts.iter_mut().enumerate().for_each(|(term, count)| *count += found >> term & 1);
        };
        let (mut in_entries, mut in_sessions) = (vec![0; terms], vec![0; terms]);
        for session in sessions {
            count(&mut in_sessions, session);
            by_entry(session).for_each(|entry| count(&mut in_entries, entry));
        }
        let SessionSize { texts, words } = corpus.total;
        let all_sessions = corpus.sessions.len() as u64;
        let among = |all: u64, having: u64| rarity(having, all.saturating_sub(having));
        // A word that a few sessions use all the time still tells them from the others.
        let of_term = |term: usize| {
            f32::midpoint(among(texts, in_entries[term]), among(all_sessions, in_sessions[term]))
        };
        let total: f32 = (0..terms).map(of_term).sum();
        let bm25 = |length_penalty, count: u64| Bm25 {
            length_penalty,
            usual_length: words.max(1) as f32 / count.max(1) as f32,
        };
        Self {
            passages: bm25(PASSAGE_LENGTH_PENALTY, texts),
            sessions: bm25(SESSION_LENGTH_PENALTY, all_sessions),
            passage_weights: (0..terms).map(|term| of_term(term) / total).collect(),
            session_weights: in_sessions.iter().map(|n| among(all_sessions, *n) / total).collect(),
            frequencies: vec![0.0; terms],
        }
    }

    fn session(&mut self, matches: &[Match], size: SessionSize, scored: &mut Vec<Scored>) {
        let shared = self.shared_score(matches, size);
        let discount = (self.sessions.usual_length / size.words.max(1) as f32).powf(CHANCE_PENALTY);
        let terms = self.frequencies.len() as u32;
        let has_all = |matches: &[Match], worst| {
            terms_in(matches.iter().filter(|found| found.closeness <= worst)).count_ones() == terms
        };
        let lacking = if has_all(matches, Closeness::Prefix) { Fit::Spread } else { Fit::Partial };

        let entries: Vec<_> = by_entry(matches).collect();
        for (index, entry) in entries.iter().enumerate() {
            let reach = NEIGHBOURS as usize;
            let around =
                &entries[index.saturating_sub(reach)..entries.len().min(index + reach + 1)];
            let passages = entry.chunk_by(|a, b| a.passage == b.passage);
            let best = passages
                .filter(|passage| !passage[0].is_in_title())
                .map(|passage| (self.passage_score(passage, around), passage[0].passage))
                .max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((own, passage)) = best else { continue };
            let whole = Closeness::ALL.into_iter().find(|worst| has_all(entry, *worst));
            let fit = whole.map_or(lacking, Fit::Words);
            scored.push(Scored {
                posting: passage.posting(),
                score: (own + shared) * discount,
                fit,
            });
        }
    }

    /// What every entry of a session gets for the session's text and title.
    fn shared_score(&mut self, matches: &[Match], size: SessionSize) -> f32 {
        self.frequencies.fill(0.0);
        let mut in_title = 0;
        for found in matches {
            let times = match found.passage.kind() {
                PassageKind::Title => 0.0,
                PassageKind::Prompt => PROMPT_WEIGHT,
                PassageKind::Intermediate | PassageKind::Other => 1.0,
            };
            self.frequencies[usize::from(found.term)] += times * found.weight();
            in_title |= u64::from(found.is_in_title()) << found.term;
        }
        let terms = self.session_weights.iter().copied().zip(self.frequencies.iter().copied());
        let weights = self.passage_weights.iter().enumerate();
        let title = weights.filter(|(term, _)| in_title >> term & 1 == 1).map(|(_, weight)| weight);
        SESSION_WEIGHT * self.sessions.score(size.words as f32, terms)
            + TITLE_WEIGHT * title.sum::<f32>()
    }

    fn passage_score(&mut self, passage: &[Match], around: &[&[Match]]) -> f32 {
        let key = passage[0].passage;
        self.frequencies.fill(0.0);
        for found in passage {
            self.frequencies[usize::from(found.term)] = found.weight();
        }
        for entry in around {
            let distance = (entry[0].passage.entry().0 - key.entry().0).abs();
            if !(1..=NEIGHBOURS).contains(&distance) {
                continue;
            }
            // A long neighbour lends only its first passage that matches.
            for found in entry.iter().take_while(|found| found.passage == entry[0].passage) {
                self.frequencies[usize::from(found.term)] +=
                    NEIGHBOUR_WEIGHT / distance as f32 * found.weight();
            }
        }
        let terms = self.passage_weights.iter().copied().zip(self.frequencies.iter().copied());
        self.passages.score(key.posting().length(), terms)
    }
}
