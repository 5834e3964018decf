//! Unicode can spell `é`, `が` or `한` as one character or as several. Text is compared in its
//! composed form (NFC) and shown as it was written.

use std::{borrow::Cow, iter, ops::Range};

use unicode_normalization::{
    IsNormalized, UnicodeNormalization,
    char::{canonical_combining_class, decompose_canonical},
    is_nfc, is_nfc_quick,
};

/// How many bytes are passed over at a time if none of them needs a closer look.
const BLOCK_BYTES: usize = 64;

/// Common characters for which [`is_stable`] need not ask Unicode's slower tables.
static KNOWN_STABLE: [bool; 0x3100] = {
    let ranges = [
        (0x0000, 0x02ff), // Latin
        (0x0388, 0x0482), // Greek and Cyrillic
        (0x05d0, 0x05f4), // Hebrew
        (0x0620, 0x064a), // Arabic
        (0x0900, 0x093b), // Devanagari
        (0x093d, 0x094c),
        (0x0e01, 0x0e37), // Thai
        (0x0e3f, 0x0e47),
        (0x1e00, 0x1eff), // Vietnamese
        (0x2002, 0x20cf), // Punctuation
        (0x2190, 0x2328), // Arrows and mathematics
        (0x2500, 0x27ff), // Box drawing and symbols
        (0x3000, 0x3029), // Chinese and Japanese punctuation
        (0x3041, 0x3096), // Kana
        (0x30a0, 0x30ff),
    ];
    let (mut table, mut index) = ([false; _], 0);
    while index < ranges.len() {
        let (mut code, last) = ranges[index];
        while code <= last {
            table[code] = true;
            code += 1;
        }
        index += 1;
    }
    table
};

/// `text` in NFC. It is copied only if that changes it.
pub fn compose(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let (mut composed, mut end) = (String::new(), 0);
    for (letter, replacement) in changes(text) {
        composed.extend([&text[end..letter.start], &replacement]);
        end = letter.end;
    }
    if end == 0 { text.into() } else { (composed + &text[end..]).into() }
}

/// `text` composed and, if that is another string, decomposed. They are for a search of stored
/// text that cannot be composed first.
pub fn spellings(text: &str) -> Vec<String> {
    let mut spellings = vec![compose(text).into_owned(), text.nfd().collect()];
    spellings.dedup();
    spellings
}

/// Runs `find` on the composed form of `text`, and gives the bytes of `text` that it found.
pub fn find_composed(
    text: &str,
    find: impl FnOnce(&str) -> Option<Range<usize>>,
) -> Option<Range<usize>> {
    let composed = compose(text);
    let mut found = find(&composed)?;
    if let Cow::Owned(_) = composed {
        map_to_original(text, [&mut found]);
    }
    Some(found)
}

/// Turns ranges of `compose(text)` into ranges of `text`. A range that has a part of a changed
/// letter gets all of it.
pub fn map_to_original<'a>(text: &str, ranges: impl IntoIterator<Item = &'a mut Range<usize>>) {
    let edges = |range: &'a mut Range<usize>| [(&mut range.start, false), (&mut range.end, true)];
    let mut edges: Vec<_> = ranges.into_iter().flat_map(edges).collect();
    edges.sort_unstable();
    let mut changes = changes(text).peekable();
    // Where the last change before the edge ends, in each form.
    let (mut original, mut composed) = (0, 0);
    for (edge, is_end) in edges {
        while let Some((letter, replacement)) = changes.peek() {
            let end = composed + (letter.start - original) + replacement.len();
            if end > *edge {
                break;
            }
            (original, composed) = (letter.end, end);
            changes.next();
        }
        *edge = original + (*edge - composed);
        if let Some((letter, _)) = changes.peek().filter(|(letter, _)| letter.start < *edge) {
            *edge = if is_end { letter.end } else { letter.start };
        }
    }
}

/// The bytes of each letter, with its marks, that is not composed, and its composed form.
fn changes(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    let mut end = 0;
    iter::from_fn(move || {
        loop {
            let unstable = end + find_unstable(&text[end..])?;
            let next = text.ceil_char_boundary(unstable + 1);
            let start = text[..next].rfind(starts_letter).unwrap_or(0);
            end = text[next..].find(starts_letter).map_or(text.len(), |length| next + length);
            let letter = &text[start..end];
            if !is_nfc(letter) {
                return Some((start..end, letter.nfc().collect()));
            }
        }
    })
}

fn find_unstable(text: &str) -> Option<usize> {
    let mut start = 0;
    while start < text.len() {
        let block = &text[start..text.ceil_char_boundary(start + BLOCK_BYTES)];
        // Unlike `any`, which stops early, `fold` is compiled to vector instructions.
        if block.bytes().fold(false, |any, byte| any | may_start_unstable(byte))
            && let Some(offset) = block.find(|character| !is_stable(character))
        {
            return Some(start + offset);
        }
        start += block.len();
    }
    None
}

/// False for every byte of ASCII, of Latin before U+0300, and of most Cyrillic, Han and Hangul.
fn may_start_unstable(byte: u8) -> bool {
    (byte >= 0xcc) & !matches!(byte, 0xd0..=0xd1) & !matches!(byte, 0xe4..=0xe9 | 0xeb..=0xec)
}

/// Whether composing leaves it as it is, and never joins it to what comes before it.
#[inline]
fn is_stable(character: char) -> bool {
    let is_han_or_hangul =
        || matches!(character, '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}');
    KNOWN_STABLE.get(character as usize).copied().unwrap_or_else(is_han_or_hangul)
        || is_stable_by_unicode(character)
}

fn is_stable_by_unicode(character: char) -> bool {
    canonical_combining_class(character) == 0
        && is_nfc_quick(iter::once(character)) == IsNormalized::Yes
}

/// Whether the text before it and the text from it on can be composed separately.
fn starts_letter(character: char) -> bool {
    is_stable(character) || {
        let mut first = None;
        decompose_canonical(character, |part| first = first.or(Some(part)));
        first.is_some_and(is_stable)
    }
}
