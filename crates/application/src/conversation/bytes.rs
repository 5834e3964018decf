//! Reads a revision's bytes without a download: from the archive, or else from a session file.

use std::{ops::Range, path::PathBuf};

use hoarder_domain::archive::{Catalog, Content, FileName, Provider, Revision};

use super::Place;
use crate::{
    Error, Result,
    archive::{
        Ancestor, Ancestry, Archive, Input, match_file,
        objects::{Sink, read_all},
    },
};

/// A session's own bytes keep their file offsets. Its n-th ancestor's are shifted by n times this,
/// so that each line keeps its offset whichever ancestors are present.
pub(super) const ANCESTOR_OFFSET: u64 = 1 << 40;

impl Place {
    /// The offsets of its line, and of up to `before` bytes that precede it in the same file.
    pub(crate) fn range_with(&self, before: u64) -> Range<u64> {
        self.offset - before.min(self.offset % ANCESTOR_OFFSET)..self.offset + self.length
    }
}

/// Where one revision, or the start of one of its ancestors, can be read.
pub struct Bytes {
    /// The source whose format they have.
    pub provider: Provider,
    /// The name of their file below its project's folder.
    pub(super) name: Option<FileName>,
    content: Content,
    /// A session file verified to start with this content, used if some objects are not here.
    file: Option<PathBuf>,
    /// The offsets that it covers.
    pub(super) range: Range<u64>,
}

impl Bytes {
    /// Prepares to read `revision` from offset `from`. The error says where a pruned object is.
    pub fn of(
        archive: &Archive,
        catalog: &Catalog,
        revision: &Revision,
        from: u64,
    ) -> Result<Self> {
        let Some(index) = (from / ANCESTOR_OFFSET).checked_sub(1) else {
            return Self::of_file(archive, catalog, revision, from);
        };
        let ancestry = Ancestry::of(archive, catalog, revision)?;
        let gone = || Error::Refused("the file with this entry is not in the archive".into());
        let ancestor = ancestry.ancestors.get(index as usize);
        let ancestor = ancestor.ok_or_else(|| ancestry.unreadable.unwrap_or_else(gone))?;
        Self::of_ancestor(archive, ancestor, index)
    }

    /// The part of the ancestor at `index` that the session inherits.
    pub fn of_ancestor(archive: &Archive, ancestor: &Ancestor, index: u64) -> Result<Self> {
        let (catalog, start) = (&ancestor.catalog, (index + 1) * ANCESTOR_OFFSET);
        let enough = ancestor.shortest_revision().unwrap_or(ancestor.revision());
        let whole = Self::of_file(archive, catalog, enough, 0)?;
        Ok(Self { range: start..start + ancestor.bytes, ..whole })
    }

    fn of_file(
        archive: &Archive,
        catalog: &Catalog,
        revision: &Revision,
        from: u64,
    ) -> Result<Self> {
        let content = catalog.content(revision);
        let range = 0..content.bytes();
        let provider = catalog.session().provider.clone();
        let name = catalog.source(revision).map(|source| source.file.clone());
        let mut absent = None;
        for (segment, _) in content.ranges().filter(|(_, range)| range.end > from) {
            if absent.is_none() && !archive.objects.has(segment.digest)? {
                absent = Some(segment.digest);
            }
        }
        let Some(absent) = absent else {
            return Ok(Self { provider, name, content, file: None, range });
        };
        let mut paths = archive.files_of(catalog.key())?.iter().map(|cached| &cached.path);
        match paths
            .find(|path| match_file(archive, path, (revision.digest, revision.bytes)).is_some())
        {
            Some(path) => Ok(Self { provider, name, content, file: Some(path.clone()), range }),
            None => Err(archive.objects.locate(Error::ObjectMissing(absent))),
        }
    }

    /// The offset of its end.
    pub fn length(&self) -> u64 {
        self.range.end
    }

    pub fn read(&self, archive: &Archive, range: Range<u64>, sink: Sink<'_>) -> Result<()> {
        let range = range.start - self.range.start..range.end - self.range.start;
        match &self.file {
            Some(path) => Input::session(archive, path)?.read(range, sink),
            None => read_range(archive, &self.content, range, sink),
        }
    }
}

/// The start of a sidecar, up to `limit` bytes, as text.
pub fn read_sidecar(archive: &Archive, content: &Content, limit: u64) -> Result<String> {
    let bytes = read_all(|sink| read_range(archive, content, 0..content.bytes().min(limit), sink))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Streams a range of a file. An object that is read to its end is checked too.
pub(super) fn read_range(
    archive: &Archive,
    content: &Content,
    wanted: Range<u64>,
    sink: Sink<'_>,
) -> Result<()> {
    for (segment, held) in
        content.ranges().filter(|(_, range)| range.end > wanted.start && range.start < wanted.end)
    {
        let mut at = held.start;
        let mut pass = |piece: &[u8]| {
            let within = |offset: u64| offset.saturating_sub(at).min(piece.len() as u64) as usize;
            let part = &piece[within(wanted.start)..within(wanted.end)];
            at += piece.len() as u64;
            sink(part)
        };
        let read = match held.end <= wanted.end {
            true => archive.objects.read(segment, &mut pass),
            false => archive.objects.read_start(segment, wanted.end - held.start, &mut pass),
        };
        read.map_err(|error| archive.objects.locate_object(segment.digest, error))?;
    }
    Ok(())
}
