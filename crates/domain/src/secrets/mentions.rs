//! Reads the name around a cue, and looks for its secret in a table, a setting or a sentence.

use std::ops::Range;

use super::{
    Secret,
    names::{self, Strength},
    sentences, settings, tables,
    text::{after_quote, byte, follows_escape, skip, skip_back, within},
};

const LONGEST_NAME: usize = 80;

/// Adds the secrets that belong to the name around `cue`. Returns the offset where reading stopped.
pub fn read(text: &[u8], cue: Range<usize>, found: &mut Vec<Secret>) -> usize {
    let cue = cue.start..cue.end - usize::from(text[cue.end - 1] == b'=');
    if !ends_a_word(text, cue.end) {
        return cue.end;
    }
    let name = name_around(text, &cue);
    let is_type = text[..name.start].ends_with(b"::") && after_quote(text, name.end).is_some();
    if is_type || text[name.end - 1] == b'.' || is_count(text, name.end) {
        return name.end;
    }
    let count = found.len();
    if tables::may_be_heading(text, &name)
        && let Some(meaning) = names::judge(text, &name)
        && meaning.strength >= Strength::Token
    {
        tables::read(text, &name, meaning, found);
    }
    if found.len() == count {
        settings::read(text, name.clone(), found);
    }
    if found.len() == count {
        let in_sentence = sentences::secret_after(text, &name);
        found.extend(in_sentence.or_else(|| sentences::answer(text, &name)));
    }
    found[count..].last().map_or(name.end, |secret| secret.range.end)
}

/// Cheaply rejects the many cues that are inside longer words, such as `path` and `author`.
fn ends_a_word(text: &[u8], at: usize) -> bool {
    !byte(text, at + usize::from(byte(text, at) == b's')).is_ascii_lowercase()
}

/// Whether the name that ends at `end` is a model's token count. Most lines of a session have one.
fn is_count(text: &[u8], end: usize) -> bool {
    let number = skip(within(text, end, 6), end, |next| b"\\\": ".contains(&next));
    let digits = skip(within(text, number, 12), number, |next| next.is_ascii_digit());
    text[..end].ends_with(b"okens")
        && digits > number
        && !byte(text, digits).is_ascii_alphanumeric()
}

fn name_around(text: &[u8], cue: &Range<usize>) -> Range<usize> {
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    let start = skip_back(text, cue.start, LONGEST_NAME, is_in_name);
    let start = start + usize::from(start < cue.start && follows_escape(text, start + 1));
    start..skip(within(text, cue.end, LONGEST_NAME), cue.end, is_in_name)
}
