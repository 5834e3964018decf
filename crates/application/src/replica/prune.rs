//! Deletes local objects after checking that the bucket has them and their records right now.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fmt,
};

use hoarder_domain::{
    Digest,
    archive::Catalog,
    replica::{Ledger, Record, Target},
};

use super::{Remote, Replica, changes, encryption::check_key_saved};
use crate::{Error, Job, Result, archive::Risk, words::count};

/// What a prune would remove, according to the receipts. Checking the bucket may rule some out.
#[derive(Debug)]
pub struct PrunePreview {
    /// The bucket.
    pub target: Target,
    /// How many objects.
    pub objects: usize,
    /// The space that they take.
    pub bytes: u64,
    sessions: Vec<Candidates>,
}

/// What a prune did.
#[derive(Debug, Default)]
pub struct Pruned {
    /// How many objects were removed.
    pub objects: usize,
    /// The space that they took.
    pub bytes: u64,
    /// What the bucket turned out to lack. It is kept locally, and the next sync uploads it.
    pub requeued: Vec<Error>,
    /// The objects that were kept because the bucket's copy is at risk, grouped by risk.
    pub kept: Vec<KeptObjects>,
}

/// Objects that a prune kept for the same reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeptObjects {
    /// How many objects.
    pub objects: usize,
    /// Why they were kept.
    pub risk: Risk,
}

impl fmt::Display for KeptObjects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kept {}: {}", count(self.objects as u64, "object"), self.risk)
    }
}

/// One session's local objects that have a receipt, with the space that each takes.
#[derive(Debug)]
struct Candidates {
    catalog: Catalog,
    ledger: Ledger,
    objects: HashMap<Digest, u64>,
}

/// Works out what a prune would remove. It does not contact the bucket or change anything.
pub fn preview_prune(replica: &Replica) -> Result<PrunePreview> {
    let target = replica.task.settings.selected_target().ok_or(Error::NotSelected)?.clone();
    check_key_saved(replica, &target)?;
    let (mut sessions, mut seen, mut needed) = (Vec::new(), HashSet::new(), HashSet::new());
    for catalog in replica.archive.readable_catalogs()? {
        replica.task.cancel.check()?;
        let is_purged = replica.archive.purges.is_announced(catalog.key())?;
        let ledger = replica.archive.objects.ledger(&target, catalog.key())?;
        let mut objects = HashMap::new();
        for revision in catalog.revisions() {
            let digests = revision.objects().map(|segment| segment.digest);
            if is_purged || !ledger.has(&Record::of(&catalog, revision), revision) {
                needed.extend(digests);
                continue;
            }
            for digest in digests.filter(|digest| seen.insert(*digest)) {
                let stored = replica.archive.objects.store.stored_bytes(digest)?;
                objects.extend(stored.map(|stored| (digest, stored)));
            }
        }
        sessions.extend((!objects.is_empty()).then_some(Candidates { catalog, ledger, objects }));
    }
    // Another machine's purge keeps only the objects that records in the bucket name.
    sessions.iter_mut().for_each(|session| session.objects.retain(|it, _| !needed.contains(it)));
    let objects = sessions.iter().map(|session| session.objects.len()).sum();
    let bytes = sessions.iter().flat_map(|session| session.objects.values()).sum();
    Ok(PrunePreview { target, objects, bytes, sessions })
}

/// Removes the previewed objects that will stay readable in the bucket, and no others.
///
/// No lock is needed. If a checkpoint reuses an object just as it is removed, the receipt shows
/// that the object is in the bucket.
pub async fn prune(job: &Job<Replica>, preview: PrunePreview) -> Result<Pruned> {
    let remote = Remote::selected(job).await?;
    if remote.target != preview.target {
        return Err(Error::NotSelected);
    }
    changes::read_if_allowed(&remote).await?;
    let (mut all, mut kept) = (Pruned::default(), BTreeMap::<_, usize>::new());
    let keys: Vec<_> = preview.sessions.iter().map(|it| it.catalog.key().clone()).collect();
    let results = remote.each(preview.sessions, |candidates| session(&remote, candidates)).await?;
    let results: Vec<_> = keys.into_iter().zip(results).collect();
    let lacking = results.iter().filter(|(_, one)| !one.requeued.is_empty());
    let purged =
        changes::now_purged(&remote, lacking.map(|(key, _)| key.clone()).collect()).await?;
    for (key, one) in results {
        all.objects += one.objects;
        all.bytes += one.bytes;
        all.requeued.extend(one.requeued.into_iter().filter(|_| !purged.contains(&key)));
        one.kept.into_iter().for_each(|it| *kept.entry(it.risk).or_default() += it.objects);
    }
    all.kept = kept.into_iter().map(|(risk, objects)| KeptObjects { objects, risk }).collect();
    Ok(all)
}

async fn session(remote: &Remote, candidates: Candidates) -> Result<Pruned> {
    let Candidates { catalog, ledger, mut objects } = candidates;
    let (mut pruned, key) = (Pruned::default(), catalog.key().clone());
    // The bucket is about to lose a purged session, and the user may want to keep this copy.
    if remote.job.run(move |replica| replica.archive.purges.is_announced(&key)).await? {
        return Ok(pruned);
    }
    // A record is useless without its ancestors' records, so those must be safe too.
    let mut records = HashMap::new();
    for revision in catalog.revisions() {
        let record = Record::of(&catalog, revision);
        if !ledger.has(&record, revision) {
            continue;
        }
        let fetched = remote.check_record(catalog.key(), record.id).await.map(|()| None);
        let own = verdict(remote, record.id, fetched, &mut pruned).await?;
        let of_parent = catalog.parent(revision).map_or(Verdict::Safe, |parent| {
            records.get(&parent.number).cloned().unwrap_or(Verdict::Lacking)
        });
        let of_records = own.and(of_parent);

        for segment in revision.objects() {
            let digest = segment.digest;
            let Some((receipt, stored)) = ledger.verified(digest).zip(objects.remove(&digest))
            else {
                continue;
            };
            let key = receipt.key.clone();
            let probed = remote.probe(&key).await.and_then(|found| match found {
                Some((now, risk)) if receipt.is_unchanged(now.bytes, now.etag.as_deref()) => {
                    Ok(risk)
                }
                Some(_) => Err(Error::RemoteChanged { key }),
                None => Err(Error::RemoteMissing { key }),
            });
            match verdict(remote, digest, probed, &mut pruned).await?.and(of_records.clone()) {
                Verdict::Safe => {
                    let remove =
                        move |replica: &Replica| replica.archive.objects.store.remove(digest);
                    remote.job.run(remove).await?;
                    pruned.objects += 1;
                    pruned.bytes += stored;
                }
                Verdict::AtRisk(risk) => pruned.kept.push(KeptObjects { objects: 1, risk }),
                Verdict::Lacking => {}
            }
        }
        records.insert(revision.number, of_records);
    }
    Ok(pruned)
}

/// The state of the bucket's copy of an object or a record.
#[derive(Clone)]
enum Verdict {
    Safe,
    AtRisk(Risk),
    Lacking,
}

impl Verdict {
    fn and(self, other: Self) -> Self {
        if matches!(self, Self::Safe) { other } else { self }
    }
}

async fn verdict(
    remote: &Remote,
    digest: Digest,
    found: Result<Option<Risk>>,
    pruned: &mut Pruned,
) -> Result<Verdict> {
    Ok(match remote.record_damage(digest, found).await? {
        Ok(risk) => risk.map_or(Verdict::Safe, Verdict::AtRisk),
        Err(damage) => match Risk::of(&damage) {
            Some((_, risk)) => Verdict::AtRisk(risk),
            None => {
                pruned.requeued.push(damage);
                Verdict::Lacking
            }
        },
    })
}
