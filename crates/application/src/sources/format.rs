//! The parts of a source's format that a checkpoint needs, and access to its line reader.

use std::{
    io::{self, BufRead},
    path::Path,
};

use hoarder_domain::{Time, archive::FileName};

use super::{LineReader, SidecarRef};

/// The longest line that a checkpoint looks into. Longer ones are archived like any other bytes.
pub const MAX_LINE_BYTES: u64 = 16_000_000;

/// How a session's bytes are read. Sources with the same dialect can share one.
pub trait Format: Send + Sync {
    /// Reads the start of a file to tell what it is. Another source's session is `Foreign`.
    ///
    /// A header must not change as the file grows: its id selects the catalog, and its working
    /// folder decides whether the project has opted out.
    fn recognise(&self, file: &mut dyn BufRead) -> io::Result<Recognition>;

    /// A reader for one file's lines, from its start or from another reader's state.
    fn reader(&self, state: Option<&str>) -> Box<dyn LineReader>;

    /// A reader for the start of a file, whose name may say what its lines do not.
    fn first_reader(&self, _file: &FileName) -> Box<dyn LineReader> {
        self.reader(None)
    }

    /// The id of the session that a header names as its parent.
    fn parent_id(&self, parent: &str) -> Option<String> {
        Some(parent.into())
    }

    /// The working folder to which a line moves its session.
    fn moved_to(&self, _line: &[u8]) -> Option<String> {
        None
    }

    /// The sidecars that the entries on one line of the file at `path` name.
    fn sidecars_in(&self, _path: &Path, _line: &[u8], _number: u64) -> Vec<SidecarRef> {
        Vec::new()
    }

    /// The title that the sidecar with this name gives its session, if it is such a sidecar. `read`
    /// returns the sidecar's text.
    fn title_in(&self, _name: &str, _read: &dyn Fn() -> Option<String>) -> Option<String> {
        None
    }

    /// How many bytes before its own line an entry can take its text from. A search reads those
    /// bytes if the line alone lacks the match.
    fn lookbehind(&self) -> u64 {
        0
    }

    /// How the words of its entries stand in its files, which lets `grep` pass over a session
    /// unparsed. `None` if its reader makes words in ways that a line does not show.
    fn spelling(&self) -> Option<Spelling> {
        None
    }

    /// Increase this when a checkpoint should take more from a file. It rescans every file.
    fn scan_version(&self) -> u32 {
        0
    }
}

/// A promise that every [word](hoarder_domain::search::RequiredWords) in the text that a reader
/// gives is in the bytes of its file, with these exceptions.
#[derive(Clone, Copy, Debug)]
pub struct Spelling {
    /// The words that the reader adds.
    pub added: &'static str,
    /// Whether the reader may decode or join a word from the bytes of this line.
    pub may_hide_word: fn(&[u8]) -> bool,
}

/// What the start of a file shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recognition {
    /// A session.
    Session(Header),
    /// The source's entries, with no header before them.
    Headerless,
    /// Something else, for the reason given.
    Foreign(&'static str),
}

impl Recognition {
    /// The reason for a file whose first line is whole, and is not one that the source knows.
    pub const UNKNOWN: &str = "its format is unknown, so a newer Hoarder may be needed";

    pub(crate) fn header(self) -> Option<Header> {
        if let Self::Session(header) = self { Some(header) } else { None }
    }
}

/// What a session says about itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// Its id.
    pub id: String,
    /// The working folder, which may be on another machine.
    pub cwd: Option<String>,
    /// When it began.
    pub started_at: Option<Time>,
    /// It began as a copy of another session.
    pub forked: bool,
    /// The file that holds the session's earlier turns, if its own file does not.
    pub base: Option<Base>,
    /// The file is the log that Hoarder keeps of a session in a [container](super::Container).
    pub is_log: bool,
}

/// The first part of another file, which holds a session's earlier turns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Base {
    /// That file's [id](super::Layout::file_id).
    pub file_id: String,
    /// How many of that file's bytes the session inherits.
    pub bytes: u64,
}
