//! Downloads one session's objects, and adds its revisions to the archive.

use std::collections::{HashMap, HashSet};

use hoarder_domain::{
    Digest,
    archive::{Catalog, CatalogKey, Change, Revision, Segment, SessionId},
    replica::{Ledger, Record, RemoteObject},
};
use itertools::Itertools;

use super::{Found, Pull};
use crate::{
    Error, Result, archive,
    replica::{Remote, Replica, remote::all},
};

/// Which objects to download.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Those of the new revisions, except any that were pruned.
    New,
    /// All that are not here. With `partial`, revisions that have lost objects are added too.
    Everything { partial: bool },
}

struct Puller<'a> {
    remote: &'a Remote,
    key: CatalogKey,
    extent: Extent,
    ledger: Ledger,
    /// The objects of which there is now a good copy.
    obtained: HashSet<Segment>,
    /// The verified length of each object. A record that states another length is rejected.
    lengths: HashMap<Digest, u64>,
    report: Pull,
}

pub async fn pull(remote: &Remote, found: Found, extent: Extent) -> Result<Pull> {
    let begin = remote.run(move |Replica { archive, .. }, target| {
        let no_purge = archive.purges.lock_shared()?;
        if found.stays_out(archive)? {
            return Ok(None);
        }
        let (local, ledger) =
            (archive.catalogs.inspect(&found.key), archive.objects.ledger(target, &found.key)?);
        Ok(Some((no_purge, found, local, ledger)))
    });
    let Some((_no_purge, found, local, ledger)) = begin.await? else {
        return Ok(Pull::of_purged());
    };
    let Found { key, records, incoming, failures } = found;
    let mut incoming = incoming.into_iter().map(|it| (it.session, it.revision)).collect_vec();
    let report = Pull { found: 1, ..Pull::default() };
    let local = match local {
        Err(error @ Error::NewerFormat { .. }) => {
            return Ok(Pull { failures: vec![(key, error)], ..report });
        }
        local => local?.catalog,
    };
    let lengths = local.iter().flat_map(Catalog::objects).map(|it| (it.digest, it.bytes)).collect();
    let obtained = HashSet::new();
    let mut puller = Puller { remote, key, extent, ledger, obtained, lengths, report };
    failures.into_iter().for_each(|error| puller.fail(error));

    let mut segments: Vec<_> = incoming.iter().flat_map(|(_, it)| it.objects()).copied().collect();
    if extent != Extent::New {
        let held = local.iter().flat_map(|catalog| puller.in_bucket(catalog, &records));
        segments.extend(held.flat_map(|(revision, _)| revision.objects()));
    }
    puller.obtain(segments).await?;
    let whole = |revision: &Revision| revision.objects().all(|it| puller.obtained.contains(it));
    incoming.retain(|(_, revision)| !revision.objects().any(|it| puller.has_wrong_length(*it)));
    incoming.retain(|(_, it)| extent == Extent::Everything { partial: true } || whole(it));

    let catalog = match incoming.is_empty() {
        true => local,
        false => puller.merge(local, incoming).await?,
    };
    if let Some(catalog) = catalog {
        puller.write_receipts(&catalog, &records).await?;
    }
    Ok(puller.report)
}

/// What came of one object.
enum Outcome {
    NotNeeded,
    Downloaded(RemoteObject),
    /// The bucket's copy is damaged. The flag says whether there is a good copy here.
    Damaged(Error, bool),
}

impl Puller<'_> {
    fn fail(&mut self, error: Error) {
        self.report.failures.push((self.key.clone(), error));
    }

    /// The revisions whose records are among `keys`.
    fn in_bucket<'c>(
        &self,
        catalog: &'c Catalog,
        keys: &HashSet<String>,
    ) -> Vec<(&'c Revision, Digest)> {
        let records = catalog.revisions().iter().map(|it| (it, Record::of(catalog, it).id));
        let layout = self.remote.layout();
        records.filter(|(_, id)| keys.contains(&layout.record_key(&self.key, *id))).collect()
    }

    async fn obtain(&mut self, segments: Vec<Segment>) -> Result<()> {
        let mut left: Vec<_> = segments.into_iter().unique().collect();
        // If records disagree about an object's length, it is tried with one length at a time.
        while !left.is_empty() {
            for wrong in left.extract_if(.., |it| self.has_wrong_length(*it)).collect_vec() {
                let reason = format!("a record gives the wrong length for object {}", wrong.digest);
                self.fail(corrupt_history(&self.key, reason));
            }
            let mut digests = HashSet::new();
            let now = left.extract_if(.., |it| digests.insert(it.digest)).collect_vec();
            let outcomes = all(now.clone(), |segment| self.fetch(segment)).await?;
            now.into_iter().zip(outcomes).for_each(|(segment, outcome)| self.add(segment, outcome));
        }
        Ok(())
    }

    async fn fetch(&self, segment: Segment) -> Result<Outcome> {
        let (remote, digest) = (self.remote, segment.digest);
        let is_here = move |replica: &Replica| replica.archive.objects.has(digest);
        if self.ledger.verified(digest).is_some()
            && (self.extent == Extent::New || remote.job.run(is_here).await?)
        {
            return Ok(Outcome::NotNeeded);
        }
        let is_intact = move |replica: &Replica| Ok(replica.archive.objects.check(segment).is_ok());
        Ok(match remote.record_damage(digest, remote.download(segment).await).await? {
            Ok(object) => Outcome::Downloaded(object),
            Err(damage) => Outcome::Damaged(damage, remote.job.run(is_intact).await?),
        })
    }

    fn add(&mut self, segment: Segment, outcome: Outcome) {
        if !matches!(outcome, Outcome::Damaged(_, false)) {
            self.obtained.insert(segment);
            self.lengths.insert(segment.digest, segment.bytes);
        }
        match outcome {
            Outcome::NotNeeded => {}
            Outcome::Downloaded(object) => {
                self.report.objects += 1;
                self.report.bytes += object.stored_bytes;
                self.ledger.add(object);
            }
            Outcome::Damaged(damage, _) => self.fail(damage),
        }
    }

    fn has_wrong_length(&self, segment: Segment) -> bool {
        self.lengths.get(&segment.digest).is_some_and(|bytes| *bytes != segment.bytes)
    }

    /// Commits the revisions whose objects match their digests, and returns the new catalog.
    async fn merge(
        &mut self,
        local: Option<Catalog>,
        mut incoming: Vec<(SessionId, Revision)>,
    ) -> Result<Option<Catalog>> {
        let key = self.key.clone();
        let merge = self.remote.job.run(move |replica| {
            let mut failures = Vec::new();
            if !incoming.iter().all(|(_, revision)| is_single_objects(revision))
                && let Some(trial) = absorb(&key, local, &incoming, &mut Vec::new())
            {
                let damage = archive::damage_in(&replica.archive, &trial)?;
                failures.extend(damage.into_iter().map(|damage| damage.error));
                failures.retain(|error| matches!(error, Error::ContentMismatch(_)));
            }
            let wrong = |digest| {
                failures
                    .iter()
                    .any(|it| matches!(it, Error::ContentMismatch(bad) if *bad == digest))
            };
            incoming.retain(|(_, it)| {
                !wrong(it.digest) && !it.sidecars.iter().any(|it| wrong(it.content.digest))
            });
            commit(replica, &key, &incoming, &mut failures).map(|merged| (merged, failures))
        });
        let ((catalog, added), failures) = merge.await?;
        // If a failure has already been reported, these failures only follow from it.
        if self.report.failures.is_empty() {
            failures.into_iter().take(1).for_each(|error| self.fail(error));
        }
        self.report.revisions += added;
        self.report.sessions += usize::from(added > 0);
        self.report.changed.extend((added > 0).then(|| self.key.clone()));
        Ok(catalog)
    }

    /// Writes receipts for what came from the bucket, so that it is not uploaded and can be pruned.
    async fn write_receipts(&self, catalog: &Catalog, keys: &HashSet<String>) -> Result<()> {
        let mut due = self.in_bucket(catalog, keys);
        due.retain(|(_, id)| !self.ledger.has_record(*id));
        let write = |(revision, id): (u32, Digest)| async move {
            let Some(revision) = catalog.revision(revision) else { return Ok(()) };
            let objects = revision.objects().map(|it| self.ledger.verified(it.digest).cloned());
            let Some(objects) = objects.collect() else { return Ok(()) };
            self.remote.write_receipt(&self.key, revision, id, objects).await
        };
        let due = due.into_iter().map(|(revision, id)| (revision.number, id)).collect();
        all(due, write).await.map(drop)
    }
}

/// Whether each of the revision's files is one object, which was checked against that same digest.
fn is_single_objects(revision: &Revision) -> bool {
    let is_single = |segments: &[Segment], digest| matches!(segments, [it] if it.digest == digest);
    !matches!(revision.change, Change::Appended(_))
        && is_single(&revision.segments, revision.digest)
        && revision.sidecars.iter().all(|it| is_single(&it.content.segments, it.content.digest))
}

/// Adds revisions whose objects are already stored. Returns the catalog, and how many were new.
pub fn commit(
    replica: &Replica,
    key: &CatalogKey,
    incoming: &[(SessionId, Revision)],
    failures: &mut Vec<Error>,
) -> Result<(Option<Catalog>, usize)> {
    let mut work = replica.archive.begin(key)?;
    let found = work.found().catalog.clone();
    let before = found.as_ref().map_or(0, |catalog| catalog.revisions().len());
    let Some(catalog) = absorb(key, found, incoming, failures) else { return Ok((None, 0)) };
    // An object that was already here may not be durable yet.
    replica.archive.objects.store.sync()?;
    let added = catalog.revisions().len() - before;
    if let Some(first) = catalog.revisions().get(before) {
        // Tell the next search, in case the pull ends before it has indexed them. It looks for a
        // rewrite from this one on.
        replica.archive.new_revisions.set(key, first.number, true);
    }
    work.commit(&catalog)?;
    Ok((Some(catalog), added))
}

fn absorb(
    key: &CatalogKey,
    mut catalog: Option<Catalog>,
    incoming: &[(SessionId, Revision)],
    failures: &mut Vec<Error>,
) -> Option<Catalog> {
    for (session, revision) in incoming {
        let absorbed = match &mut catalog {
            Some(catalog) => catalog.absorb(revision),
            None => Catalog::new(key.clone(), session.clone(), revision.clone())
                .map(|new| catalog = Some(new)),
        };
        failures.extend(absorbed.err().map(|broken| corrupt_history(key, broken.to_string())));
    }
    catalog
}

fn corrupt_history(key: &CatalogKey, reason: String) -> Error {
    Error::RemoteCorrupt { key: format!("the history of {}", key.label()), reason }
}
