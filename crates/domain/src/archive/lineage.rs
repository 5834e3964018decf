//! Queries over the parent links between a catalog's revisions.

use std::{cmp::Reverse, collections::BTreeMap, iter};

use foldhash::HashSet;

use super::{Catalog, Change, Content, FileInfo, Precedence, Revision, Sidecar};

impl Catalog {
    /// `revision` and its ancestors, newest first.
    pub fn lineage<'a>(&'a self, revision: &'a Revision) -> impl Iterator<Item = &'a Revision> {
        iter::successors(Some(revision), |child| self.parent(child))
    }

    /// `revision` and the ancestors that are prefixes of it, newest first.
    pub fn prefixes<'a>(&'a self, revision: &'a Revision) -> impl Iterator<Item = &'a Revision> {
        iter::successors(Some(revision), |child| self.appended_to(child))
    }

    /// The whole session file at `revision`.
    pub fn content(&self, revision: &Revision) -> Content {
        let newest_first = self.prefixes(revision).flat_map(|each| each.segments.iter().rev());
        let mut segments: Vec<_> = newest_first.copied().collect();
        segments.reverse();
        Content { digest: revision.digest, segments }
    }

    /// The sidecars at `revision`: the latest copy of each in that revision or its ancestors.
    pub fn sidecars<'a>(&'a self, revision: &'a Revision) -> Vec<&'a Sidecar> {
        let mut latest = BTreeMap::new();
        for sidecar in self.lineage(revision).flat_map(|each| &each.sidecars) {
            let entry = sidecar.entry_id.as_ref().filter(|_| sidecar.name.is_none());
            latest.entry((&sidecar.name, entry)).or_insert(sidecar);
        }
        latest.into_values().collect()
    }

    /// Where the file of `revision` came from. Unknown for pi-session-hoarder's revisions.
    pub fn source<'a>(&'a self, revision: &'a Revision) -> Option<&'a FileInfo> {
        self.lineage(revision).find_map(|each| each.source.as_ref())
    }

    /// The [`Precedence`] of the file that `revision` came from.
    pub fn precedence(&self, revision: &Revision) -> Precedence {
        self.source(revision).map_or(Precedence::Own, FileInfo::precedence)
    }

    /// The newest revision of each version of the session, oldest first.
    pub fn tips(&self) -> Vec<&Revision> {
        let mut tips = self.without(|child| self.parent(child));
        if tips.len() == 1 {
            return tips;
        }
        let grown = self.revisions().iter().filter_map(|child| {
            self.appended_to(child).filter(|parent| parent.bytes < child.bytes)
        });
        let grown: Vec<_> = grown.collect();
        let texts: HashSet<_> = grown.iter().map(|parent| self.last_text(parent).number).collect();
        let grown: HashSet<_> = grown.iter().map(|parent| parent.digest).collect();
        // When another machine archives an old copy of the file, or records only a new sidecar or
        // name for it, that is not a separate version.
        let stale = |tip: &&Revision| match tip.change {
            Change::Created => grown.contains(&tip.digest),
            _ => texts.contains(&self.last_text(tip).number),
        };
        if !tips.iter().all(stale) {
            tips.retain(|tip| !stale(tip));
        }
        tips
    }

    /// The revisions that nothing was appended to. Every other revision is a prefix of one of them.
    pub fn ends(&self) -> Vec<&Revision> {
        self.without(|child| self.appended_to(child))
    }

    /// The newest revision that grew out of `revision` by appending, or `revision` itself.
    pub fn furthest<'a>(&'a self, revision: &'a Revision) -> &'a Revision {
        let mut family = HashSet::from_iter([revision.number]);
        let mut furthest = revision;
        for later in self.revisions().iter().skip_while(|each| each.number <= revision.number) {
            if self.appended_to(later).is_some_and(|parent| family.contains(&parent.number)) {
                family.insert(later.number);
                furthest = later;
            }
        }
        furthest
    }

    /// The nearest revision that the agent can open: `revision`, an ancestor, or else the newest
    /// other revision. Returns `revision` if the agent can open none.
    pub fn last_openable<'a>(&'a self, revision: &'a Revision) -> &'a Revision {
        let others = self.revisions().iter().rev();
        self.lineage(revision).chain(others).find(|each| !each.headerless).unwrap_or(revision)
    }

    /// The last openable revision of each version, by highest precedence, then newest mtime.
    ///
    /// The revision number only breaks ties, since an old copy may be archived late.
    pub fn openable_tips(&self) -> Vec<&Revision> {
        let mut tips: Vec<_> = self.tips().into_iter().map(|tip| self.last_openable(tip)).collect();
        tips.sort_by_cached_key(|tip| Reverse((self.precedence(tip), tip.modified_at, tip.number)));
        tips.dedup_by_key(|tip| tip.number);
        tips
    }

    /// The revision that a restore uses by default.
    pub fn current(&self) -> &Revision {
        self.openable_tips()[0]
    }

    /// The ancestors of `revision` that a rewrite replaced with fewer lines or bytes, newest first.
    pub fn fuller<'a>(&'a self, revision: &'a Revision) -> Vec<&'a Revision> {
        let kept: HashSet<_> = self.prefixes(revision).map(|each| each.digest).collect();
        let shrunk = |after: &Revision| {
            let before = self.parent(after)?;
            let fewer_lines = after.lines.zip(before.lines).is_some_and(|(now, was)| now < was);
            let lost =
                (fewer_lines || after.bytes < before.bytes) && !kept.contains(&before.digest);
            lost.then_some(before)
        };
        self.lineage(revision).filter_map(shrunk).collect()
    }

    /// The parent of `child`, if `child` was appended to it.
    pub fn appended_to(&self, child: &Revision) -> Option<&Revision> {
        self.parent(child).filter(|_| matches!(child.change, Change::Appended(_)))
    }

    /// The latest revision up to `revision` that changed the session file, not just its sidecars.
    fn last_text<'a>(&'a self, revision: &'a Revision) -> &'a Revision {
        self.prefixes(revision).find(|each| !each.segments.is_empty()).unwrap_or(revision)
    }

    fn without<'a>(
        &'a self,
        link: impl Fn(&Revision) -> Option<&'a Revision>,
    ) -> Vec<&'a Revision> {
        let linked = self.revisions().iter().filter_map(link);
        let linked: HashSet<_> = linked.map(|parent| parent.number).collect();
        self.revisions().iter().filter(|each| !linked.contains(&each.number)).collect()
    }
}
