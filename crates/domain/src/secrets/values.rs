//! Reads a value, with or without quotes.

use std::ops::Range;

use super::text::{after_quote, byte, ends_line, escaped, is_quote, skip, within};

/// A value is judged by this many of its first bytes.
pub const JUDGED_BYTES: usize = 200;

/// A value in a text.
pub struct Value {
    /// The value's byte range, without quotes.
    pub range: Range<usize>,
    /// The quote character, if the value is quoted.
    pub quote: Option<u8>,
    /// The offset after the value and its closing quote or punctuation.
    pub end: usize,
}

/// The value at `at`. An unquoted value ends at a space or at one of the bytes in `stops`.
pub fn read(text: &[u8], at: usize, stops: &[u8]) -> Value {
    quoted(text, at).unwrap_or_else(|| bare(text, at, stops))
}

/// The first bytes of the value at `at`, which are enough to judge it.
pub fn head(text: &[u8], at: usize, stops: &[u8]) -> Value {
    read(within(text, at, JUDGED_BYTES), at, stops)
}

/// The string that opens at `at`. If it was cut off, it ends with the line.
fn quoted(text: &[u8], at: usize) -> Option<Value> {
    let has_prefix = b"bfruNL@".contains(&byte(text, at));
    let at = at + usize::from(has_prefix);
    let mut start = after_quote(text, at)?;
    let (quote, depth) = (text[start - 1], start - 1 - at);
    if text[start..].starts_with(&[quote; 2]) {
        start += 2;
    }
    let mut end = start;
    while end < text.len() && !matches!(text[end], b'\n' | b'\r') {
        let (next, after) = escaped(text, end);
        let backslashes = after - 1 - end;
        // Each level of escaping doubles the backslashes, and adds one before a quote.
        if next == quote && (backslashes < depth || backslashes % (2 * depth + 2) == depth) {
            let last = end + backslashes.saturating_sub(depth);
            return Some(Value { range: start..last, quote: Some(quote), end: after });
        }
        if next == b'n' && backslashes > 0 {
            break;
        }
        end = after.min(text.len());
    }
    Some(Value { range: start..end, quote: Some(quote), end })
}

fn bare(text: &[u8], start: usize, stops: &[u8]) -> Value {
    let mut end = start;
    while end < text.len() && !ends_bare_value(text, end, stops) {
        end += 1;
    }
    let start = start.min(text.len());
    let value = &text[start..end.max(start)];
    let opened = [b'(', b'[', b'{', b'<'].map(|open| value.contains(&open));
    let is_trailing = |byte: &&u8| match b")]}>".iter().position(|close| close == *byte) {
        Some(bracket) => !opened[bracket],
        None => b",;.\\".contains(byte) || **byte == b'*' && value.ends_with(b"**"),
    };
    let is_elided = value.ends_with(b"...");
    let trailing = if is_elided { 0 } else { value.iter().rev().take_while(is_trailing).count() };
    Value { range: start..start + value.len() - trailing, quote: None, end: start + value.len() }
}

fn ends_bare_value(text: &[u8], at: usize, stops: &[u8]) -> bool {
    match text[at] {
        next if next.is_ascii_alphanumeric() => false,
        next if next <= b' ' || stops.contains(&next) => true,
        b'\\' => ends_line(text, at) || matches!(escaped(text, at).0, b'"' | b'\'' | b't'),
        b'<' => byte(text, at + 1) == b'/',
        b']' => text[at..].starts_with(b"](http"),
        b',' if after_quote(text, at + 1).is_some() => true,
        // The next setting of a list starts here.
        b'&' | b';' | b',' => {
            let is_in_name = |next: u8| next.is_ascii_alphabetic() || matches!(next, b'_' | b'-');
            let name = skip(within(text, at, 32), at + 1, is_in_name);
            name > at + 3 && byte(text, name) == b'='
        }
        // Between letters, a quote is part of a password.
        next if is_quote(next) => {
            !byte(text, at + 1).is_ascii_alphanumeric() || matches!(text[..at], [.., b'(' | b'['])
        }
        _ => false,
    }
}
