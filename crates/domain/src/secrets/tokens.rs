//! Reads a token that has one of the vendors' formats.

use std::ops::Range;

use super::{
    Secret,
    formats::{Format, Part, Start},
    literals::is_elided,
    text::{byte, byte_before, skip, skip_back, starts_word, within},
    words::is_random,
};

/// A token's last part is judged by this many of its first bytes.
const JUDGED_BYTES: usize = 64;

/// Reads a token of this `format`, whose mark was found at `mark`.
pub fn read(text: &[u8], mark: Range<usize>, format: &Format) -> Option<Secret> {
    let (start, body) = match format.start {
        Start::Mark | Start::AfterMark if !may_start(text, mark.start, format) => return None,
        Start::Mark => (mark.start, mark.end),
        Start::AfterMark => (mark.end, mark.end),
        Start::Before(alphabet, fewest, most) => {
            let start = skip_back(text, mark.start, most, |before| alphabet.has(before));
            (mark.start - start >= fewest).then_some((start, start))?
        }
    };
    let mut end = mark.end;
    for (index, part) in format.parts.iter().enumerate() {
        end = end_of_part(text, end, part, index + 1 == format.parts.len())?;
    }
    if is_name(&text[body..end]) || is_elided(&text[body..end]) {
        return None;
    }
    if let Some(Part::AtLeast(alphabet, _)) = format.parts.last() {
        end = skip(text, end, |next| alphabet.has(next));
    }
    // A full stop belongs to the sentence.
    Some(Secret { range: start..skip_back(text, end, 1, |last| last == b'.'), kind: format.kind })
}

/// Whether the text after a prefix is only words, as in `sk-learn-compatible-wrapper`. Text without
/// lower case never counts, because random capitals too often look like words.
fn is_name(body: &[u8]) -> bool {
    let digits = body.iter().filter(|byte| byte.is_ascii_digit()).count();
    digits < 5 && body.iter().any(u8::is_ascii_lowercase) && !is_random(body)
}

/// Whether a token can start at `at`. A format with several parts may read far before it fails, so
/// it is not retried after each dash of a long word. That keeps the time linear.
fn may_start(text: &[u8], at: usize, format: &Format) -> bool {
    let follows_dash = |at| matches!(byte_before(text, at), b'-' | b'_');
    let is_inside = follows_dash(at) && (follows_dash(at - 1) || !starts_word(text, at - 1));
    starts_word(text, at) && !(is_inside && format.parts.len() > 1)
}

/// Where `part` ends. If it is last and has no fixed length, only enough is read to judge it.
fn end_of_part(text: &[u8], at: usize, part: &Part, is_last: bool) -> Option<usize> {
    match *part {
        Part::Text(wanted) => {
            text[at..].starts_with(wanted.as_bytes()).then_some(at + wanted.len())
        }
        Part::Exactly(alphabet, count) => {
            let end = skip(within(text, at, count), at, |next| alphabet.has(next));
            let goes_on = is_last && alphabet.has(byte(text, end));
            (end == at + count && !goes_on).then_some(end)
        }
        Part::AtLeast(alphabet, count) => {
            let text = if is_last { within(text, at, count.max(JUDGED_BYTES)) } else { text };
            Some(skip(text, at, |next| alphabet.has(next))).filter(|end| end - at >= count)
        }
    }
}
