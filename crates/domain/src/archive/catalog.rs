use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{CatalogKey, Change, Revision, Segment, SessionId, Sidecar, content::total_bytes};
use crate::Digest;

/// One session's revisions. There is at least one, and every parent comes before its children.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Catalog {
    key: CatalogKey,
    session: SessionId,
    revisions: Vec<Revision>,
    /// For each revision, the index of its parent in `revisions`.
    parents: Vec<Option<usize>>,
    latest_by_digest: HashMap<Digest, usize>,
}

/// A revision that is inconsistent with the earlier revisions of its catalog.
#[derive(Debug, thiserror::Error)]
#[error("revision {number} {reason}")]
pub struct BrokenRevision {
    number: u32,
    reason: &'static str,
}

impl Catalog {
    /// A catalog that starts with `first`.
    pub fn new(
        key: CatalogKey,
        session: SessionId,
        first: Revision,
    ) -> Result<Self, BrokenRevision> {
        let (revisions, parents, latest_by_digest) = Default::default();
        let mut catalog = Self { key, session, revisions, parents, latest_by_digest };
        catalog.push(first)?;
        Ok(catalog)
    }

    /// Adds a revision. Its parent is the latest revision that has the parent digest it records.
    pub fn push(&mut self, revision: Revision) -> Result<(), BrokenRevision> {
        let broken = |reason| BrokenRevision { number: revision.number, reason };
        if revision.number <= self.revisions.last().map_or(0, |last| last.number) {
            return Err(broken("is out of order"));
        }
        let parent = revision.change.parent().map(|digest| {
            self.latest_by_digest.get(&digest).copied().ok_or(broken("names an unknown parent"))
        });
        // If two machines each archived the same first bytes, join their histories into one.
        let twin = self.latest_by_digest.get(&revision.digest).copied();
        let parent = parent.transpose()?.or(twin);
        let inherited = match (revision.change, parent) {
            (Change::Appended(_), Some(parent)) => self.revisions[parent].bytes,
            _ => 0,
        };
        let bytes = inherited.saturating_add(total_bytes(&revision.segments));
        if bytes != revision.bytes || bytes == u64::MAX {
            return Err(broken("has a length that does not match its segments"));
        }
        self.latest_by_digest.insert(revision.digest, self.revisions.len());
        self.parents.push(parent);
        self.revisions.push(revision);
        Ok(())
    }

    /// Adds a revision from another copy of this history, unless it is already here.
    ///
    /// The revision keeps its number if that is above the head's, or else gets the next number.
    pub fn absorb(&mut self, revision: &Revision) -> Result<(), BrokenRevision> {
        if self.holds(revision) {
            return Ok(());
        }
        let (number, made) = (revision.number.max(self.next_number()), revision.as_made());
        let first_number = Some(made.number).filter(|first| *first != number);
        self.push(Revision { number, first_number, ..made })
    }

    /// Whether `revision` is here, under any number.
    pub fn holds(&self, revision: &Revision) -> bool {
        self.latest_by_digest.get(&revision.digest).is_some_and(|&latest| {
            self.revisions[..=latest].iter().rev().any(|own| own.is_same_checkpoint(revision))
        })
    }

    /// Where the catalog is stored.
    pub fn key(&self) -> &CatalogKey {
        &self.key
    }

    /// The session that the catalog describes.
    pub fn session(&self) -> &SessionId {
        &self.session
    }

    /// Every revision, oldest first.
    pub fn revisions(&self) -> &[Revision] {
        &self.revisions
    }

    /// The newest revision.
    pub fn head(&self) -> &Revision {
        self.revisions.last().expect("a catalog has a revision")
    }

    /// The number that the next revision gets.
    pub fn next_number(&self) -> u32 {
        self.head().number.saturating_add(1)
    }

    /// The revision with this number.
    pub fn revision(&self, number: u32) -> Option<&Revision> {
        self.position(number).map(|index| &self.revisions[index])
    }

    /// The latest revision in which the session had this digest.
    pub fn with_digest(&self, digest: Digest) -> Option<&Revision> {
        self.latest_by_digest.get(&digest).map(|&index| &self.revisions[index])
    }

    /// The parent of `revision`.
    pub fn parent(&self, revision: &Revision) -> Option<&Revision> {
        self.parents[self.position(revision.number)?].map(|index| &self.revisions[index])
    }

    /// Whether pi-session-hoarder wrote the catalog and no revision has been added since.
    pub fn is_adopted(&self) -> bool {
        matches!(self.revisions.as_slice(), [only] if only.is_adopted())
    }

    /// The label of the session's extra root. `None` if it was ever in the user's own folders.
    pub fn extra_root(&self) -> Option<&str> {
        let sources = self.revisions.iter().filter_map(|revision| revision.source.as_ref());
        let labels: Option<Vec<_>> = sources.map(|source| source.root.as_deref()).collect();
        labels.filter(|_| !self.revisions[0].is_adopted())?.pop()
    }

    /// Every archived copy of every sidecar, in any version of the session, oldest first.
    pub fn captures(&self) -> impl DoubleEndedIterator<Item = &Sidecar> {
        self.revisions.iter().flat_map(|revision| &revision.sidecars)
    }

    /// Every object that any revision needs.
    pub fn objects(&self) -> BTreeSet<Segment> {
        self.revisions.iter().flat_map(Revision::objects).copied().collect()
    }

    fn position(&self, number: u32) -> Option<usize> {
        // Unless histories were joined, the numbers have no gaps.
        let likely = number.wrapping_sub(self.revisions[0].number) as usize;
        match self.revisions.get(likely) {
            Some(revision) if revision.number == number => Some(likely),
            _ => self.revisions.binary_search_by_key(&number, |revision| revision.number).ok(),
        }
    }
}
