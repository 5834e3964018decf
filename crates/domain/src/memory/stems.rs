//! Reduces short texts to sets of stems, so that memories can be matched without a database.

use crate::search::{Query, english_stem, is_stop_word, is_unspaced, tokenize};

/// The stems of `text`, each once, with a space between them.
pub fn stems(text: &str) -> String {
    let mut stems = Vec::new();
    tokenize(text, |token, _, _| stems.push(stem(token)));
    stems.sort_unstable();
    stems.dedup();
    stems.join(" ")
}

/// The terms of a query, each as a list of stems. A text matches a term if it has all its stems.
pub fn wanted_stems(query: &str) -> Vec<Vec<String>> {
    let mut terms = Vec::new();
    for term in Query::parse(query).terms {
        // Unspaced scripts have no word boundaries, so each character pair is a term of its own.
        let stems = term.tokens.iter().map(|token| stem(token));
        let (pairs, words): (Vec<_>, Vec<_>) = stems.partition(|it| it.starts_with(is_unspaced));
        let is_lone = |pair: &String| pair.chars().count() == 1;
        let only_lone = pairs.iter().all(is_lone);
        let pairs = pairs.into_iter().filter(|pair| only_lone || !is_lone(pair));
        terms.extend(pairs.map(|pair| vec![pair]));
        terms.extend((!words.is_empty()).then_some(words));
    }
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// Whether a stem in a query also matches longer stems that start with it.
pub fn matches_as_prefix(stem: &str) -> bool {
    stem.chars().count() >= 4 || stem.starts_with(is_unspaced)
}

fn stem(token: &str) -> String {
    match token.bytes().all(|byte| byte.is_ascii_lowercase()) && !is_stop_word(token) {
        true => english_stem(token).into_owned(),
        false => token.to_owned(),
    }
}
