//! Reads indexed entries from their own lines: in the session's file if that still has them, and
//! else in the archive.

use std::{ops::Range, path::Path};

use hoarder_domain::conversation::{Body, Entry};

use crate::{
    archive::{Archive, Input, objects::read_all},
    conversation::Bytes,
    index::{
        ports::{IndexedEntry, IndexedSession},
        revision_of,
    },
    sources::{Item, Source},
};

/// The entry of each row, if it can be read. The reader is first given `lookbehind` bytes before it.
pub fn read_entries(
    archive: &Archive,
    session: &IndexedSession,
    progress: &str,
    rows: &[IndexedEntry],
    lookbehind: u64,
) -> Vec<Option<Entry>> {
    let Ok(source) = archive.sources.named(&session.session.provider) else {
        return vec![None; rows.len()];
    };
    let range = |at: usize| rows[at].place.range_with(lookbehind);
    let file =
        session.file.as_deref().map(Path::new).filter(|it| !archive.sources.is_contained(it));
    let mut file = file.and_then(|path| Input::session(archive, path).ok());
    let mut in_file = |at: usize| {
        let file = file.as_mut()?;
        entry_on(source, &read_all(|sink| file.read(range(at), sink)).ok()?, &rows[at], false)
    };
    let mut entries: Vec<_> = (0..rows.len()).map(&mut in_file).collect();

    let mut missing: Vec<_> = (0..rows.len()).filter(|at| entries[*at].is_none()).collect();
    missing.sort_by_key(|at| (rows[*at].file, range(*at).start));
    let catalog = missing.first().and_then(|_| archive.catalog(&session.key).ok());
    let mut missing = &missing[..];
    while let Some((&first, catalog)) = missing.first().zip(catalog.as_ref()) {
        let revision =
            revision_of(progress, rows[first].file).and_then(|it| catalog.with_digest(it));
        let bytes =
            revision.and_then(|it| Bytes::of(archive, catalog, it, range(first).start).ok());
        let is_with_first = |at: &&usize| {
            rows[**at].file == rows[first].file
                && bytes.as_ref().is_some_and(|bytes| range(**at).end <= bytes.length())
        };
        let (group, rest) =
            missing.split_at(missing.iter().take_while(is_with_first).count().max(1));
        let ranges: Vec<_> = group.iter().map(|at| range(*at)).collect();
        for (at, lines) in
            group.iter().zip(bytes.iter().flat_map(|it| pieces(archive, it, &ranges)))
        {
            entries[*at] = entry_on(source, &lines, &rows[*at], true);
        }
        missing = rest;
    }
    entries
}

/// The bytes of ranges that are in order, in one pass, as an object is only read from its start.
fn pieces(archive: &Archive, bytes: &Bytes, ranges: &[Range<u64>]) -> Vec<Vec<u8>> {
    let (mut at, end) = (ranges[0].start, ranges.iter().map(|it| it.end).max().unwrap_or_default());
    let mut pieces = vec![Vec::new(); ranges.len()];
    let read = bytes.read(archive, at..end, &mut |chunk| {
        let within = |offset: u64| offset.saturating_sub(at).min(chunk.len() as u64) as usize;
        for (range, piece) in ranges.iter().zip(&mut pieces) {
            piece.extend_from_slice(&chunk[within(range.start)..within(range.end)]);
        }
        at += chunk.len() as u64;
        Ok(())
    });
    if read.is_ok() { pieces } else { Vec::new() }
}

/// The entry on the last of `lines`, if it is the one that was indexed.
fn entry_on(
    source: &dyn Source,
    lines: &[u8],
    row: &IndexedEntry,
    is_archived: bool,
) -> Option<Entry> {
    let is_indexed = |entry: &Entry| match &entry.body {
        // Read alone, a line of output can lack its command, and so have another fingerprint.
        Body::Command { command, .. } if command.is_empty() => entry.id == row.id,
        // A message's fingerprint can depend on its turn, and an archived line cannot have changed.
        Body::Prompt { .. } | Body::Note { .. } if is_archived && row.kind == "message" => {
            entry.at == row.at
        }
        _ => entry.fingerprint() == row.fingerprint || (is_archived && entry.id == row.id),
    };
    let mut found = None;
    let (mut reader, mut lines) =
        (source.format().reader(None), lines.split(|byte| *byte == b'\n'));
    let line = lines.next_back()?;
    lines.for_each(|earlier| reader.line(earlier, &mut |_| {}));
    reader.line(line, &mut |item| match item {
        Item::Entry(entry, _) if is_indexed(&entry) => found = Some(entry),
        _ => {}
    });
    found
}
