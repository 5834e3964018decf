//! Publishes revisions: their objects, then their record, and only then a local receipt.

use std::{
    collections::{BTreeSet, HashSet},
    io::Read,
    path::Path,
    time::Duration,
};

use hoarder_domain::{
    Backoff,
    archive::{Catalog, CatalogKey, Revision, Segment},
    replica::{Ledger, MAX_RECORD_BYTES, Record, RemoteObject, Target},
};

use super::{
    Consent, LocalSource, MemoryTransfer, Remote, Replica,
    backlog::{Plan, Waiting, plan_all},
    changes::{self, Owed},
    notes,
    remote::all,
};
use crate::{Error, Job, Result, archive::ports::Failure, git_catalog};

/// Above this size, a HEAD request is cheaper than an upload that may prove needless.
const WORTH_ASKING_BYTES: u64 = 1_000_000;

/// The pause after a failure in the background. New checkpoints do not bring the retry forward.
pub const BACKOFF: Backoff = Backoff::new(Duration::from_secs(2), Duration::from_secs(300));

/// What a sync did.
#[derive(Debug, Default)]
pub struct Upload {
    /// How many sessions had revisions published.
    pub sessions: usize,
    /// How many revisions were published.
    pub revisions: usize,
    /// The bytes uploaded.
    pub bytes: u64,
    /// How many sessions stay here because their project has opted out.
    pub withheld: usize,
    /// What stays here because the user has not agreed to upload its source.
    pub local: Vec<LocalSource>,
    /// The sessions that could not be fully published. None of them stopped the others.
    pub failures: Vec<(CatalogKey, Error)>,
    /// Why a catalog could not be written in a project's worktree.
    pub warnings: Vec<Error>,
    /// The notes and tombstones.
    pub memory: MemoryTransfer,
}

/// Uploads every revision of every permitted source. With nothing new, it makes no request.
pub async fn sync(job: &Job<Replica>) -> Result<Upload> {
    let remote = Remote::selected(job).await?;
    let upload = upload(&remote, remote.run(plan_all).await?, || async {}).await?;
    if upload.failure().is_none() {
        record_failure(job, None).await?;
    }
    Ok(upload)
}

/// Carries out `plan`, awaiting `before_each` before each revision, and records any failure. A
/// failed request ends the upload, since the next would fail too.
pub async fn upload<F: Future<Output = ()>>(
    remote: &Remote,
    plan: Plan,
    before_each: impl Fn() -> F,
) -> Result<Upload> {
    let result = carry_out(remote, plan, before_each).await;
    let (error, published) = match &result {
        Ok(upload) => (upload.failure(), upload.revisions + upload.memory.records > 0),
        Err(Error::NotSelected | Error::Cancelled) => (None, false),
        Err(error) => (Some(error), false),
    };
    error.inspect(|error| error.log("upload"));
    if let Ok(Upload { sessions, revisions, bytes, .. }) = &result
        && published
    {
        tracing::info!(sessions, revisions, bytes, "uploaded");
    }
    if !remote.is_test && (error.is_some() || published) {
        let earlier = remote.job.run(|replica| Ok(replica.findings.upload_failure())).await?;
        let failure = error
            .map(|error| Failure::after(earlier, Path::new(&remote.target.to_string()), error));
        record_failure(&remote.job, failure).await?;
    }
    result
}

async fn carry_out<F: Future<Output = ()>>(
    remote: &Remote,
    plan: Plan,
    before_each: impl Fn() -> F,
) -> Result<Upload> {
    let Plan { waiting, withheld, local, unreadable, memory, .. } = plan;
    let mut total = Upload { withheld, local, failures: unreadable, ..Upload::default() };
    if waiting.is_empty() && memory.is_empty() && !remote.run(Owed::exists).await? {
        return Ok(total);
    }
    // Another machine may have purged or forgotten some of this.
    changes::read_if_allowed(remote).await?;
    changes::announce_forgetting(remote, false).await?;
    let prepare = move |replica: &Replica, target: &Target| {
        let (mut kept, memory) = (Vec::new(), notes::without_withdrawn(replica, memory)?);
        let mut planned = Owed { memory: !memory.is_empty(), ..Owed::default() };
        for waiting in waiting {
            let key = waiting.catalog.key();
            if !replica.archive.purges.is_announced(key)? {
                planned.sessions.insert(key.to_string(), !waiting.ledger.has_receipts());
                kept.push(waiting);
            }
        }
        Ok((kept, memory, changes::expect(replica, target, &planned)?, planned))
    };
    let (waiting, memory, mut owed, planned) = remote.run(prepare).await?;

    let keys: Vec<_> = waiting.iter().map(|waiting| waiting.catalog.key().to_string()).collect();
    let uploads = remote.each(waiting, |waiting| session(remote, waiting, &before_each)).await?;
    for (key, one) in keys.into_iter().zip(uploads) {
        if one.revisions > 0 {
            *owed.sessions.entry(key.clone()).or_default() |= planned.sessions[&key];
            total.sessions += 1;
        }
        total.revisions += one.revisions;
        total.bytes += one.bytes;
        total.failures.extend(one.failures);
        total.warnings.extend(one.warnings);
    }
    total.memory = notes::send(remote, memory).await?;
    owed.memory |= total.memory.records > 0;
    changes::announce(remote, owed, planned).await.map(|()| total)
}

async fn record_failure(job: &Job<Replica>, failure: Option<Failure>) -> Result<()> {
    job.run(move |replica| {
        replica.findings.set_upload_failure(failure.as_ref());
        Ok(())
    })
    .await
}

async fn session<F: Future<Output = ()>>(
    remote: &Remote,
    waiting: Waiting,
    before_each: &impl Fn() -> F,
) -> Result<Upload> {
    let Waiting { catalog, cwd, mut ledger, revisions } = waiting;
    let mut upload = Upload::default();
    let mut held_back = HashSet::new();
    for (revision, record) in revisions {
        before_each().await;
        let (key, source) = (catalog.key().clone(), catalog.session().provider.clone());
        let is_test = remote.is_test;
        let purge_guard = remote.run(move |replica, target| {
            let withdrawn = !is_test && !Consent::of(replica, target)?.permits(&source);
            if withdrawn { Ok(None) } else { replica.archive.purges.unless_purged(&key) }
        });
        // Make a purge wait for this revision's receipt, so that it can list the keys to delete.
        let Some(_no_purge) = purge_guard.await? else { return Ok(upload) };
        // After damage, still upload later objects, but no record that depends on a missing object.
        let orphaned =
            catalog.parent(&revision).is_some_and(|parent| held_back.contains(&parent.number));
        let mut objects = Vec::new();
        let segments: BTreeSet<_> = revision.objects().copied().collect();
        let ensure = |segment: Segment| {
            let ensured = ensure_object(remote, segment, &ledger);
            async move {
                match remote.record_damage(segment.digest, ensured.await).await.flatten() {
                    Err(error) if !error.is_unavailable() => Err(error),
                    result => Ok(result),
                }
            }
        };
        for result in all(segments.iter().copied().collect(), ensure).await? {
            let Some((object, sent)) = upload.unless_damaged(&catalog, result)? else { continue };
            upload.bytes += sent;
            ledger.add(object.clone());
            objects.push(object);
        }
        let mut published = None;
        if !orphaned && objects.len() == segments.len() {
            let id = record.id;
            let result = publish(remote, &catalog, &revision, record, objects, &mut upload).await;
            let result = remote.record_damage(id, result).await.flatten();
            published = upload.unless_damaged(&catalog, result)?;
        }
        match published {
            Some(()) => upload.revisions += 1,
            None => drop(held_back.insert(revision.number)),
        }
    }
    if let Some(cwd) = cwd.filter(|_| upload.revisions > 0) {
        let record =
            remote.job.run(move |replica| git_catalog::record_upload(&replica.git, &catalog, &cwd));
        upload.warnings.extend(record.await.err());
    }
    Ok(upload)
}

impl Upload {
    /// The first error of the upload, if there was one.
    pub fn failure(&self) -> Option<&Error> {
        self.failures.first().map(|(_, error)| error).or(self.memory.failures.first())
    }

    /// Records damage to this session's data as a failure, and returns any other error.
    fn unless_damaged<T>(&mut self, catalog: &Catalog, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if error.is_unavailable() || matches!(error, Error::RecordTooLarge(_)) => {
                self.failures.push((catalog.key().clone(), error));
                Ok(None)
            }
            result => result.map(Some),
        }
    }
}

/// Makes sure that the bucket has an object. Also returns how many bytes that uploaded.
async fn ensure_object(
    remote: &Remote,
    segment: Segment,
    ledger: &Ledger,
) -> Result<(RemoteObject, u64)> {
    if let Some(object) = ledger.verified(segment.digest) {
        return Ok((object.clone(), 0));
    }
    let key = remote.layout().object_key(segment.digest);
    let claimed = ledger.claimed(segment.digest);
    let ask = claimed.is_some() || segment.bytes > WORTH_ASKING_BYTES;
    let there = if ask { remote.head(&key).await? } else { None };

    match (there, claimed) {
        (Some(there), Some(claimed))
            if claimed.is_unchanged(there.bytes, there.etag.as_deref()) =>
        {
            Ok((claimed.clone(), 0))
        }
        (Some(_), _) => Ok((remote.fetch_object(segment).await?, 0)),
        (None, claimed) => {
            if claimed.is_some() {
                remote.requeue(segment.digest).await?;
            }
            send(remote, segment, &key).await
        }
    }
}

async fn send(remote: &Remote, segment: Segment, key: &str) -> Result<(RemoteObject, u64)> {
    let room = remote.room_for(segment).await;
    let created = match checked_gzip(remote, segment).await {
        Ok(gzip) => Ok(remote.create(key, gzip).await?),
        Err(local) if local.is_unavailable() => Err(local),
        Err(error) => return Err(error),
    };
    drop(room);
    match created {
        Ok(Some(stored)) => Ok((remote.object(segment.digest, stored.clone()), stored.bytes)),
        // Another machine uploaded it, or we did and the reply was lost.
        Ok(None) => Ok((remote.fetch_object(segment).await?, 0)),
        // It may have been pruned because of the receipt of another session that shares it.
        Err(local) => match remote.fetch_object(segment).await {
            Err(Error::RemoteMissing { .. }) => Err(local),
            fetched => Ok((fetched?, 0)),
        },
    }
}

/// A local object's stored bytes, which have just been decoded and re-hashed.
pub(super) async fn checked_gzip(remote: &Remote, segment: Segment) -> Result<Vec<u8>> {
    let read = remote.job.run(move |replica| {
        let (objects, mut gzip) = (&replica.archive.objects, Vec::new());
        let locate = |error| objects.locate(error);
        objects.store.open(segment.digest).map_err(locate)?.read_to_end(&mut gzip)?;
        objects.check_gzip(&*gzip, segment.digest, Some(segment.bytes)).map_err(locate)?;
        Ok(gzip)
    });
    read.await
}

async fn publish(
    remote: &Remote,
    catalog: &Catalog,
    revision: &Revision,
    record: Record,
    objects: Vec<RemoteObject>,
    upload: &mut Upload,
) -> Result<()> {
    // Pulls reject such a record, so a receipt would let `prune` delete unrecoverable data.
    if record.json.len() as u64 > MAX_RECORD_BYTES {
        return Err(Error::RecordTooLarge(revision.number));
    }
    match remote.create(&remote.layout().record_key(catalog.key(), record.id), record.json).await? {
        Some(stored) => upload.bytes += stored.bytes,
        None => remote.check_record(catalog.key(), record.id).await?,
    }
    remote.write_receipt(catalog.key(), revision, record.id, objects).await
}

/// Whether the error only means that the settings do not allow uploads.
pub fn is_off(error: &Error) -> bool {
    matches!(error, Error::NotSelected | Error::Disabled(_) | Error::Settings(_))
}
