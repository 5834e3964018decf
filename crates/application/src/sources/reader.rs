//! How a source's lines become entries.

use hoarder_domain::conversation::{Entry, Opening};

/// Turns the lines of one session file, in order, into entries. It reports what it cannot read, and
/// never fails.
pub trait LineReader {
    /// Reads a line, without its line feed.
    fn line(&mut self, line: &[u8], out: &mut dyn FnMut(Item<'_>));

    /// What a later reader needs in order to go on from here.
    fn state(&self) -> String;
}

/// Something on a line.
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "nearly every item is an entry")]
pub enum Item<'a> {
    /// The header.
    Opening(Opening),
    /// An entry, and its text in the file.
    Entry(Entry, &'a str),
    /// What is wrong with the line.
    Problem(String),
}

/// Something wrong with a line of a session file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineProblem {
    /// The line, counted from 1.
    pub line: u64,
    /// What is wrong, and what was done about it.
    pub text: String,
}
