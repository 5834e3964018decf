//! Writes one checked file under the first name that is free.

use std::path::{Path, PathBuf};

use hoarder_domain::{
    Hasher,
    archive::{Content, Revision},
};

use super::{Gap, Placement};
use crate::{
    Error, Result,
    archive::{
        Run,
        input::Input,
        objects::{self, Sink},
    },
};

/// A file to be restored.
pub struct Wanted<'a> {
    pub path: PathBuf,
    pub content: &'a Content,
    pub revision: &'a Revision,
    pub partial: bool,
    /// A file that begins with the content is the same one, still growing, and not in the way.
    pub may_be_ahead: bool,
}

pub struct Written {
    pub path: PathBuf,
    pub placement: Placement,
    pub gaps: Vec<Gap>,
}

impl Wanted<'_> {
    pub fn write(&self, run: &Run) -> Result<Written> {
        let mut whole = Hasher::default();
        let expected = (self.content.digest, self.content.bytes());
        let mut taken = self.names(&self.path).take_while(|path| run.exists(path));
        if let Some((path, placement)) = taken.find_map(|path| self.holding(run, path, expected)) {
            return Ok(Written { path, placement, gaps: Vec::new() });
        }

        // Nothing is created, not even a folder, for a file of which nothing can be saved.
        let gaps = self.gaps(run)?;
        let folder = self.path.parent().unwrap_or(&self.path);
        let mut file = run.files.create(folder)?;
        let mut sink = |bytes: &[u8]| {
            whole.update(bytes);
            file.write_all(bytes).map_err(Error::io("write in", folder))
        };
        let own = if gaps.is_empty() {
            stream(run, self.content, &mut sink)?;
            self.path.clone()
        } else {
            stream_around(run, self.content, &gaps, &mut sink)?;
            marked(&self.path, "partial")
        };

        for path in self.names(&own) {
            if file.publish(&path, self.revision.modified_at)? {
                let placement =
                    if path == own { Placement::Written } else { Placement::Beside(own) };
                return Ok(Written { path, placement, gaps });
            }
            if let Some((path, placement)) =
                self.holding(run, path, (whole.digest(), whole.bytes()))
            {
                return Ok(Written { path, placement, gaps });
            }
            run.cancel.check()?;
        }
        unreachable!("the names never run out")
    }

    /// `own`, then `x.revision-3.jsonl`, `x.revision-3-2.jsonl` and so on.
    fn names(&self, own: &Path) -> impl Iterator<Item = PathBuf> + use<> {
        let (own, number) = (own.to_owned(), self.revision.number);
        (0u64..).map(move |attempt| match attempt {
            0 => own.clone(),
            1 => marked(&own, &format!("revision-{number}")),
            _ => marked(&own, &format!("revision-{number}-{attempt}")),
        })
    }

    /// How the file at `path` already holds the bytes, if it does.
    fn holding(
        &self,
        run: &Run,
        path: PathBuf,
        (digest, bytes): (hoarder_domain::Digest, u64),
    ) -> Option<(PathBuf, Placement)> {
        let mut input = Input::session(run, &path).ok()?;
        let placement = match input.stamp.bytes {
            length if length == bytes => Placement::Present,
            length if length > bytes && self.may_be_ahead => Placement::Ahead,
            _ => return None,
        };
        let mut hasher = Hasher::default();
        input.hash_to(bytes, &mut hasher).ok()?;
        (hasher.digest() == digest).then_some((path, placement))
    }

    /// The parts that a partial restore leaves out. For any other, a missing object is an error.
    fn gaps(&self, run: &Run) -> Result<Vec<Gap>> {
        let mut gaps = Vec::new();
        for (segment, bytes) in self.content.ranges() {
            let checked = match self.partial {
                true => objects::read(&*run.objects, segment, &run.cancel, &mut |_| Ok(())),
                false => run.objects.open(segment.digest).map(drop),
            };
            let explained = checked.map_err(|error| match error {
                Error::ObjectMissing(digest) => run.why_absent(digest),
                error => run.locate_object(segment.digest, error),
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

/// Streams a whole file, and then checks its digest.
pub fn stream(run: &Run, content: &Content, sink: Sink<'_>) -> Result<()> {
    let mut hasher = Hasher::default();
    for segment in &content.segments {
        let read = objects::read(&*run.objects, *segment, &run.cancel, &mut |bytes| {
            hasher.update(bytes);
            sink(bytes)
        });
        read.map_err(|error| run.locate_object(segment.digest, error))?;
    }
    let right = hasher.digest() == content.digest;
    if right { Ok(()) } else { Err(run.locate(Error::ContentMismatch(content.digest))) }
}

/// Streams the intact segments. A gap ends the line before it, so that no two entries are joined.
fn stream_around(run: &Run, content: &Content, gaps: &[Gap], sink: Sink<'_>) -> Result<()> {
    let mut mid_line = false;
    for (segment, range) in content.ranges() {
        if !gaps.iter().any(|gap| gap.bytes == range) {
            objects::read(&*run.objects, segment, &run.cancel, &mut |bytes| {
                mid_line = !bytes.ends_with(b"\n");
                sink(bytes)
            })?;
        } else if std::mem::take(&mut mid_line) {
            sink(b"\n")?;
        }
    }
    Ok(())
}

/// `x.jsonl` as `x.<mark>.jsonl`.
fn marked(path: &Path, mark: &str) -> PathBuf {
    path.with_extension(mark).with_added_extension(path.extension().unwrap_or_default())
}
