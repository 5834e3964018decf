//! Feeds a file to its source's reader, from where an earlier read stopped.

use serde::{Deserialize, Serialize};

use super::{Bytes, MAX_ENTRY_BYTES};
use crate::{
    Result,
    archive::Archive,
    lines::Lines,
    sources::{Item, LineReader},
};

/// The end of the last whole line that has been read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    pub offset: u64,
    pub lines: u64,
    reader: Option<String>,
    /// The next line had no line feed yet. It was read, and will be read again.
    unfinished: bool,
}

/// The position of a line in its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// Its line, counted from 1.
    pub line: u64,
    /// Where the line starts.
    pub offset: u64,
    /// Its length.
    pub length: u64,
    /// The line was read before, when it was not finished.
    pub again: bool,
}

impl Cursor {
    pub(super) fn is_start(&self) -> bool {
        self.offset == 0 && self.reader.is_none()
    }

    /// The start of another file, for the same reader.
    pub(super) fn at_start_of(self, bytes: &Bytes) -> Self {
        Self { offset: bytes.range.start, reader: self.reader, ..Self::default() }
    }
}

/// Receives the items of a file.
pub trait Listener {
    fn item(&mut self, item: Item<'_>, place: Place);

    /// Called after the items of each line, with its bytes unless it is too long to be read.
    fn line(&mut self, _reader: &dyn LineReader, _bytes: Option<&[u8]>, _place: Place) {}

    /// Called after each whole line. `cursor` returns the point from which a read could resume.
    fn between_lines(&mut self, _cursor: &dyn Fn() -> Cursor) -> Result<()> {
        Ok(())
    }
}

impl<F: FnMut(Item<'_>, Place)> Listener for F {
    fn item(&mut self, item: Item<'_>, place: Place) {
        self(item, place);
    }
}

/// Reads everything after `from`, and returns the new cursor.
pub fn read_from(
    archive: &Archive,
    bytes: &Bytes,
    from: &Cursor,
    listener: &mut dyn Listener,
) -> Result<Cursor> {
    let format = archive.sources.named(&bytes.provider)?.format();
    let mut reader = match (from.reader.as_deref(), &bytes.name) {
        (None, Some(name)) => format.first_reader(name),
        (state, _) => format.reader(state),
    };
    let (mut offset, mut count) = (from.offset, from.lines);
    let mut state = None;
    let mut read = |line: Option<&[u8]>, length: u64, whole: bool| {
        let again = from.unfinished && offset == from.offset;
        let place = Place { line: count + 1, offset, length, again };
        if !whole {
            state = Some((reader.state(), length > 0));
        }
        match line {
            Some(line) => reader.line(line, &mut |item| listener.item(item, place)),
            None => {
                listener
                    .item(Item::Problem("the line is over 64 MB, and is skipped".into()), place);
            }
        }
        listener.line(&*reader, line, place);
        if !whole {
            return Ok(());
        }
        (offset, count) = (offset + length + 1, count + 1);
        let cursor =
            || Cursor { offset, lines: count, reader: Some(reader.state()), unfinished: false };
        listener.between_lines(&cursor)
    };
    let mut lines = Lines::up_to(MAX_ENTRY_BYTES);
    bytes.read(archive, from.offset..bytes.length(), &mut |piece| {
        lines.feed(piece, |line, length| read(line, length, true))
    })?;
    let (rest, length) = lines.rest();
    read(rest, length, false)?;
    let (reader, unfinished) = state.unzip();
    Ok(Cursor { offset, lines: count, reader, unfinished: unfinished == Some(true) })
}
