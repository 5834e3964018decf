//! A secret some words after its name, as people and programs announce one.

use std::ops::Range;

use super::{
    literals::{Syntax, is_secret},
    names::Strength,
    text::{byte, next_line, skip, skip_blanks, within},
    values::{self, JUDGED},
    words::is_random,
};

const MOST_WORDS: usize = 10;

/// The first secret in the words that follow a name which ends at `at`.
pub fn secret_after(text: &[u8], mut at: usize, mut strength: Strength) -> Option<Range<usize>> {
    let (near, mut is_announced) = (within(text, at, 2 * JUDGED), false);
    at = skip(near, at, |next| b",:".contains(&next));
    for _ in 0..MOST_WORDS {
        at = skip_blanks(near, at);
        // "Here is your password:" may have it on a later line.
        while let Some(next) = next_line(near, at).filter(|_| is_announced) {
            at = next;
        }
        let start = at + usize::from(byte(near, at) == b'(');
        let value = values::head(near, start, b"");
        let word = &text[value.range.clone()];
        if word.is_empty() {
            return None;
        }
        if stands_out(word, strength, is_announced || start > at)
            && is_secret(word, strength, Syntax::Near)
        {
            return Some(values::read(text, start, b"").range);
        }
        // Cisco puts a 0 or a 7 before a password, for how it is encoded.
        is_announced = word.ends_with(b":") || matches!(word, b"is" | b"/" | b"0" | b"7");
        // "me / hunter2"
        if word == b"/" {
            strength = Strength::Password;
        }
        at = skip(near, value.end, |next| b",.".contains(&next));
        let is_prose = word.iter().all(|byte| !b"={}();".contains(byte));
        if !is_prose || text[at - 1] == b'.' {
            return None;
        }
    }
    None
}

/// Whether `word` is like no name, version or hash that a sentence might also have.
fn stands_out(word: &[u8], strength: Strength, is_announced: bool) -> bool {
    let has = |wanted: fn(&u8) -> bool| word.iter().any(wanted);
    if word.len() < 8 || !has(|byte| !byte.is_ascii_alphabetic()) && !is_announced {
        return false;
    }
    if is_announced {
        return is_random(word) || strength == Strength::Password && has(u8::is_ascii_digit);
    }
    let is_mixed = has(u8::is_ascii_digit)
        && has(u8::is_ascii_lowercase)
        && (has(u8::is_ascii_uppercase) || has(|byte| b"!#$%".contains(byte)));
    is_mixed
        && !has(|byte| b"/.:=([".contains(byte))
        && (strength == Strength::Password || word.len() >= 24)
}
