//! Splits names and values into words, and tells words from random characters.
//!
//! The index's tokenizer cannot do this: it folds case, and leaves random text in one piece.

use std::{iter::from_fn, ops::Range};

use super::text::{byte, byte_before, skip};

/// The words of `text`: `getAPIKey_v2` has `get`, `API`, `Key`, `v` and `2`.
pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    ranges(text).map(|range| &text[range])
}

/// Whether `word` is in `list`, ignoring case.
pub fn is_one_of(word: &[u8], list: &[&str]) -> bool {
    // One combined test of length and first letter causes fewer branch mispredictions than two.
    let outline = |word: &[u8]| word.len() << 5 | usize::from(byte(word, 0) & 31);
    let wanted = outline(word);
    list.iter()
        .map(|listed| listed.as_bytes())
        .any(|listed| outline(listed) == wanted && word.eq_ignore_ascii_case(listed))
}

/// Whether one of the words of `text` is in `list`.
pub fn has_one_of(text: &[u8], list: &[&str]) -> bool {
    words(text).any(|word| is_one_of(word, list))
}

/// Whether `text` looks generated: over a third of its letters and digits are outside any word, or
/// digits are scattered through it.
pub fn is_random(text: &[u8]) -> bool {
    let is_joint = |byte: u8| byte == 0 || b" ._-/:,()[]<>{}&*?\"'\\".contains(&byte);
    let (mut in_words, mut stray, mut numbers) = (0, 0, 0);
    for range in ranges(text) {
        let word = &text[range.clone()];
        let is_apart = is_joint(byte_before(text, range.start)) && is_joint(byte(text, range.end));
        if word[0].is_ascii_digit() {
            // A short number on its own, as in a date, is no sign of randomness.
            stray += if is_apart && word.len() <= 4 { 0 } else { word.len() };
            numbers += usize::from(!is_apart);
        } else if is_pronounceable(word) || (is_apart && word.len() <= 4) {
            in_words += word.len();
        } else {
            stray += word.len();
        }
    }
    stray * 2 > in_words
        || (numbers >= 3 && numbers * 10 >= text.len())
        || (text.len() >= 16 && text.iter().all(u8::is_ascii_hexdigit))
}

fn is_pronounceable(word: &[u8]) -> bool {
    let (mut vowels, mut rarity, mut consonants, mut most_consonants) = (0, 0, 0, 0);
    for letter in word.iter().map(u8::to_ascii_lowercase) {
        let is_vowel = matches!(letter, b'a' | b'e' | b'i' | b'o' | b'u' | b'y');
        vowels += usize::from(is_vowel);
        consonants = if is_vowel { 0 } else { consonants + 1 };
        most_consonants = most_consonants.max(consonants);
        rarity += match letter {
            b'j' | b'q' | b'x' | b'z' => 3,
            b'b' | b'k' | b'v' | b'w' | b'y' => 1,
            _ => 0,
        };
    }
    let (consonants_allowed, rarity_allowed) = match word.len() {
        ..=2 => return false,
        3 => (2, 2),
        4..=9 => (4, 4),
        // Words that run together, as in `smarthttp`, pile up consonants.
        length => (6, 4.max(length / 3)),
    };
    vowels * 8 >= word.len() && most_consonants <= consonants_allowed && rarity <= rarity_allowed
}

fn ranges(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    from_fn(move || {
        let start = skip(text, end, |next| !next.is_ascii_alphanumeric());
        let capitals = skip(text, start, |next| next.is_ascii_uppercase());
        end = if text.get(start)?.is_ascii_digit() {
            skip(text, start, |next| next.is_ascii_digit())
        } else if capitals <= start + 1 {
            skip(text, capitals, |next| next.is_ascii_lowercase())
        } else {
            capitals - usize::from(byte(text, capitals).is_ascii_lowercase())
        };
        Some(start..end)
    })
}
