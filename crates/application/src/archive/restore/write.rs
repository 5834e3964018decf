//! Writes one verified file, by appending to an existing prefix or under the first free name.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use hoarder_domain::{Digest, Hasher, Time, archive::Content};

use super::{Gap, Placement, place::Destination};
use crate::{
    Error, Result,
    archive::{Archive, input::Input, objects::Sink},
    sources::Stamp,
};

pub struct FileRestore<'a> {
    pub to: Destination,
    pub content: &'a Content,
    /// The revision's number, which goes in the file name if it is restored as a copy.
    pub number: u32,
    pub modified_at: Time,
    pub partial: bool,
    /// Accept an existing file that begins with the content, treating it as a later state.
    pub may_be_ahead: bool,
    /// Allow appending to an existing file that is a prefix of the content.
    pub may_append: bool,
}

pub struct Written {
    pub path: PathBuf,
    pub placement: Placement,
    pub gaps: Vec<Gap>,
}

impl FileRestore<'_> {
    pub fn write(&self, archive: &Archive) -> Result<Written> {
        let expected = (self.content.digest, self.content.bytes());
        let whole = |path, placement| Ok(Written { path, placement, gaps: Vec::new() });
        // Other files are considered only if the usual name is taken.
        let taken = self.names(None).take_while(|path| archive.sources.exists(path));
        let others =
            self.to.others.iter().filter(|_| archive.sources.exists(&self.to.path)).cloned();
        for path in taken.chain(others) {
            if let Some(placement) = self.accepts(archive, &path, expected) {
                return whole(path, placement);
            }
            match self.append_rest(archive, &path) {
                Ok(Some(completed)) => return whole(completed, Placement::Appended),
                Err(error) if !error.is_unavailable() => return Err(error),
                // A later name may still have the content. If not, the damage is reported below.
                Ok(None) | Err(_) => {}
            }
        }
        // Check for gaps first, so that not even a folder is created if nothing can be saved.
        self.create(archive, self.gaps(archive)?)
    }

    fn create(&self, archive: &Archive, gaps: Vec<Gap>) -> Result<Written> {
        let mark = (!gaps.is_empty()).then_some("partial");
        let own = self.names(mark).next().unwrap_or_default();
        let first_free =
            self.names(mark).find(|path| !archive.sources.exists(path)).unwrap_or_default();
        let folder = first_free.parent().unwrap_or(&first_free);
        let (mut file, mut whole) = (archive.sources.files.create(folder)?, Hasher::default());
        let mut sink = |bytes: &[u8]| {
            whole.update(bytes);
            file.write_all(bytes).map_err(Error::io("write in", folder))
        };
        match mark {
            None => stream(archive, self.content, &mut sink)?,
            Some(_) => stream_around(archive, self.content, &gaps, &mut sink)?,
        }

        for path in self.names(mark) {
            if !archive.sources.exists(&path) && file.publish(&path, self.modified_at)? {
                let placement =
                    if path == own { Placement::Written } else { Placement::Beside(own) };
                return Ok(Written { path, placement, gaps });
            }
            if let Some(placement) = self.accepts(archive, &path, (whole.digest(), whole.bytes())) {
                return Ok(Written { path, placement, gaps });
            }
            archive.task.cancel.check()?;
        }
        unreachable!("the names never run out")
    }

    /// If the file at `path` is a prefix of the content, appends the rest and returns its path. A
    /// compressed file is left alone: a plain one is written beside it, which the agent prefers.
    fn append_rest(&self, archive: &Archive, path: &Path) -> Result<Option<PathBuf>> {
        let Some((start, stamp)) = self.hash_if_shorter(archive, path) else { return Ok(None) };
        let (plain, folder) = (unpacked(path), path.parent().unwrap_or(path));
        let skipped = if plain == path { start.bytes() } else { 0 };
        let (mut rest, mut stored) = (archive.sources.files.create(folder)?, Hasher::default());
        let mut offset = 0u64;
        stream(archive, self.content, &mut |bytes| {
            let before = |end: u64| end.saturating_sub(offset).min(bytes.len() as u64) as usize;
            stored.update(&bytes[..before(start.bytes())]);
            rest.write_all(&bytes[before(skipped)..]).map_err(Error::io("write in", folder))?;
            offset += bytes.len() as u64;
            Ok(())
        })?;
        let done = stored.digest() == start.digest()
            && match plain == path {
                true => rest.append_to(path, stamp, self.modified_at)?,
                false => rest.publish(&plain, self.modified_at)?,
            };
        Ok(done.then_some(plain))
    }

    /// The hash and the state of the file at `path`, if it is shorter than the content.
    fn hash_if_shorter(&self, archive: &Archive, path: &Path) -> Option<(Hasher, Stamp)> {
        let mut input = Input::session(archive, path).ok()?;
        let mut hasher = Hasher::default();
        (self.may_append && input.length < self.content.bytes()).then_some(())?;
        input.hash_to(input.length, &mut hasher).ok()?;
        Some((hasher, input.stamp))
    }

    /// The names to try, starting with the file's own or, with `mark`, a copy's.
    fn names(&self, mark: Option<&str>) -> impl Iterator<Item = PathBuf> + use<> {
        let for_copy = &self.to.for_copy;
        match mark {
            Some(mark) => names(marked(for_copy, mark), marked(for_copy, mark), self.number),
            None => names(self.to.path.clone(), for_copy.clone(), self.number),
        }
    }

    fn accepts(&self, archive: &Archive, path: &Path, content: (Digest, u64)) -> Option<Placement> {
        match_file(archive, path, content)
            .filter(|it| self.may_be_ahead || *it == Placement::Present)
    }

    /// The parts that a partial restore leaves out. In a full restore, any gap is an error.
    fn gaps(&self, archive: &Archive) -> Result<Vec<Gap>> {
        let mut gaps = Vec::new();
        for (segment, bytes) in self.content.ranges() {
            let checked = match self.partial {
                true => archive.objects.check(segment),
                false => archive.objects.store.open(segment.digest).map(drop),
            };
            let explained = checked.map_err(|error| match error {
                Error::ObjectMissing(digest) => archive.objects.absence_error(digest),
                error => archive.objects.locate_object(segment.digest, error),
            });
            match explained {
                Ok(()) => {}
                Err(error) if self.partial && error.is_unavailable() => {
                    gaps.push(Gap { sidecar: None, bytes, error });
                }
                Err(error) => return Err(error),
            }
        }
        match gaps.len() {
            lost if lost > 0 && lost == self.content.segments.len() => Err(gaps.remove(0).error),
            _ => Ok(gaps),
        }
    }
}

/// `own`, and then `for_copy` as `x.revision-3.jsonl`, `x.revision-3-2.jsonl` and so on.
pub fn names(own: PathBuf, for_copy: PathBuf, revision: u32) -> impl Iterator<Item = PathBuf> {
    (0u64..).map(move |attempt| match attempt {
        0 => own.clone(),
        1 => marked(&for_copy, &format!("revision-{revision}")),
        _ => marked(&for_copy, &format!("revision-{revision}-{attempt}")),
    })
}

/// Whether the file at `path` equals, or begins with, the bytes with this digest and length.
pub fn match_file(
    archive: &Archive,
    path: &Path,
    (digest, bytes): (Digest, u64),
) -> Option<Placement> {
    let mut input = Input::session(archive, path).ok()?;
    let placement = if input.length == bytes { Placement::Present } else { Placement::Ahead };
    input.starts_with(digest, bytes).ok()?.then_some(placement)
}

/// Turns `x.jsonl.zst` into `x.jsonl`.
pub fn unpacked(path: &Path) -> PathBuf {
    let is_packed = path.as_os_str().as_encoded_bytes().ends_with(b".jsonl.zst");
    if is_packed { path.with_extension("") } else { path.to_owned() }
}

/// Streams a whole file, and then checks its digest.
pub fn stream(archive: &Archive, content: &Content, sink: Sink<'_>) -> Result<()> {
    let mut hasher = Hasher::default();
    for segment in &content.segments {
        let read = archive.objects.read(*segment, &mut |bytes| {
            hasher.update(bytes);
            sink(bytes)
        });
        read.map_err(|error| archive.objects.locate_object(segment.digest, error))?;
    }
    let right = hasher.digest() == content.digest;
    if right { Ok(()) } else { Err(archive.objects.locate(Error::ContentMismatch(content.digest))) }
}

/// Streams the intact segments. A line cut by a gap gets a line feed, so no two entries are joined.
fn stream_around(archive: &Archive, content: &Content, gaps: &[Gap], sink: Sink<'_>) -> Result<()> {
    let mut mid_line = false;
    for (segment, range) in content.ranges() {
        if !gaps.iter().any(|gap| gap.bytes == range) {
            archive.objects.read(segment, &mut |bytes| {
                mid_line = !bytes.ends_with(b"\n");
                sink(bytes)
            })?;
        } else if std::mem::take(&mut mid_line) {
            sink(b"\n")?;
        }
    }
    Ok(())
}

/// Turns `x.jsonl` into `x.<mark>.jsonl`.
fn marked(path: &Path, mark: &str) -> PathBuf {
    path.with_extension(mark).with_added_extension(path.extension().unwrap_or_default())
}
