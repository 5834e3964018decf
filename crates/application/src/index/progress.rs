//! How far a session has been indexed, and whether the indexer can go on from there.

use std::collections::BTreeMap;

use hoarder_domain::{
    Digest, Time,
    archive::{Catalog, Segment},
    conversation::{Node, Opening, Setting, Title, Tracker, Walk},
};
use serde::{Deserialize, Serialize};

use super::{
    PARSER,
    ports::{Mark, Stored},
};
use crate::{
    Error, Result,
    archive::{Ancestry, Archive},
    conversation::{self, Bytes, Cursor},
};

/// What the indexer leaves for itself.
#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    pub files: Vec<File>,
    /// The file that the agent resumes.
    pub current: usize,
    pub settings: Vec<Setting>,
    /// By name: the position and id of the entry that names it, and the capture that is indexed.
    pub sidecars: BTreeMap<String, (usize, String, Option<Digest>)>,
    pub updated_at: Option<Time>,
    /// The parser that read it, if the archive lacked a file that it goes on from.
    #[serde(default)]
    pub lacks_ancestor: Option<u32>,
    pub texts: u64,
    pub words: u64,
}

impl Progress {
    /// Up to parser 4, the first prompt was kept for the whole session and not for each file. Rows
    /// that cannot be made again go on with it, unless a rewrite may have removed it.
    fn parse(stored: &str, nodes: &[Node]) -> Option<Self> {
        let mut progress: Self = serde_json::from_str(stored).ok()?;
        let of_session: Title = serde_json::from_str(stored).ok()?;
        if of_session.text().is_some() && !nodes.iter().any(|node| node.standing.is_removed()) {
            progress.files.iter_mut().for_each(|file| file.title.continue_from(&of_session));
        }
        Some(progress)
    }

    /// Whether going on gives what reading from the start would. An entry belongs to the last file
    /// that has it, so that needs the files in their old order, with only the last one grown.
    fn leads_to(&self, catalog: &Catalog) -> bool {
        let Some((last, earlier)) = self.files.split_last() else { return true };
        let ends = conversation::files(catalog);
        let begins = |end| catalog.prefixes(end).any(|it| last.digest == Some(it.digest));
        ends.get(earlier.len()).is_some_and(|(end, _)| begins(end))
            && earlier
                .iter()
                .zip(&ends)
                .all(|(it, (end, _))| it.read && it.digest == Some(end.digest))
    }
}

/// One of the files that a session has been.
#[derive(Default, Serialize, Deserialize)]
pub struct File {
    /// The revision that it has been read in.
    pub digest: Option<Digest>,
    pub cursor: Cursor,
    /// The cursor is at the end of that revision.
    pub read: bool,
    pub walk: Walk,
    pub tracker: Tracker,
    pub opening: Opening,
    #[serde(flatten)]
    pub title: Title,
    pub problems: usize,
}

/// The digest of a revision that holds the file with this number, by a session's stored progress.
pub fn revision_of(progress: &str, file: u32) -> Option<Digest> {
    serde_json::from_str::<Progress>(progress).ok()?.files.get(file as usize)?.digest
}

/// Where the indexer begins.
pub struct Start {
    pub progress: Progress,
    pub nodes: Vec<Node>,
    /// Any rows that the session has are to be replaced.
    pub afresh: bool,
    /// The parser that its rows will count as being from.
    pub parser: u32,
}

impl Start {
    /// Gives `None` if the rows are up to date. With `afresh`, or for rows from an older parser, they
    /// are made again if they can be.
    pub fn of(
        archive: &Archive,
        catalog: &Catalog,
        stored: Option<Stored>,
        afresh: bool,
    ) -> Option<Self> {
        let anew =
            || Self { progress: Progress::default(), nodes: vec![], afresh: true, parser: PARSER };
        let readable = || check_readable(archive, catalog).is_ok();
        let Some(Stored { mark: old, progress, nodes, .. }) = stored else { return Some(anew()) };
        let still_lacks_ancestor = || {
            let lacks =
                |end| Ancestry::of(archive, catalog, end).is_ok_and(|it| it.missing.is_some());
            serde_json::from_str::<Progress>(&progress)
                .is_ok_and(|it| it.lacks_ancestor == Some(PARSER))
                && catalog.ends().into_iter().any(lacks)
        };
        if (afresh || (old.parser < PARSER && !still_lacks_ancestor())) && readable() {
            return Some(anew());
        } else if old.head == mark(catalog).head {
            return None;
        }
        Some(match Progress::parse(&progress, &nodes) {
            Some(progress) if progress.leads_to(catalog) => {
                Self { progress, nodes, afresh: false, parser: old.parser }
            }
            // Rows that go on only for want of pruned bytes count as outdated, and so are made again.
            Some(progress) if !readable() => Self { progress, nodes, afresh: false, parser: 0 },
            _ => anew(),
        })
    }
}

pub fn mark(catalog: &Catalog) -> Mark {
    Mark { parser: PARSER, head: Some((catalog.head().number, catalog.head().digest)) }
}

/// Fails unless all of a session is intact and needs no download, so that its rows can be made again.
pub fn check_readable(archive: &Archive, catalog: &Catalog) -> Result<()> {
    // What is absent shows at once, so that comes before any reading.
    let sidecars: Vec<_> =
        catalog.captures().filter_map(|it| it.content.segments.first()).collect();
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
    let read = |it: &Segment| archive.objects.check(*it);
    sidecars.into_iter().try_for_each(read).map_err(|error| archive.objects.locate(error))
}
