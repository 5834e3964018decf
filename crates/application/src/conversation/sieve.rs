//! Rules a session out by its bytes, which is several times faster than parsing it.

use hoarder_domain::{archive::Catalog, search::RequiredWords};

use super::{Bytes, MAX_ENTRY_BYTES, bytes::read_range, files, sidecars::Sidecars};
use crate::{
    Error, Result,
    archive::{Ancestry, Archive, objects::Sink},
    lines::Lines,
    sources::Spelling,
};

/// Whether all of a session can be read, and none of its texts has one of the `words`. In any
/// doubt it is false, and the caller reads the texts and meets any error itself.
pub fn lacks(archive: &Archive, catalog: &Catalog, words: &RequiredWords) -> bool {
    scan(archive, catalog, words).is_ok()
}

/// Goes through the same bytes as [`each_text`](super::texts::each_text), and fails at the first
/// that may give a word.
fn scan(archive: &Archive, catalog: &Catalog, words: &RequiredWords) -> Result<()> {
    let spelling = archive.source_of(catalog)?.format().spelling();
    let Spelling { may_hide_word, .. } =
        spelling.filter(|it| !words.are_in(it.added.as_bytes())).ok_or(Error::Cancelled)?;
    let scan_file = |bytes: Bytes| {
        let may_have = |line: &[u8]| words.are_in(line) || may_hide_word(line);
        scan_lines(may_have, |sink| bytes.read(archive, bytes.range.clone(), sink))
    };
    for (end, _) in files(catalog) {
        scan_file(Bytes::of(archive, catalog, end, 0)?)?;
        let ancestry = Ancestry::of(archive, catalog, end)?;
        ancestry.unreadable.map_or(Ok(()), Err)?;
        for (ancestor, index) in ancestry.ancestors.iter().zip(0..) {
            scan_file(Bytes::of_ancestor(archive, ancestor, index)?)?;
        }
    }
    Sidecars::of(catalog).distinct().map(|sidecar| &sidecar.content).try_for_each(|content| {
        let read = |sink: Sink<'_>| read_range(archive, content, 0..content.bytes(), sink);
        scan_lines(|line| words.are_in(line), read)
    })
}

/// Fails at the first line that `may_have` a word, or is too long to be read.
fn scan_lines(
    may_have: impl Fn(&[u8]) -> bool,
    read: impl FnOnce(Sink<'_>) -> Result<()>,
) -> Result<()> {
    let check = |line: Option<&[u8]>| {
        if line.is_none_or(&may_have) { Err(Error::Cancelled) } else { Ok(()) }
    };
    let mut lines = Lines::up_to(MAX_ENTRY_BYTES);
    read(&mut |piece| lines.feed(piece, |line, _| check(line)))?;
    check(lines.rest().0)
}
