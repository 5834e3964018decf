//! Lists of words that are written as one string.

/// Whether `word` is in `list`, which has a space between its words.
pub fn is_among(list: &str, word: &str) -> bool {
    list.contains(word) && list.split(' ').any(|listed| listed == word)
}
