//! How a source's lines become entries.

use hoarder_domain::conversation::{CallRecord, Entry, Opening};

/// Turns the lines of one session file, in order, into entries. It reports what it cannot read, and
/// never fails.
pub trait LineReader {
    /// Reads a line, without its line feed.
    fn line(&mut self, line: &[u8], out: &mut dyn FnMut(Item<'_>));

    /// What a later reader needs in order to continue from here.
    fn state(&self) -> String;

    /// Gives `take` all the text on a line, whether or not it is part of an entry. Encoded images,
    /// signatures and encrypted reasoning are left out.
    fn strings(&self, line: &[u8], take: &mut dyn FnMut(LineString<'_>));

    /// The bytes of the image with this `index` among the line's image blocks, if the line has them.
    fn image(&self, line: &[u8], index: usize) -> Option<Vec<u8>>;

    /// What the line records about the call with this `id`, beside its result.
    fn call_record(&self, _line: &[u8], _id: &str) -> Option<CallRecord> {
        None
    }
}

/// A string or a number on a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LineString<'a> {
    /// Its text.
    pub text: &'a str,
    /// The name of the field that has it.
    pub field: Option<&'a str>,
    /// What that field is for.
    pub kind: FieldKind,
    /// See [`Siblings::lead`](hoarder_domain::conversation::Siblings::lead).
    pub lead: &'a str,
}

impl<'a> LineString<'a> {
    /// A text that is in no field.
    pub fn bare(text: &'a str) -> Self {
        Self { text, ..Self::default() }
    }
}

/// What a field on a line is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FieldKind {
    /// A type, a role or a time, which every line has.
    Structure,
    /// An id.
    Id,
    /// Anything else.
    #[default]
    Content,
}

/// Something on a line.
#[derive(Clone, Debug, PartialEq)]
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

impl std::fmt::Display for LineProblem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "line {}: {}", self.line, self.text)
    }
}
