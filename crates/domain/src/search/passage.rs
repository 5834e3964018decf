//! Conversation text is ranked in passages, so that a long entry gains nothing from having each word
//! of a query somewhere.

use super::{Document, EntryKey, Posting};

/// About the most words that a passage has, unless its entry needs too many passages for that.
const PASSAGE_WORDS: u32 = 150;
/// As many as a [`PassageKey`] can number.
const MAX_PASSAGES: u32 = 128;
/// About how much of a prompt a title shows.
const TITLE_BYTES: usize = 100;

/// What a passage is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PassageKind {
    /// Anything but the following, such as an answer or a summary.
    Other,
    /// What a model said between its tool calls.
    Intermediate,
    /// The person's own words.
    Prompt,
    /// A session's name, or the start of its first prompt. It repeats text of another passage.
    Title,
}

impl PassageKind {
    /// The kind of an entry's own passages.
    pub fn of(is_prompt: bool, has_calls: bool) -> Self {
        match (is_prompt, has_calls) {
            (true, _) => Self::Prompt,
            (_, true) => Self::Intermediate,
            _ => Self::Other,
        }
    }
}

/// A stretch of an entry's conversation text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Passage {
    number: u32,
    kind: PassageKind,
    length: u32,
    /// Its words and their parts, with spaces between them.
    pub tokens: String,
}

impl Passage {
    /// Cuts `text`, whose tokens are `whole`, into passages.
    pub fn cut(text: &str, whole: &Document, kind: PassageKind, is_title: bool) -> Vec<Self> {
        let new = |number, kind, Document { words, parts, length }: &Document| Self {
            number,
            kind,
            length: *length,
            tokens: format!("{words}{parts}"),
        };
        let mut passages = Vec::new();
        if whole.length <= PASSAGE_WORDS {
            passages.push(new(0, kind, whole));
        } else {
            for (number, stretch) in (0..).zip(stretches(text, whole.length)) {
                passages.extend(Document::of(stretch).map(|tokens| new(number, kind, &tokens)));
            }
        }
        if is_title && let Some(title) = Document::of(split_after(text, TITLE_BYTES).0) {
            passages.insert(passages.len().min(1), new(0, PassageKind::Title, &title));
        }
        passages
    }

    /// Its row id, as a passage of `entry`.
    pub fn key(&self, entry: EntryKey) -> PassageKey {
        PassageKey::new(entry, self.number, self.kind, Posting::length_step(self.length))
    }
}

/// Cuts a text of so many `words` into stretches of about equal length, one for each passage. They
/// end at white space, so no path or identifier is cut in two.
pub(super) fn stretches(mut text: &str, words: u32) -> impl Iterator<Item = &str> {
    (1..=words.div_ceil(PASSAGE_WORDS).min(MAX_PASSAGES)).rev().map(move |left| {
        let stretch;
        (stretch, text) = split_after(text, text.len() / left as usize);
        stretch
    })
}

/// Splits at the first white space after `bytes`.
fn split_after(text: &str, bytes: usize) -> (&str, &str) {
    let from = text.ceil_char_boundary(bytes);
    text.split_at(text[from..].find(char::is_whitespace).map_or(text.len(), |space| from + space))
}

/// A passage's row id. Like a [`Posting`], it holds all that ranking needs: from the highest bits
/// down, the entry's key, the passage's number, its kind and its rough length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PassageKey(pub i64);

impl PassageKey {
    fn new(entry: EntryKey, number: u32, kind: PassageKind, length_step: i64) -> Self {
        Self(entry.0 << 13 | i64::from(number) << 6 | (kind as i64) << 4 | length_step)
    }

    /// The first and the last row id that the entries between two keys can have.
    pub fn bounds((first, last): (i64, i64)) -> (i64, i64) {
        (first << 13, ((last + 1) << 13) - 1)
    }

    /// Its entry.
    pub fn entry(self) -> EntryKey {
        EntryKey(self.0 >> 13)
    }

    /// The same passage's row id in another entry.
    pub fn moved_to(self, entry: EntryKey) -> Self {
        Self(entry.0 << 13 | self.0 & ((1 << 13) - 1))
    }

    /// What it is part of.
    pub fn kind(self) -> PassageKind {
        use PassageKind::{Intermediate, Other, Prompt, Title};
        [Other, Intermediate, Prompt, Title][(self.0 >> 4 & 3) as usize]
    }

    /// The posting of a document that is only this passage.
    pub fn posting(self) -> Posting {
        Posting::with_step(self.entry(), self.kind() == PassageKind::Intermediate, self.0 & 15)
    }
}

/// A document as one passage, from which [`PassageKey::posting`] gives the same posting back.
impl From<Posting> for PassageKey {
    fn from(posting: Posting) -> Self {
        let kind = if posting.is_marked() { PassageKind::Intermediate } else { PassageKind::Other };
        Self::new(posting.entry(), 0, kind, posting.0 & 15)
    }
}
