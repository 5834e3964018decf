//! How far a session has been indexed, and whether the indexer can resume from there.

use std::collections::BTreeMap;

use hoarder_domain::{
    Digest, Time,
    archive::{Catalog, Revision, Segment},
    conversation::{Node, Opening, RemoteFinder, Setting, Title, Tracker, Walk},
};
use serde::{Deserialize, Serialize};

use super::{
    PARSER,
    ports::{Stored, Watermark},
};
use crate::{
    Error, Result,
    archive::{Ancestry, Archive},
    conversation::{self, Bytes, Cursor},
};

/// The indexer's saved state for one session.
#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    pub files: Vec<File>,
    /// The file that the agent resumes.
    pub current: usize,
    pub settings: Vec<Setting>,
    /// By name: the position and id of the entry that names it, and the capture that is indexed.
    pub sidecars: BTreeMap<String, (usize, String, Option<Digest>)>,
    pub updated_at: Option<Time>,
    /// The title that a sidecar gives the session.
    #[serde(default)]
    pub sidecar_title: Option<String>,
    /// The parser that read it, if the archive then lacked an earlier file that it continues.
    #[serde(default)]
    pub lacks_ancestor: Option<u32>,
    pub texts: u64,
    pub words: u64,
    /// The person has said something, so no later prompt is the title.
    #[serde(default)]
    pub has_prompt: bool,
}

impl Progress {
    /// Up to parser 4, the title was stored for the session and not for each file. Rows that cannot
    /// be rebuilt keep that title, unless a rewrite may have removed it.
    fn parse(stored: &str, nodes: &[Node]) -> Option<Self> {
        let mut progress: Self = serde_json::from_str(stored).ok()?;
        let of_session: Title = serde_json::from_str(stored).ok()?;
        if of_session.text(&Opening::default()).is_some()
            && !nodes.iter().any(|node| node.standing.is_removed())
        {
            progress.files.iter_mut().for_each(|file| file.title.continue_from(&of_session));
        }
        Some(progress)
    }

    /// Whether resuming matches reading from the start. An entry belongs to the last file that has
    /// it, so the files must be in their old order, and only the last one may have grown.
    fn can_resume(&self, catalog: &Catalog) -> bool {
        let Some((last, earlier)) = self.files.split_last() else { return true };
        let ends = conversation::files(catalog);
        let begins = |end| catalog.prefixes(end).any(|prefix| last.digest == Some(prefix.digest));
        ends.get(earlier.len()).is_some_and(|(end, _)| begins(end))
            && earlier.iter().zip(&ends).all(|(file, (end, _))| file.is_read_to(end))
    }
}

/// One version of the session's file.
#[derive(Default, Serialize, Deserialize)]
pub struct File {
    /// The revision that it has been read in.
    pub digest: Option<Digest>,
    pub cursor: Cursor,
    /// The cursor is at the end of that revision.
    pub read: bool,
    pub walk: Walk,
    #[serde(default, rename = "calls")]
    pub tracker: Tracker,
    #[serde(default)]
    pub remote: RemoteFinder,
    pub opening: Opening,
    #[serde(flatten)]
    pub title: Title,
    pub problems: usize,
}

impl File {
    pub fn is_read_to(&self, end: &Revision) -> bool {
        self.read && self.digest == Some(end.digest)
    }
}

/// The digest of a revision that holds the file with this number, by a session's stored progress.
pub fn revision_of(progress: &str, file: u32) -> Option<Digest> {
    serde_json::from_str::<Progress>(progress).ok()?.files.get(file as usize)?.digest
}

/// Where the indexer begins.
#[derive(Default)]
pub struct Start {
    pub progress: Progress,
    pub nodes: Vec<Node>,
    /// Replace any rows that the session has.
    pub from_scratch: bool,
    /// The parser version to record for its rows.
    pub parser: u32,
}

impl Start {
    /// Returns `None` if the rows are up to date. With `from_scratch`, or for rows from an older
    /// parser, they are rebuilt if possible.
    pub fn of(
        archive: &Archive,
        catalog: &Catalog,
        stored: Option<Stored>,
        from_scratch: bool,
    ) -> Option<Self> {
        let fresh = || Self { from_scratch: true, parser: PARSER, ..Self::default() };
        let readable = || check_readable(archive, catalog).is_ok();
        let Some(Stored { mark: old, progress, nodes, .. }) = stored else { return Some(fresh()) };
        let still_lacks_ancestor = || {
            let lacks =
                |end| Ancestry::of(archive, catalog, end).is_ok_and(|it| it.missing.is_some());
            serde_json::from_str::<Progress>(&progress)
                .is_ok_and(|progress| progress.lacks_ancestor == Some(PARSER))
                && catalog.ends().into_iter().any(lacks)
        };
        if (from_scratch || (old.parser < PARSER && !still_lacks_ancestor())) && readable() {
            return Some(fresh());
        } else if old.head == mark(catalog).head {
            return None;
        }
        Some(match Progress::parse(&progress, &nodes) {
            Some(progress) if progress.can_resume(catalog) => {
                Self { progress, nodes, from_scratch: false, parser: old.parser }
            }
            // Pruned bytes prevent a rebuild, so resume, and mark the rows as outdated.
            Some(progress) if !readable() => {
                Self { progress, nodes, from_scratch: false, parser: 0 }
            }
            _ => fresh(),
        })
    }
}

pub fn mark(catalog: &Catalog) -> Watermark {
    Watermark { parser: PARSER, head: Some((catalog.head().number, catalog.head().digest)) }
}

/// Fails unless the whole session is intact and local, which rebuilding its rows requires.
pub fn check_readable(archive: &Archive, catalog: &Catalog) -> Result<()> {
    // Missing objects are quick to find, so check for them before reading anything.
    let sidecars: Vec<_> =
        catalog.captures().filter_map(|capture| capture.content.segments.first()).collect();
    for segment in &sidecars {
        if !archive.objects.has(segment.digest)? {
            return Err(archive.objects.locate(Error::ObjectMissing(segment.digest)));
        }
    }
    for end in catalog.ends() {
        let ancestry = Ancestry::of(archive, catalog, end)?;
        ancestry.unreadable.map_or(Ok(()), Err)?;
        for (index, ancestor) in (0..).zip(&ancestry.ancestors) {
            Bytes::of_ancestor(archive, ancestor, index)?;
        }
    }
    let ends = catalog.ends().into_iter().map(|end| Bytes::of(archive, catalog, end, 0));
    for bytes in ends.collect::<Result<Vec<_>>>()? {
        bytes.read(archive, 0..bytes.length(), &mut |_| Ok(()))?;
    }
    let read = |segment: &Segment| archive.objects.check(*segment);
    sidecars.into_iter().try_for_each(read).map_err(|error| archive.objects.locate(error))
}
