//! Adds what entries mean to their scores for words.
//!
//! An entry earns a little for its most similar passage, and more for its session as a whole: a
//! half-remembered query describes a piece of work, more often than it repeats one message.

use foldhash::HashMap;

use super::{Document, EntryKey, Fit, Posting, Scored, passage::stretches};

/// A shorter text, such as "try again", is near to any query that the model does not understand.
const MIN_WORDS: u32 = 4;
/// What a longer entry says after these is found only by its words. It is mostly a pasted log.
const MAX_PASSAGES: usize = 32;
/// How similar unrelated texts are. Only what is above this counts.
pub(crate) const UNRELATED: f32 = 0.115;
/// How similar an entry must be to match without any of the query's words.
const RELATED: f32 = 0.4;
const PASSAGE_WEIGHT: f32 = 0.55;
const SESSION_WEIGHT: f32 = 2.0;
/// A session's similarity is a mean of its passages' that leans towards the best: one that is this much less similar
/// than the best counts a third as much.
const SOFTNESS: f32 = 0.09;
/// A session that has no vectors yet earns the average of this many of the best matches.
const PEERS: usize = 10;
/// What one point of the re-ranking model's score is worth. Those run from about -11 to 11.
const RERANK_WEIGHT: f32 = 0.05;

/// The passages of an entry's conversation text that get a vector.
pub fn passages_to_embed(text: &str) -> Vec<&str> {
    let words = Document::of(text).map(|document| document.length);
    let words = words.filter(|words| *words >= MIN_WORDS).unwrap_or_default();
    stretches(text, words).take(MAX_PASSAGES).filter(|passage| is_latin(passage)).collect()
}

/// To a model of English, all text in another script is alike.
fn is_latin(text: &str) -> bool {
    let letters = || text.chars().filter(|c| c.is_alphabetic());
    2 * letters().filter(char::is_ascii).count() > letters().count()
}

/// An entry's passage that is most similar to the query.
#[derive(Clone, Copy, Debug)]
struct Closest {
    posting: Posting,
    passage: u32,
    similarity: f32,
}

/// The sums from which a session's similarity follows.
#[derive(Clone, Copy, Debug, Default)]
struct SoftMean {
    sum: f32,
    passages: f32,
}

/// How similar entries and sessions are to one query.
#[derive(Clone, Debug, Default)]
pub struct Similarities {
    /// In the order of the index.
    entries: Vec<Closest>,
    sessions: HashMap<i64, SoftMean>,
    /// What a match earns in a session without vectors, so that new sessions are not outranked.
    assumed: f32,
    most_reward: f32,
}

impl Similarities {
    /// Adds an entry with the similarity of each of its passages. Entries must come in order.
    pub fn add(&mut self, posting: Posting, passages: impl Iterator<Item = f32>) {
        let session = self.sessions.entry(posting.entry().session()).or_default();
        let each = (0..).zip(passages).map(|(passage, similarity)| {
            session.sum += (similarity / SOFTNESS).exp();
            session.passages += 1.0;
            Closest { posting, passage, similarity }
        });
        self.entries.extend(each.max_by(|a, b| a.similarity.total_cmp(&b.similarity)));
    }

    /// The number of an entry's most similar passage, among those of [`passages_to_embed`].
    pub fn closest_passage(&self, key: EntryKey) -> Option<usize> {
        self.closest(key).map(|closest| closest.passage as usize)
    }

    /// The entries that match by their meaning alone.
    pub fn related(&self) -> Vec<Scored> {
        let related = self.entries.iter().filter(|closest| closest.similarity >= RELATED);
        let unscored =
            |closest: &Closest| Scored { posting: closest.posting, score: 0.0, fit: Fit::Meaning };
        let mut related: Vec<_> = related.map(unscored).collect();
        self.reward(&mut related);
        related
    }

    /// Joins the conversation's matches by words with those by meaning, under one score.
    pub fn join(&mut self, by_words: &mut Vec<Scored>) {
        let is_known = |entry: &Scored| self.of_session(entry.posting.entry().session()).is_some();
        let mut peers: Vec<_> = by_words.iter().copied().filter(is_known).collect();
        if peers.len() > PEERS {
            peers.select_nth_unstable_by(PEERS, |a, b| b.score.total_cmp(&a.score));
            peers.truncate(PEERS);
        }
        let earned = peers.iter().map(|peer| self.of_entry(peer.posting.entry()));
        self.assumed = earned.sum::<f32>() / peers.len().max(1) as f32;
        let closest =
            self.entries.iter().map(|it| above_unrelated(it.similarity)).fold(0.0, f32::max);
        let shared = self.sessions.keys().filter_map(|session| self.of_session(*session));
        self.most_reward = shared.fold(0.0, f32::max) + PASSAGE_WEIGHT * closest;

        self.reward(by_words);
        let mut related: HashMap<_, _> =
            self.related().into_iter().map(|entry| (entry.posting.entry(), entry)).collect();
        for entry in by_words.iter_mut() {
            if related.remove(&entry.posting.entry()).is_some() && entry.fit == Fit::Partial {
                entry.fit = Fit::Meaning;
            }
        }
        by_words.extend(related.into_values());
    }

    /// Adds to each match, in conversation or in output, what its entry and its session earn.
    pub fn reward(&self, matches: &mut [Scored]) {
        if !self.entries.is_empty() {
            matches.iter_mut().for_each(|it| it.score += self.of_entry(it.posting.entry()));
        }
    }

    /// The most that [`Self::reward`] adds, once the matches are joined.
    pub fn most_reward(&self) -> f32 {
        self.most_reward
    }

    fn closest(&self, key: EntryKey) -> Option<&Closest> {
        let found = self.entries.binary_search_by_key(&key, |closest| closest.posting.entry());
        found.ok().map(|at| &self.entries[at])
    }

    fn of_entry(&self, key: EntryKey) -> f32 {
        let own = self.closest(key).map_or(0.0, |closest| above_unrelated(closest.similarity));
        self.of_session(key.session()).map_or(self.assumed, |shared| shared + PASSAGE_WEIGHT * own)
    }

    fn of_session(&self, session: i64) -> Option<f32> {
        let SoftMean { sum, passages } = self.sessions.get(&session).filter(|it| it.sum > 0.0)?;
        let similarity = SOFTNESS * (sum / passages).ln();
        Some(SESSION_WEIGHT * above_unrelated(similarity))
    }
}

fn above_unrelated(similarity: f32) -> f32 {
    (similarity - UNRELATED).max(0.0)
}

/// Reorders the `best` matches, given best first, by what the re-ranking model made of each.
///
/// They only swap scores, so together they keep their place among all other matches.
pub fn rescore(best: &mut [Scored], relevance: &[f32]) {
    let scores: Vec<_> = best.iter().map(|entry| entry.score).collect();
    let combined = |at: &usize| scores[*at] + RERANK_WEIGHT * relevance[*at];
    let mut order: Vec<_> = (0..best.len()).collect();
    order.sort_by(|a, b| combined(b).total_cmp(&combined(a)));
    for (place, at) in order.into_iter().enumerate() {
        // The tiny extra keeps the new order among equal scores.
        best[at].score = scores[place] + (scores.len() - place) as f32 * 1e-5;
    }
}
