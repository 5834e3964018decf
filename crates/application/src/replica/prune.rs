//! Frees the local objects that the bucket is shown to hold, right now, with their records.

use std::collections::{HashMap, HashSet};

use hoarder_domain::{
    Digest,
    archive::Catalog,
    replica::{Ledger, Record, Target},
};

use super::Remote;
use crate::{
    Error, Result,
    archive::{Job, Run},
};

/// What a prune would remove, going by the receipts. The bucket may yet show that it must not.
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
    /// What the bucket turned out to lack. The objects stay, and the next sync uploads it again.
    pub requeued: Vec<Error>,
}

/// One session's local objects that have a receipt, with the space that each takes.
#[derive(Debug)]
struct Candidates {
    catalog: Catalog,
    ledger: Ledger,
    objects: HashMap<Digest, u64>,
}

/// Makes no request and changes nothing.
pub fn preview_prune(run: &Run) -> Result<PrunePreview> {
    let target = run.settings.selected_target().ok_or(Error::NotSelected)?.clone();
    let mut sessions = Vec::new();
    let mut seen = HashSet::new();
    for catalog in run.readable_catalogs()? {
        run.cancel.check()?;
        let ledger = run.ledger(&target, catalog.key())?;
        let published =
            catalog.revisions().iter().filter(|it| ledger.has(&Record::of(&catalog, it), it));
        let mut objects = HashMap::new();
        for digest in published.flat_map(|revision| revision.objects()).map(|it| it.digest) {
            if let Some(stored) = run.objects.stored_bytes(digest)?.filter(|_| seen.insert(digest))
            {
                objects.insert(digest, stored);
            }
        }
        sessions.extend((!objects.is_empty()).then_some(Candidates { catalog, ledger, objects }));
    }
    let bytes = sessions.iter().flat_map(|it| it.objects.values()).sum();
    Ok(PrunePreview { target, objects: seen.len(), bytes, sessions })
}

/// Removes those of the previewed objects that the bucket still has, and no others.
///
/// It needs no lock. A checkpoint that counts on an object as it goes finds it by its receipt.
pub async fn prune(job: &Job, preview: PrunePreview) -> Result<Pruned> {
    let remote = Remote::selected(job).await?;
    if remote.target != preview.target {
        return Err(Error::NotSelected);
    }
    let mut all = Pruned::default();
    for one in remote.each(preview.sessions, |candidates| session(&remote, candidates)).await? {
        all.objects += one.objects;
        all.bytes += one.bytes;
        all.requeued.extend(one.requeued);
    }
    Ok(all)
}

async fn session(remote: &Remote, candidates: Candidates) -> Result<Pruned> {
    let Candidates { catalog, ledger, mut objects } = candidates;
    let mut pruned = Pruned::default();
    // A record is of use only with those of its ancestors, so those are checked too.
    let mut recoverable = HashSet::new();
    for revision in catalog.revisions() {
        let record = Record::of(&catalog, revision);
        if !ledger.has(&record, revision) {
            continue;
        }
        let fetched = remote.fetch_record(catalog.key(), record.id).await;
        let there =
            remote.judged(record.id, fetched).await?.map_err(|it| pruned.requeued.push(it)).is_ok();
        let safe =
            there && catalog.parent(revision).is_none_or(|it| recoverable.contains(&it.number));
        recoverable.extend(safe.then_some(revision.number));

        for segment in revision.objects() {
            let digest = segment.digest;
            let Some((receipt, stored)) = ledger.verified(digest).zip(objects.remove(&digest))
            else {
                continue;
            };
            let key = receipt.key.clone();
            let head = match remote.head(&key).await? {
                Some(now) if receipt.is_unchanged(now.bytes, now.etag.as_deref()) => Ok(()),
                Some(_) => Err(Error::RemoteChanged { key }),
                None => Err(Error::RemoteMissing { key }),
            };
            match remote.judged(digest, head).await? {
                Ok(()) if safe => {
                    remote.job.run(move |run| run.objects.remove(digest)).await?;
                    pruned.objects += 1;
                    pruned.bytes += stored;
                }
                Ok(()) => {}
                Err(damage) => pruned.requeued.push(damage),
            }
        }
    }
    Ok(pruned)
}
