//! Reads archived sessions as conversations.

mod bytes;
mod export;
mod files;
mod get;
mod grep;
mod images;
mod inherited;
mod lines;
mod load;
mod matches;
mod round;
mod scan;
mod secrets;
mod sidecars;
mod strings;
mod texts;
mod viewed;

pub(crate) use bytes::{Bytes, read_sidecar};
pub use export::{Export, export};
pub(crate) use files::files;
pub use get::{WholeEntry, entries, write_sidecar};
pub use grep::{Grep, GrepLine, Grepped, grep, grep_regex};
use hoarder_domain::conversation::{Entry, Opening};
pub use images::{ImageRef, read_image};
pub(crate) use inherited::read_revision;
pub use lines::Place;
pub(crate) use lines::{Cursor, Listener, read_from};
pub use load::{Conversation, Problem, Span, Step, load};
pub use round::Round;
pub use secrets::{FoundSecret, Secrets, secrets};
pub(crate) use viewed::Viewed;

/// The longest line that is read as an entry. It has room for a prompt with a dozen screenshots.
pub const MAX_ENTRY_BYTES: u64 = 64_000_000;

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
