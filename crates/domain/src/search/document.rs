//! What the full-text tables hold for an entry, and the numbers under which they hold it.

use std::{collections::HashSet, hash::BuildHasher};

use foldhash::fast::FixedState;

use super::{
    compose,
    tokenizer::{Kind, tokenize_composed},
};
use crate::conversation::{Block, Body, Effect, Entry, MAX_ENTRIES, PLAN, ToolCall};

/// A full-text table. Conversation text is only 5% of the bytes, so its own table is fast to search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Table {
    /// Prompts, plans, answers, summaries, names and the user's commands.
    Conversation,
    /// Tool arguments, tool results, command output, sidecars and injected text.
    Output,
}

/// An entry's text for each table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Searchable {
    /// See [`Table::Conversation`].
    pub conversation: String,
    /// See [`Table::Output`].
    pub output: String,
}

impl Searchable {
    /// Leaves out reasoning, images, system prompts, extensions' data and echoes of the archive.
    pub fn of(entry: &Entry, effect: &Effect) -> Self {
        if effect.is_echo {
            Self::default()
        } else {
            Self::with_calls(entry, |call| !call.is_echo())
        }
    }

    /// The same with the echoes.
    pub fn with_echoes(entry: &Entry) -> Self {
        Self::with_calls(entry, |_| true)
    }

    fn with_calls(entry: &Entry, wanted: fn(&ToolCall) -> bool) -> Self {
        let (conversation, output) = match &entry.body {
            Body::Prompt { .. } | Body::Compaction { .. } | Body::BranchSummary { .. } => {
                (entry.text(), entry.injected_text())
            }
            Body::Reply(reply) => {
                let calls =
                    entry.calls().filter(|call| wanted(call)).map(ToolCall::searchable_text);
                (entry.text(), calls.chain(reply.error.clone()).collect::<Vec<_>>().join("\n"))
            }
            Body::Name { name: text } | Body::Label { label: text, .. } => {
                (text.clone().unwrap_or_default(), String::new())
            }
            Body::ContextEdit { replacement: Some(content), .. } => {
                (Block::text_of(content), String::new())
            }
            Body::Command { command, output, .. } => (command.clone(), output.clone()),
            Body::Note { source: Some(source), .. } if source == PLAN => {
                (entry.text(), entry.injected_text())
            }
            Body::ToolResult { .. } | Body::Note { .. } => (String::new(), entry.full_text()),
            _ => Default::default(),
        };
        Self { conversation, output }
    }
}

/// A text as its tokens, with spaces between them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Document {
    /// Its words in order.
    pub words: String,
    /// The parts of its identifiers in order. They are kept apart so that they break no phrase.
    pub parts: String,
    /// How many words it has.
    pub length: u32,
}

impl Document {
    /// The tokens of `text`, if it has any.
    pub fn of(text: &str) -> Option<Self> {
        Self::with_parts(text, |_| true)
    }

    /// The same for output, in which identifiers repeat: each one's parts are there only once.
    pub fn of_output(text: &str) -> Option<Self> {
        let (mut seen, hasher) =
            (HashSet::with_hasher(FixedState::default()), FixedState::default());
        Self::with_parts(text, |identifier| seen.insert(hasher.hash_one(identifier)))
    }

    /// `is_wanted` is asked about each identifier, as it was written.
    fn with_parts(text: &str, mut is_wanted: impl FnMut(&str) -> bool) -> Option<Self> {
        let mut document = Self { words: String::with_capacity(text.len() + 1), ..Self::default() };
        let (text, mut word, mut has_parts) = (&*compose(text), 0..0, true);
        tokenize_composed(text, |token, kind, range| {
            let column = if kind == Kind::Part {
                if range.start == word.start {
                    has_parts = is_wanted(&text[word.clone()]);
                }
                has_parts.then_some(&mut document.parts)
            } else {
                (word, has_parts) = (range, true);
                document.length += 1;
                Some(&mut document.words)
            };
            if let Some(column) = column {
                column.push_str(token);
                column.push(' ');
            }
        });
        (document.length > 0).then_some(document)
    }
}

/// An entry in the index: its session's number there, and its position in that session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryKey(pub i64);

impl EntryKey {
    const SPAN: i64 = MAX_ENTRIES as i64;

    /// The entry at `position` of a session.
    pub fn new(session: i64, position: usize) -> Self {
        Self(session * Self::SPAN + position as i64)
    }

    /// The first and the last key that a session can have.
    pub fn bounds(session: i64) -> (i64, i64) {
        (session * Self::SPAN, (session + 1) * Self::SPAN - 1)
    }

    /// Its session's number.
    pub fn session(self) -> i64 {
        self.0 / Self::SPAN
    }

    /// Its position.
    pub fn position(self) -> usize {
        (self.0 % Self::SPAN) as usize
    }
}

/// A document's row id in a full-text table.
///
/// It holds the entry's key, a mark and the rough length, which is all that ranking needs. So a
/// search reads lists of row ids and no rows, however many match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Posting(pub i64);

impl Posting {
    /// The row id of a document. The mark means that a model said it between tool calls or, for
    /// output, that it is a sidecar.
    pub fn new(entry: EntryKey, marked: bool, length: u32) -> Self {
        Self::with_step(entry, marked, Self::length_step(length))
    }

    /// A length in four bits.
    pub(super) fn length_step(length: u32) -> i64 {
        (f64::from(length.max(1)).log2() * 1.5 - 2.0).round().clamp(0.0, 15.0) as i64
    }

    pub(super) fn with_step(entry: EntryKey, marked: bool, length_step: i64) -> Self {
        Self(entry.0 << 5 | i64::from(marked) << 4 | length_step)
    }

    /// The first and the last row id that the entries between two keys can have.
    pub fn bounds((first, last): (i64, i64)) -> (i64, i64) {
        (first << 5, last << 5 | 31)
    }

    /// Its entry.
    pub fn entry(self) -> EntryKey {
        EntryKey(self.0 >> 5)
    }

    /// The same document's row id as another entry's.
    pub fn moved_to(self, entry: EntryKey) -> Self {
        Self(entry.0 << 5 | self.0 & 31)
    }

    /// Whether it has the mark.
    pub fn is_marked(self) -> bool {
        self.0 & 16 != 0
    }

    /// About how many words it has.
    pub fn length(self) -> f32 {
        (((self.0 & 15) as f32 + 2.0) / 1.5).exp2()
    }
}
