//! Reads a session and the earlier files that it continues as one conversation.

use hoarder_domain::archive::{Catalog, Revision};

use super::{Bytes, Cursor, Listener, Place, bytes::ANCESTOR_OFFSET, read_from};
use crate::{
    Result,
    archive::{Ancestry, Archive, working_folder},
    sources::{Item, LineReader},
};

/// Reads everything after `from`: the inherited part of each ancestor, oldest first, then the file
/// itself. Returns the new cursor, and whether the archive lacks an ancestor.
pub fn read_revision(
    archive: &Archive,
    catalog: &Catalog,
    end: &Revision,
    from: &Cursor,
    listener: &mut dyn Listener,
) -> Result<(Cursor, bool)> {
    let listener = &mut WithFolder(listener, &|| working_folder(archive, catalog, end));
    if !from.is_start() && from.offset < ANCESTOR_OFFSET {
        let own = Bytes::of(archive, catalog, end, from.offset)?;
        return Ok((read_from(archive, &own, from, listener)?, false));
    }
    let (own, ancestry) =
        (Bytes::of(archive, catalog, end, 0)?, Ancestry::of(archive, catalog, end)?);
    ancestry.unreadable.map_or(Ok(()), Err)?;
    let mut cursor = from.clone();
    for (index, ancestor) in ancestry.ancestors.iter().enumerate().rev() {
        let bytes = Bytes::of_ancestor(archive, ancestor, index as u64)?;
        if cursor.is_start() || cursor.offset >= bytes.range.start + ANCESTOR_OFFSET {
            cursor = cursor.at_start_of(&bytes);
        }
        if cursor.offset >= bytes.range.start {
            cursor = read_from(archive, &bytes, &cursor, &mut WithoutProblems(listener))?;
        }
    }
    if let Some(base) = &ancestry.missing {
        let text = format!("its earlier turns are in {}, which the archive lacks", base.file_id);
        listener.item(Item::Problem(text), Place { line: 1, ..Place::default() });
    }
    let cursor = read_from(archive, &own, &cursor.at_start_of(&own), listener)?;
    Ok((cursor, ancestry.missing.is_some()))
}

/// Drops an ancestor's problems, which are reported for the ancestor's own session.
struct WithoutProblems<'a>(&'a mut dyn Listener);

impl Listener for WithoutProblems<'_> {
    fn item(&mut self, item: Item<'_>, place: Place) {
        if !matches!(item, Item::Problem(_)) {
            self.0.item(item, place);
        }
    }

    fn between_lines(&mut self, cursor: &dyn Fn() -> Cursor) -> Result<()> {
        self.0.between_lines(cursor)
    }
}

/// Fills in the working folder of a session whose file does not give one.
struct WithFolder<'a>(&'a mut dyn Listener, &'a dyn Fn() -> Option<String>);

impl Listener for WithFolder<'_> {
    fn item(&mut self, mut item: Item<'_>, place: Place) {
        if let Item::Opening(opening) = &mut item {
            opening.cwd = opening.cwd.take().or_else(self.1);
        }
        self.0.item(item, place);
    }

    fn line(&mut self, reader: &dyn LineReader, bytes: Option<&[u8]>, place: Place) {
        self.0.line(reader, bytes, place);
    }

    fn between_lines(&mut self, cursor: &dyn Fn() -> Cursor) -> Result<()> {
        self.0.between_lines(cursor)
    }
}
