//! Downloads the objects that a restore needs and that only the bucket has.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use hoarder_domain::archive::{Catalog, Revision, Segment};

use super::{Remote, Replica};
use crate::{
    Error, Job, Lock, Result,
    archive::{self, Ancestry},
};

/// What is about to be read.
pub enum Retrieval {
    /// One revision's session file (by default the current one), and the files that it continues.
    Text(Catalog, Option<u32>),
    /// Like `Text`, plus the sidecars.
    Session(Catalog, Option<u32>),
    /// Some of a session's objects.
    Objects(Catalog, Vec<Segment>),
    /// The latest revision of every version of every session, with sidecars.
    All,
}

/// Downloads the needed objects that are not stored locally. Does nothing unless S3 is selected.
///
/// Objects that the bucket lacks too are left for the reader to report. A download above the user's
/// limit fails with [`Error::LargeDownload`], unless it is `confirmed`.
pub async fn retrieve(job: &Job<Replica>, retrieval: Retrieval, confirmed: bool) -> Result<()> {
    let (retrieval, mut tried) = (Arc::new(retrieval), BTreeSet::new());
    // A file's header refers to its ancestor, so each download may show that more is needed.
    loop {
        let wanted = retrieval.clone();
        let mut needed = job.run(move |replica| Needed::of(replica, &wanted)).await?;
        needed.objects.retain(|segment, _| tried.insert(*segment));
        if needed.objects.is_empty() {
            return Ok(());
        }
        needed.fetch(job, confirmed).await?;
    }
}

fn with_sidecars(catalog: &Catalog, revision: &Revision) -> Vec<Segment> {
    let sidecars =
        catalog.sidecars(revision).into_iter().flat_map(|sidecar| sidecar.content.segments.clone());
    catalog.content(revision).segments.into_iter().chain(sidecars).collect()
}

/// Objects to download.
#[derive(Default)]
pub(super) struct Needed {
    /// Each with its stored size, or its full size if no receipt has that.
    objects: BTreeMap<Segment, u64>,
    /// Blocks purges while there are any.
    _no_purge: Option<Lock>,
}

impl Needed {
    fn of(replica: &Replica, retrieval: &Retrieval) -> Result<Self> {
        let mut needed = Self::default();
        match retrieval {
            _ if replica.task.settings.selected_target().is_none() => {}
            Retrieval::Text(catalog, number) | Retrieval::Session(catalog, number) => {
                let revision = archive::choose(catalog, *number)?.0;
                let own = match retrieval {
                    Retrieval::Text(..) => catalog.content(revision).segments,
                    _ => with_sidecars(catalog, revision),
                };
                needed.add(replica, catalog, own)?;
                for ancestor in Ancestry::of(&replica.archive, catalog, revision)?.ancestors {
                    let text = ancestor.catalog.content(ancestor.revision()).segments;
                    needed.add(replica, &ancestor.catalog, text)?;
                }
            }
            Retrieval::Objects(catalog, segments) => {
                needed.add(replica, catalog, segments.clone())?;
            }
            Retrieval::All => {
                for catalog in replica.archive.readable_catalogs()? {
                    for tip in catalog.openable_tips() {
                        needed.add(replica, &catalog, with_sidecars(&catalog, tip))?;
                    }
                }
            }
        }
        Ok(needed)
    }

    /// Adds those of a session's objects that are not here.
    fn add(&mut self, replica: &Replica, catalog: &Catalog, segments: Vec<Segment>) -> Result<()> {
        let mut absent = Vec::new();
        for segment in segments {
            absent.extend((!replica.archive.objects.has(segment.digest)?).then_some(segment));
        }
        self.want(replica, catalog, &absent)
    }

    pub fn want(
        &mut self,
        replica: &Replica,
        catalog: &Catalog,
        segments: &[Segment],
    ) -> Result<()> {
        let target = replica.task.settings.selected_target().filter(|_| !segments.is_empty());
        let Some(target) = target else { return Ok(()) };
        let ledger = replica.archive.objects.ledger(target, catalog.key())?;
        self._no_purge = Some(replica.archive.purges.lock_shared()?);
        // A Git catalog still names the objects of a purged session.
        if replica.archive.is_blocked(catalog.key(), None)? {
            return Err(Error::Refused(format!("session {} was purged", catalog.session().id)));
        }
        let length =
            |it: &Segment| ledger.claimed(it.digest).map_or(it.bytes, |it| it.stored_bytes);
        self.objects.extend(segments.iter().map(|segment| (*segment, length(segment))));
        Ok(())
    }

    pub async fn fetch(self, job: &Job<Replica>, confirmed: bool) -> Result<()> {
        if self.objects.is_empty() {
            return Ok(());
        }
        let bytes = self.objects.values().sum();
        let limit = |replica: &Replica| Ok(replica.task.settings.retrieval_confirmation_bytes);
        if !confirmed && bytes > job.run(limit).await? {
            return Err(Error::LargeDownload { bytes });
        }
        let remote = &Remote::selected(job).await?;
        let fetch = |segment: Segment| async move {
            remote.record_damage(segment.digest, remote.download(segment).await).await
        };
        // The reader reports missing objects itself. Any other error has to come from here.
        let must_report =
            |result: &Result<_>| !matches!(result, Ok(_) | Err(Error::RemoteMissing { .. }));
        let results = remote.each(self.objects.into_keys().collect(), fetch).await?;
        results.into_iter().find(must_report).transpose().map(drop)
    }
}
