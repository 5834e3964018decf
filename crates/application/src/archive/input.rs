//! Reads a file that another process may be writing, and stores it as objects.

use std::{
    io::{BufReader, Cursor, Seek, SeekFrom},
    ops::Range,
    path::Path,
};

use hoarder_domain::{
    Digest, Hasher, Time,
    archive::{Catalog, Content, MAX_SEGMENT_BYTES, Segment},
};

use super::{
    Archive,
    objects::{self, Sink, Verified},
    restore::write::stream,
};
use crate::{
    Error, Result,
    sources::{
        Extracted, Header, Recognition, Refusal, SidecarRef, SmallSidecar, Source, SourceFile,
        Stamp,
    },
};

/// An open session file or sidecar.
pub(crate) struct Input<'a> {
    archive: &'a Archive,
    pub path: &'a Path,
    file: Box<dyn SourceFile>,
    /// The file's metadata when it was last checked.
    pub stamp: Stamp,
    /// The file's length at that time. Nothing past this length is read.
    pub length: u64,
}

impl<'a> Input<'a> {
    pub fn session(archive: &'a Archive, path: &'a Path) -> Result<Self> {
        Self::for_checkpoint(archive, path, None)
    }

    /// Opens a session for a checkpoint. In a container, it is read as an update to `catalog`.
    pub fn for_checkpoint(
        archive: &'a Archive,
        path: &'a Path,
        catalog: Option<&Catalog>,
    ) -> Result<Self> {
        let archived = || catalog.map_or(Ok(Vec::new()), |catalog| latest_bytes(archive, catalog));
        let mut input = Self::of(archive, path, archive.sources.open(path, archived)?)?;
        input.length = input.file.length(input.stamp).map_err(Error::source(path))?;
        Ok(input)
    }

    /// The header of the file at `path`, if it is a session of `source` and can be read.
    pub fn header(archive: &'a Archive, source: &dyn Source, path: &'a Path) -> Option<Header> {
        Self::start_of(archive, path).ok()?.recognise(source).ok()?.header()
    }

    /// Opens a session only for its header, without unpacking a compressed file to get its length.
    pub fn start_of(archive: &'a Archive, path: &'a Path) -> Result<Self> {
        Self::of(archive, path, archive.sources.open(path, || Ok(Vec::new()))?)
    }

    fn of(archive: &'a Archive, path: &'a Path, file: Box<dyn SourceFile>) -> Result<Self> {
        let stamp = file.stamp().map_err(Error::source(path))?;
        Ok(Self { archive, path, file, stamp, length: 0 })
    }

    pub fn sidecar(archive: &'a Archive, reference: &'a SidecarRef) -> Result<Self, Refusal> {
        archive.sources.sidecar_bytes(reference)?;
        let path = Path::new(&reference.path);
        let file = archive.sources.files.open_sidecar(reference)?;
        let stamp = file.stamp().map_err(|error| Refusal::Unreadable(error.to_string()))?;
        Ok(Self { archive, path, file, stamp, length: stamp.bytes })
    }

    pub fn small_sidecar(archive: &'a Archive, small: &SmallSidecar) -> Self {
        let (bytes, stamp) = (small.text.as_bytes(), Stamp::of_version(Time::from_millis(0), 0));
        let file = Box::new(Extracted(Cursor::new(bytes.to_vec()), stamp));
        Self { archive, path: Path::new(small.name), file, stamp, length: bytes.len() as u64 }
    }

    pub fn refresh_stamp(&mut self) -> Result<()> {
        self.stamp = self.file.stamp().map_err(Error::source(self.path))?;
        self.length = self.file.length(self.stamp).map_err(Error::source(self.path))?;
        Ok(())
    }

    pub fn recognise(&mut self, source: &dyn Source) -> Result<Recognition> {
        self.file.rewind().map_err(Error::source(self.path))?;
        let mut start = BufReader::new(&mut self.file);
        source.format().recognise(&mut start).map_err(Error::source(self.path))
    }

    /// Streams exactly `range`.
    pub fn read(&mut self, range: Range<u64>, sink: Sink<'_>) -> Result<()> {
        self.file.seek(SeekFrom::Start(range.start)).map_err(Error::source(self.path))?;
        let wanted = range.end - range.start;
        let failed = Error::source(self.path);
        if objects::pump(&mut self.file, wanted, &self.archive.task.cancel, failed, sink)? < wanted
        {
            return Err(Error::SourceChanged(self.path.to_owned()));
        }
        Ok(())
    }

    /// Feeds `hasher` the bytes from its current length up to `end`.
    pub fn hash_to(&mut self, end: u64, hasher: &mut Hasher) -> Result<()> {
        self.read(hasher.bytes()..end, &mut |bytes| {
            hasher.update(bytes);
            Ok(())
        })
    }

    /// Whether the file's first `bytes` have this digest.
    pub fn starts_with(&mut self, digest: Digest, bytes: u64) -> Result<bool> {
        let mut hasher = Hasher::default();
        Ok(bytes <= self.length
            && self.hash_to(bytes, &mut hasher).map(|()| hasher.digest())? == digest)
    }

    /// Stores the rest of the file, after what `hasher` has already seen, as objects.
    ///
    /// The hasher gets exactly the bytes that are stored, so its digest matches the objects even if
    /// the file is rewritten meanwhile.
    pub fn store_rest(&mut self, hasher: &mut Hasher) -> Result<Vec<Verified>> {
        let archive = self.archive;
        let mut stored = Vec::new();
        while hasher.bytes() < self.length {
            let range = hasher.bytes()..self.length.min(hasher.bytes() + MAX_SEGMENT_BYTES);
            // For the first object, the object's hasher is also the file's, so hash only once.
            let is_first = range.start == 0;
            let (object, own) = archive.objects.encode(|sink| {
                self.read(range, &mut |bytes| {
                    if !is_first {
                        hasher.update(bytes);
                    }
                    sink(bytes)
                })
            })?;
            if is_first {
                *hasher = own;
            }
            stored.push(object);
        }
        Ok(stored)
    }

    /// Stores the `lost` objects of `content` again, if this file still has their bytes.
    pub fn store_again(
        &mut self,
        content: &Content,
        mut lost: impl FnMut(Segment) -> Result<bool>,
    ) -> Result<Vec<Verified>> {
        let archive = self.archive;
        let mut stored = Vec::new();
        for (segment, range) in content.ranges() {
            if range.end <= self.length && lost(segment)? {
                let (object, _) = archive.objects.encode(|sink| self.read(range, sink))?;
                stored.extend((object.segment() == segment).then_some(object));
            }
        }
        Ok(stored)
    }
}

/// The bytes of the current revision. Empty if they are damaged or only in the bucket, in which
/// case the next revision is stored whole.
fn latest_bytes(archive: &Archive, catalog: &Catalog) -> Result<Vec<u8>> {
    match objects::read_all(|sink| stream(archive, &catalog.content(catalog.current()), sink)) {
        Err(error) if error.is_unavailable() => Ok(Vec::new()),
        read => read,
    }
}
