//! Cuts text into words, in the same way for the index, queries, highlights, memories and summaries.
//!
//! Case and accents are dropped. An identifier such as `parseConfig` is a word, and its halves are
//! parts. Scripts that use no spaces are cut into overlapping pairs of characters.

use std::{borrow::Cow, ops::Range};

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use super::compose;

/// A longer word is cut off here.
const MAX_WORD_BYTES: usize = 64;
/// A word with more parts is encoded data, not a name.
const MAX_PARTS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A part of the word before it.
    Part,
    /// Two characters of unspaced text.
    Pair,
    /// The last character of unspaced text, which begins no pair.
    Last,
}

/// Calls `each` with every token, its kind, and the bytes of `compose(text)` that it stands for.
pub fn tokenize(text: &str, each: impl FnMut(&str, Kind, Range<usize>)) {
    tokenize_composed(&compose(text), each);
}

/// The same for a text that [`compose`] gave.
pub(super) fn tokenize_composed(text: &str, mut each: impl FnMut(&str, Kind, Range<usize>)) {
    let (bytes, mut token, mut at) = (text.as_bytes(), String::new(), 0);
    while let Some(&byte) = bytes.get(at) {
        if byte.is_ascii() && !byte.is_ascii_alphanumeric() {
            at += if byte == 0x1b { escape_length(&bytes[at..]) } else { 1 };
            continue;
        }
        let start = at;
        // Most words are tokens as they stand.
        let plain = bytes[at..].iter().take_while(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'));
        let end = at + plain.count();
        let goes_on =
            bytes.get(end).is_some_and(|byte| byte.is_ascii_uppercase() || !byte.is_ascii());
        if !goes_on && end - start <= MAX_WORD_BYTES {
            at = end;
            each(&text[start..end], Kind::Word, start..end);
            continue;
        }
        let first = text[at..].chars().next().unwrap_or_default();
        if is_unspaced(first) {
            at += text[at..].find(|c| !is_unspaced(c)).unwrap_or(text.len() - at);
            pairs(text, start..at, &mut each);
        } else if first.is_alphanumeric() {
            at += word_length(&text[at..]);
            let mut emit = |kind, range: Range<usize>| {
                token.clear();
                fold_into(&text[range.clone()], &mut token);
                token.truncate(token.floor_char_boundary(MAX_WORD_BYTES));
                if !token.is_empty() {
                    each(&token, kind, range);
                }
            };
            emit(Kind::Word, start..at);
            parts(&text[start..at], |part| emit(Kind::Part, start + part.start..start + part.end));
        } else {
            at += first.len_utf8();
        }
    }
}

/// The tokens of `text`, without the parts of its identifiers.
pub fn whole_words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    tokenize(text, |token, kind, _| words.extend((kind != Kind::Part).then(|| token.to_owned())));
    words
}

/// What the English forms of a token have in common.
pub fn english_stem(token: &str) -> Cow<'_, str> {
    Stemmer::create(Algorithm::English).stem(token)
}

/// `text` without case and accents.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_alphanumeric() && !is_unspaced(c) {
            fold_into(c.encode_utf8(&mut [0; 4]), &mut folded);
        } else if !is_combining_mark(c) {
            folded.push(c);
        }
    }
    folded
}

fn fold_into(word: &str, out: &mut String) {
    if word.is_ascii() {
        let start = out.len();
        out.push_str(word);
        return out[start..].make_ascii_lowercase();
    }
    let is_kept = |c: &char| c.is_alphanumeric() && !is_combining_mark(*c);
    for c in word.chars() {
        decompose_compatible(c, |base| {
            for lower in base.to_lowercase().filter(is_kept) {
                match lower {
                    'ß' => out.push_str("ss"),
                    'æ' => out.push_str("ae"),
                    'œ' => out.push_str("oe"),
                    'ø' => out.push('o'),
                    'ł' => out.push('l'),
                    'đ' => out.push('d'),
                    'ı' => out.push('i'),
                    'ς' => out.push('σ'),
                    other => out.push(other),
                }
            }
        });
    }
}

fn word_length(text: &str) -> usize {
    let ascii = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    let belongs = |c: char| (c.is_alphanumeric() || is_combining_mark(c)) && !is_unspaced(c);
    match text.as_bytes().get(ascii) {
        Some(next) if !next.is_ascii() => text.find(|c| !belongs(c)).unwrap_or(text.len()),
        _ => ascii,
    }
}

/// The parts of `parseHTTPConfig`: it is cut before a capital that follows a small letter, and
/// before the last of several capitals.
fn parts(word: &str, mut each: impl FnMut(Range<usize>)) {
    let bytes = word.as_bytes();
    if bytes.len() > MAX_WORD_BYTES || !bytes[1..].iter().any(u8::is_ascii_uppercase) {
        return;
    }
    let small = |index: usize| bytes.get(index).is_some_and(u8::is_ascii_lowercase);
    let cuts = || {
        (1..bytes.len()).filter(move |&index| {
            let acronym_ends =
                small(index + 1) && (bytes[index - 1].is_ascii_digit() || small(index + 2));
            bytes[index].is_ascii_uppercase() && (small(index - 1) || acronym_ends)
        })
    };
    if (1..MAX_PARTS).contains(&cuts().count()) {
        let mut start = 0;
        for end in cuts().chain([bytes.len()]) {
            each(start..end);
            start = end;
        }
    }
}

fn pairs(text: &str, run: Range<usize>, each: &mut impl FnMut(&str, Kind, Range<usize>)) {
    let mut characters = text[run.clone()].char_indices().peekable();
    while let Some((offset, _)) = characters.next() {
        let (kind, end) = match characters.peek() {
            Some((next, c)) => (Kind::Pair, run.start + next + c.len_utf8()),
            None => (Kind::Last, run.end),
        };
        each(&text[run.start + offset..end], kind, run.start + offset..end);
    }
}

/// Chinese, Japanese, Korean, Thai, Lao, Khmer and Burmese.
pub fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{0e01}'..='\u{0eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3005}'..='\u{3007}'
        | '\u{3041}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' | '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{323af}')
}

/// The length of the terminal code at the start of `bytes`, whose last letter is not part of a word.
pub fn escape_length(bytes: &[u8]) -> usize {
    if bytes.get(1) != Some(&b'[') {
        return 1;
    }
    let parameters = bytes[2..].iter().take_while(|byte| matches!(byte, 0x20..=0x3f)).count();
    2 + parameters
        + usize::from(bytes.get(2 + parameters).is_some_and(|byte| matches!(byte, 0x40..=0x7e)))
}
