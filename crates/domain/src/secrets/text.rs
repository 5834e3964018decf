//! Helpers for scanning text. Line breaks and quotes may be JSON-escaped any number of times.

/// The byte at `at`, or 0 past the end.
pub fn byte(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(0)
}

/// The byte before `at`, or 0 at the start.
pub fn byte_before(text: &[u8], at: usize) -> u8 {
    byte(text, at.wrapping_sub(1))
}

/// `text`, cut off `reach` bytes after `at`.
pub fn within(text: &[u8], at: usize, reach: usize) -> &[u8] {
    &text[..text.len().min(at + reach)]
}

/// Where the run of `wanted` bytes that starts at `at` ends.
pub fn skip(text: &[u8], mut at: usize, wanted: impl Fn(u8) -> bool) -> usize {
    while text.get(at).is_some_and(|&next| wanted(next)) {
        at += 1;
    }
    at
}

/// Where the run of at most `reach` `wanted` bytes that ends at `at` starts.
pub fn skip_back(text: &[u8], at: usize, reach: usize, wanted: impl Fn(u8) -> bool) -> usize {
    at - text[..at].iter().rev().take(reach).take_while(|&&before| wanted(before)).count()
}

pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

pub fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// The end of the spaces and tabs at `at`.
pub fn skip_blanks(text: &[u8], mut at: usize) -> usize {
    loop {
        at = skip(text, at, is_blank);
        match escaped(text, at) {
            (b't', end) if end > at + 1 => at = end,
            _ => return at,
        }
    }
}

/// The end of `word`, if it is at `at`. Case is ignored.
pub fn after(text: &[u8], at: usize, word: &str) -> Option<usize> {
    let end = at + word.len();
    text.get(at..end)?.eq_ignore_ascii_case(word.as_bytes()).then_some(end)
}

/// The end of the first of `words` that is at `at`. Case is ignored.
pub fn after_any(text: &[u8], at: usize, words: &[&str]) -> Option<usize> {
    words.iter().find_map(|word| after(text, at, word))
}

/// Whether `text` has one of the `wanted` bytes.
pub fn contains_any(text: &[u8], wanted: &[u8]) -> bool {
    text.iter().any(|byte| wanted.contains(byte))
}

/// The offset of the first `part` in `text`.
pub fn position(text: &[u8], part: &str) -> Option<usize> {
    let part = part.as_bytes();
    text.windows(part.len()).position(|window| window[0] == part[0] && window == part)
}

/// Skips any backslashes at `at`, and returns the next byte and the offset after it.
pub fn escaped(text: &[u8], at: usize) -> (u8, usize) {
    // A quote that was escaped four times has 15 backslashes.
    let last = skip(within(text, at, 15), at, |next| next == b'\\');
    (byte(text, last), last + 1)
}

/// The end of the quote at `at`.
pub fn after_quote(text: &[u8], at: usize) -> Option<usize> {
    let (quote, end) = escaped(text, at);
    is_quote(quote).then_some(end)
}

/// The end of the line break at `at`.
pub fn after_line_break(text: &[u8], at: usize) -> Option<usize> {
    let after_one = |at, plain, letter| match escaped(text, at) {
        (found, end) if end == at + 1 => (found == plain).then_some(end),
        (found, end) => (found == letter).then_some(end),
    };
    let after_return = after_one(at, b'\r', b'r');
    after_one(after_return.unwrap_or(at), b'\n', b'n').or(after_return)
}

/// Where the line that `at` is in ends.
pub fn line_end(text: &[u8], at: usize) -> usize {
    let is_break = |&at: &usize| matches!(text[at], b'\n' | b'\r' | b'\\') && ends_line(text, at);
    (at..text.len()).find(is_break).unwrap_or(text.len())
}

/// Whether a line ends at `at`.
pub fn ends_line(text: &[u8], at: usize) -> bool {
    at >= text.len() || after_line_break(text, at).is_some()
}

/// Whether the byte before `at` is the letter of an escaped line break or tab.
pub fn follows_escape(text: &[u8], at: usize) -> bool {
    matches!(text[..at], [.., b'\\', b'n' | b'r' | b't'])
}

/// Whether a word starts at `at`: no letter or digit precedes it, except as part of an escape.
pub fn starts_word(text: &[u8], at: usize) -> bool {
    !byte_before(text, at).is_ascii_alphanumeric()
        || follows_escape(text, at)
        || matches!(text[..at], [.., b'%', b'2' | b'3', b'0'..=b'9' | b'A'..=b'F'])
}

/// Whether only a margin precedes `at` in its line: indentation, a line number, grep's `path:`, or
/// the mark of a diff, a list or a comment.
pub fn starts_line(text: &[u8], at: usize) -> bool {
    let start = skip_back(text, at, 80, |before| !before.is_ascii_alphabetic() && before != b'\n');
    let margin = &text[start..at];
    start == 0
        || text[start - 1] == b'\n'
        || follows_escape(text, start)
        || matches!(margin, [b':', b'0'..=b'9', ..] | [b':'])
}

/// Where the text of the next line starts, if only blanks are left of this one.
pub fn next_line(text: &[u8], at: usize) -> Option<usize> {
    let start = skip_blanks(text, after_line_break(text, skip_blanks(text, at))?);
    let number = skip(text, start, |next| next.is_ascii_digit());
    let margin = after_any(text, number, &["\t", "\\t", "→", ": ", "- ", "+ ", "| "]);
    Some(skip_blanks(text, margin.unwrap_or(start)))
}
