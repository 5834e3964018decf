//! Finds the sessions whose id a query is.

use hoarder_domain::search::{Posting, Scored};

use super::scope::Scope;
use crate::{Result, index::ports::IndexReader};

/// Lists show this much of the end of an id.
const MIN_PART_BYTES: usize = 8;

/// The first words of each session that `query` names by its id, by `provider:id`, or by a start or
/// end of its id that could not be a word.
pub fn sessions(index: &dyn IndexReader, scope: &Scope, query: &str) -> Result<Vec<Scored>> {
    let id = query.trim().rsplit(':').next().unwrap_or_default();
    let has_digit = id.contains(|c: char| c.is_ascii_digit());
    if query.trim().contains(' ') || !(has_digit || id.len() >= MIN_PART_BYTES) {
        return Ok(Vec::new());
    }
    let is_hex = id.trim_start_matches("agent").bytes().all(|c| c.is_ascii_hexdigit() || c == b'-');
    let mut found = Vec::new();
    for number in index.with_id(id, is_hex && id.len() >= MIN_PART_BYTES)? {
        let key = index.first_words(number)?.filter(|key| scope.has(*key));
        let posting = key.map(|key| Posting::new(key, false, 1));
        found.extend(posting.map(|posting| Scored {
            posting,
            score: 0.0,
            whole: None,
            whole_session: false,
        }));
    }
    Ok(found)
}
