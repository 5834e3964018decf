//! Rebuilds catalogs and objects from the bucket alone, checking everything that it downloads.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use hoarder_domain::{
    Digest,
    archive::{Catalog, CatalogKey, Revision, Segment, SessionId},
    format::FormatError,
    replica::{Ledger, Record},
};

use super::{MemoryTransfer, Remote, Replica, notes};
use crate::{
    Error, Result,
    archive::{self, ports::Beginning},
    notes::Learning,
};

/// What a pull did.
#[derive(Debug, Default)]
pub struct Pull {
    /// How many sessions the bucket has.
    pub found: usize,
    /// How many of those sessions gained revisions here.
    pub sessions: usize,
    /// How many revisions they gained.
    pub revisions: usize,
    /// How many objects were downloaded.
    pub objects: usize,
    /// The compressed size of those objects.
    pub bytes: u64,
    /// How many sessions were left in the bucket because they have been purged here.
    pub purged: usize,
    /// What could not be downloaded, by session. None of it stopped the rest.
    pub failures: Vec<(CatalogKey, Error)>,
    /// Read errors for objects that no readable record refers to.
    pub unreadable: Vec<Error>,
    /// The notes and tombstones.
    pub memory: MemoryTransfer,
    /// What was then learned from the sessions. Its failures do not fail the pull.
    pub learning: Learning,
    /// Why learning failed altogether, if it did.
    pub learning_failure: Option<Error>,
}

impl Pull {
    pub(crate) fn of_purged() -> Self {
        Self { found: 1, purged: 1, ..Self::default() }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.found += other.found;
        self.sessions += other.sessions;
        self.revisions += other.revisions;
        self.objects += other.objects;
        self.bytes += other.bytes;
        self.purged += other.purged;
        self.failures.extend(other.failures);
        self.unreadable.extend(other.unreadable);
    }
}

/// Adds every revision that the bucket has, and fetches every object that is not here.
///
/// A version of a session is pulled only up to the first revision whose objects the bucket has
/// lost. With `partial`, later revisions are added too, so that a partial restore can save them.
pub async fn pull(remote: &Remote, partial: bool) -> Result<Pull> {
    let mut sessions = BTreeMap::<_, BTreeSet<_>>::new();
    for listed in remote.list(&remote.target.records_prefix()).await? {
        if let Some((key, id)) = remote.target.record_at(&listed.key) {
            sessions.entry(key).or_default().insert(id);
        }
    }
    // Pull tombstones first, so that forgotten memories are not learned from the pulled sessions.
    let mut all = Pull { memory: notes::pull(remote).await?, ..Pull::default() };
    let work = |(key, records)| pull_session(remote, key, records, partial);
    for one in remote.each(sessions.into_iter().collect(), work).await? {
        all.add(one);
    }
    Ok(all)
}

/// One session's pull.
struct Puller<'a> {
    remote: &'a Remote,
    key: CatalogKey,
    ledger: Ledger,
    /// For each object tried so far, whether there is now a good local copy.
    obtained: HashMap<Segment, bool>,
    /// The verified length of each object. A record that states another length is rejected.
    lengths: HashMap<Digest, u64>,
    report: Pull,
}

async fn pull_session(
    remote: &Remote,
    key: CatalogKey,
    records: BTreeSet<Digest>,
    partial: bool,
) -> Result<Pull> {
    let own = key.clone();
    let held = remote.job.run(move |replica| {
        Ok((replica.archive.purges.lock_shared()?, replica.archive.purges.is_purged(&own)?))
    });
    let (_no_purge, false) = held.await? else { return Ok(Pull::of_purged()) };
    let own = key.clone();
    let local = remote.run(move |Replica { archive, .. }, target| {
        Ok((archive.catalogs.inspect(&own)?.catalog, archive.objects.ledger(target, &own)?))
    });
    let report = Pull { found: 1, ..Pull::default() };
    let (local, ledger) = match local.await {
        Err(error @ Error::NewerFormat { .. }) => {
            return Ok(Pull { failures: vec![(key, error)], ..report });
        }
        local => local?,
    };
    let lengths = local.iter().flat_map(Catalog::objects).map(|it| (it.digest, it.bytes)).collect();
    let mut puller = Puller { remote, key, ledger, obtained: HashMap::new(), lengths, report };

    let held: HashSet<_> = local.iter().flat_map(records_of).map(|(_, record)| record.id).collect();
    let mut incoming = Vec::new();
    for id in records.iter().filter(|id| !held.contains(id)) {
        incoming.extend(puller.read(*id).await?);
    }
    // This puts parents first, since a parent's number is below its child's on every machine.
    incoming.sort_by_key(|(_, revision)| (revision.number, revision.captured_at));
    if local.is_none() {
        let headed =
            incoming.iter().map(|(_, revision)| revision).filter(|revision| !revision.headerless);
        let began = headed.filter_map(|it| it.source.as_ref()).map(Beginning::of_file_info).next();
        let own = puller.key.clone();
        if remote.job.run(move |replica| replica.archive.is_blocked(&own, began)).await? {
            return Ok(Pull::of_purged());
        }
    }

    let in_bucket =
        local.iter().flat_map(records_of).filter(|(_, record)| records.contains(&record.id));
    let new = incoming.iter().map(|(_, revision)| revision);
    let revisions = in_bucket.map(|(revision, _)| revision).chain(new);
    for segment in revisions.flat_map(Revision::objects).copied().collect::<Vec<_>>() {
        puller.obtain(segment).await?;
    }
    let whole = |revision: &Revision| revision.objects().all(|segment| puller.obtained[segment]);
    incoming.retain(|(_, revision)| !revision.objects().any(|it| puller.has_wrong_length(*it)));
    incoming.retain(|(_, revision)| partial || whole(revision));

    let catalog = match incoming.is_empty() {
        true => local,
        false => puller.merge(local, incoming).await?,
    };
    if let Some(catalog) = catalog {
        puller.write_receipts(&catalog, &records).await?;
    }
    Ok(puller.report)
}

fn records_of(catalog: &Catalog) -> Vec<(&Revision, Record)> {
    catalog.revisions().iter().map(|revision| (revision, Record::of(catalog, revision))).collect()
}

impl Puller<'_> {
    fn fail(&mut self, error: Error) {
        self.report.failures.push((self.key.clone(), error));
    }

    async fn read(&mut self, id: Digest) -> Result<Option<(SessionId, Revision)>> {
        let key = self.remote.target.record_key(&self.key, id);
        let read = self.remote.fetch_record(&self.key, id).await.and_then(|record| {
            record.read(&self.key).map_err(|error| match error {
                FormatError::Newer(version) => Error::NewerFormat { what: key, version },
                FormatError::Invalid(reason) => Error::RemoteCorrupt { key, reason },
            })
        });
        match read {
            Err(error) if error.is_damage() || matches!(error, Error::NewerFormat { .. }) => {
                self.fail(error);
                Ok(None)
            }
            read => read.map(Some),
        }
    }

    async fn obtain(&mut self, segment: Segment) -> Result<()> {
        let digest = segment.digest;
        if self.obtained.contains_key(&segment) {
            return Ok(());
        }
        if self.has_wrong_length(segment) {
            let reason = format!("a record gives the wrong length for object {digest}");
            self.fail(corrupt_history(&self.key, reason));
            self.obtained.insert(segment, false);
            return Ok(());
        }
        let here = self.remote.job.run(move |replica| replica.archive.objects.has(digest)).await?;
        let mut obtained = true;
        if !here || self.ledger.verified(digest).is_none() {
            match self.remote.record_damage(digest, self.remote.download(segment).await).await? {
                Ok(object) => {
                    self.report.objects += 1;
                    self.report.bytes += object.stored_bytes;
                    self.ledger.add(object);
                }
                Err(damage) => {
                    let is_intact =
                        move |replica: &Replica| Ok(replica.archive.objects.check(segment).is_ok());
                    obtained = self.remote.job.run(is_intact).await?;
                    self.fail(damage);
                }
            }
        }
        self.obtained.insert(segment, obtained);
        self.lengths.extend(obtained.then_some((digest, segment.bytes)));
        Ok(())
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
            if let Some(trial) = absorb(&key, local, &incoming, &mut Vec::new()) {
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
        Ok(catalog)
    }

    /// Writes receipts for what came from the bucket, so that it is not uploaded and can be pruned.
    async fn write_receipts(&self, catalog: &Catalog, in_bucket: &BTreeSet<Digest>) -> Result<()> {
        for (revision, record) in records_of(catalog) {
            let objects = revision.objects().map(|it| self.ledger.verified(it.digest).cloned());
            if let Some(objects) = objects.collect::<Option<Vec<_>>>()
                && in_bucket.contains(&record.id)
                && !self.ledger.has_record(record.id)
            {
                self.remote.write_receipt(&self.key, revision, record.id, objects).await?;
            }
        }
        Ok(())
    }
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
    if added > 0 {
        // Tell the next search, in case the pull ends before it has indexed them.
        replica.archive.new_revisions.set(key, catalog.head().number, true);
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
