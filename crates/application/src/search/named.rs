//! Finds the sessions that a query names, by their id or by a title that no entry has.

use hoarder_domain::{
    is_among,
    search::{Document, Posting, Scored},
};

use super::{matcher::EXACT, scope::Scope};
use crate::{Result, index::ports::IndexReader};

/// Lists show this much of the end of an id.
const MIN_PART_BYTES: usize = 8;

/// The sessions that `query` names by their id, by `provider:id`, or by a start or end of the id
/// that could not be a word.
pub fn by_id(index: &dyn IndexReader, scope: &Scope, query: &str) -> Result<Vec<Scored>> {
    let id = query.trim().rsplit(':').next().unwrap_or_default();
    let has_digit = id.contains(|c: char| c.is_ascii_digit());
    if query.trim().contains(' ') || !(has_digit || id.len() >= MIN_PART_BYTES) {
        return Ok(Vec::new());
    }
    let is_hex = id.trim_start_matches("agent").bytes().all(|c| c.is_ascii_hexdigit() || c == b'-');
    first_words(index, scope, index.with_id(id, is_hex && id.len() >= MIN_PART_BYTES)?, 0.0)
}

/// The sessions whose title is from a sidecar, and has every word of `query`.
pub fn by_title(
    index: &dyn IndexReader,
    scope: &Scope,
    query: &str,
    score: f32,
) -> Result<Vec<Scored>> {
    let Some(wanted) = Document::of(query) else { return Ok(Vec::new()) };
    let has_all =
        |title: Document| wanted.words.split(' ').all(|word| is_among(&title.words, word));
    let titled = index.sidecar_titles()?.into_iter();
    let matching = titled.filter(|(_, title)| Document::of(title).is_some_and(has_all));
    first_words(index, scope, matching.map(|(number, _)| number).collect(), score)
}

/// A result has to be an entry, so each session stands for its first words.
fn first_words(
    index: &dyn IndexReader,
    scope: &Scope,
    sessions: Vec<i64>,
    score: f32,
) -> Result<Vec<Scored>> {
    let mut found = Vec::new();
    for number in sessions.into_iter().filter(|number| scope.has_session(*number)) {
        let key = index.first_words(number)?.filter(|key| scope.has(*key));
        let posting = key.map(|key| Posting::new(key, false, 1));
        found.extend(posting.map(|posting| Scored { posting, score, fit: EXACT }));
    }
    Ok(found)
}
