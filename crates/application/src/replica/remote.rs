//! A connection to the bucket, which checks all that comes from it.

use std::{
    io::Write,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    time::{Duration, SystemTime},
};

use futures_util::{StreamExt, TryStreamExt, stream};
use hoarder_domain::{
    Digest,
    archive::{CatalogKey, Revision, Segment},
    replica::{MAX_RECORD_BYTES, Publication, Receipt, Record, RemoteObject, Target},
};
use tokio::sync::OnceCell;

use super::{Bucket, BucketFault, Buckets, Fetched, Listed, Replica, Stored, TRANSFERS, findings};
use crate::{
    Error, Job, OnProgress, Progress, Result,
    archive::{Risk, objects, ports::KeyAtRisk},
};

/// How often a running request looks whether its target is still selected.
const SELECTION_POLL: Duration = Duration::from_millis(250);

pub struct Remote {
    pub job: Job<Replica>,
    pub target: Target,
    /// The target need not be in the settings, as during a test upload.
    on_trial: bool,
    buckets: Arc<dyn Buckets>,
    on_progress: Arc<OnProgress>,
    bucket: OnceCell<Arc<dyn Bucket>>,
    was_read: AtomicBool,
}

impl Remote {
    /// The selected target. Once the settings select another or none, in this process or any other,
    /// running requests end and no new one starts.
    pub async fn selected(job: &Job<Replica>) -> Result<Self> {
        let target = job.run(|replica| {
            replica.task.settings.selected_target().cloned().ok_or(Error::NotSelected)
        });
        Ok(Self { on_trial: false, ..Self::on_trial(job, target.await?).await? })
    }

    /// A target that is not selected yet, for a test upload.
    pub async fn on_trial(job: &Job<Replica>, target: Target) -> Result<Self> {
        let (buckets, on_progress) = job
            .run(|replica| Ok((replica.buckets.clone(), replica.task.on_progress.clone())))
            .await?;
        Ok(Self {
            job: job.clone(),
            target,
            on_trial: true,
            buckets,
            on_progress,
            bucket: OnceCell::new(),
            was_read: false.into(),
        })
    }

    pub fn is_on_trial(&self) -> bool {
        self.on_trial
    }

    /// The result of `work` for each item, a few at a time. The first error ends them all.
    pub async fn each<T, R, F>(&self, items: Vec<T>, mut work: impl FnMut(T) -> F) -> Result<Vec<R>>
    where
        F: Future<Output = Result<R>>,
    {
        let (done, total) = (&AtomicUsize::new(0), items.len());
        let mut counted = Vec::new();
        for (index, item) in items.into_iter().enumerate() {
            let work = work(item);
            counted.push(async move {
                let result = work.await?;
                (self.on_progress)(Progress {
                    done: done.fetch_add(1, Ordering::Relaxed) + 1,
                    total,
                });
                Ok::<_, Error>((index, result))
            });
        }
        let mut results: Vec<_> =
            stream::iter(counted).buffer_unordered(TRANSFERS).try_collect().await?;
        results.sort_unstable_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    pub async fn create(&self, key: &str, bytes: Vec<u8>) -> Result<Option<Stored>> {
        tracing::debug!(key, "create");
        self.while_selected(self.bucket().await?.create(key, bytes)).await
    }

    pub async fn overwrite(&self, key: &str, bytes: Vec<u8>) -> Result<Stored> {
        tracing::debug!(key, "overwrite");
        self.while_selected(self.bucket().await?.overwrite(key, bytes)).await
    }

    pub async fn head(&self, key: &str) -> Result<Option<Stored>> {
        tracing::debug!(key, "head");
        self.while_selected(self.bucket().await?.head(key)).await
    }

    pub async fn probe(&self, key: &str) -> Result<Option<(Stored, Option<Risk>)>> {
        tracing::debug!(key, "probe");
        self.reading(self.bucket().await?.probe(key)).await
    }

    pub async fn get(&self, key: &str, limit: u64) -> Result<Option<Fetched>> {
        tracing::debug!(key, "get");
        self.reading(self.bucket().await?.get(key, limit)).await
    }

    pub async fn list(&self, prefix: &str) -> Result<Vec<Listed>> {
        tracing::debug!(prefix, "list");
        self.reading(self.bucket().await?.list(prefix)).await
    }

    /// Downloads an object and checks its decoded bytes, since its gzip form may be anyone's.
    pub async fn fetch_object(&self, segment: Segment) -> Result<(RemoteObject, Vec<u8>)> {
        self.fetch_checked(segment).await.map(|(object, gzip, _)| (object, gzip))
    }

    /// Checks the bucket's copy of an object, which must also be there to stay if it is the only one.
    pub async fn check_object(&self, segment: Segment) -> Result<()> {
        let (RemoteObject { key, .. }, _, expires) = self.fetch_checked(segment).await?;
        match expires
            && !self.job.run(move |replica| replica.archive.objects.has(segment.digest)).await?
        {
            true => Err(Error::RemoteExpires { key }),
            false => Ok(()),
        }
    }

    async fn fetch_checked(&self, segment: Segment) -> Result<(RemoteObject, Vec<u8>, bool)> {
        let key = self.target.object_key(segment.digest);
        // Gzip adds a few bytes to what it cannot compress, and no more.
        let limit = segment.bytes + segment.bytes / 100 + 1024;
        let Some(Fetched { bytes, stored, expires }) = self.get(&key, limit).await? else {
            return Err(Error::RemoteMissing { key });
        };
        let checked = self.job.run(move |replica| {
            if stored.bytes > limit {
                let reason = "it is longer than its content can be".into();
                return Err(Error::ObjectCorrupt { digest: segment.digest, reason });
            }
            objects::decode(
                &*bytes,
                segment.digest,
                Some(segment.bytes),
                &replica.task.cancel,
                &mut |_| Ok(()),
            )?;
            Ok((stored, bytes))
        });
        match checked.await {
            Ok((stored, bytes)) => Ok((self.object(segment.digest, stored), bytes, expires)),
            Err(Error::ObjectCorrupt { reason, .. }) => Err(Error::RemoteCorrupt { key, reason }),
            Err(error) => Err(error),
        }
    }

    /// The same, and puts it in the archive in place of any local copy.
    pub async fn download(&self, segment: Segment) -> Result<RemoteObject> {
        let (object, gzip) = self.fetch_object(segment).await?;
        self.keep(segment.digest, gzip).await?;
        Ok(object)
    }

    /// Puts downloaded gzip bytes in the archive as they are, and gives the object that they are.
    pub async fn keep(&self, digest: Digest, gzip: Vec<u8>) -> Result<Segment> {
        let keep = self.job.run(move |replica| {
            let mut draft = replica.archive.objects.store.draft()?;
            draft.write_all(&gzip)?;
            let object = objects::check(draft, digest, &replica.task.cancel)?;
            let segment = object.segment();
            objects::publish(&*replica.archive.objects.store, vec![object]).map(|()| segment)
        });
        keep.await
    }

    /// Downloads a record and checks it against its name.
    pub async fn fetch_record(&self, session: &CatalogKey, id: Digest) -> Result<Record> {
        let json = self.fetch_named(self.target.record_key(session, id), id).await?;
        Ok(Record { id, json })
    }

    /// The same for a note or a tombstone.
    pub async fn fetch_memory(&self, id: Digest) -> Result<Vec<u8>> {
        self.fetch_named(self.target.memory_key(id), id).await
    }

    async fn fetch_named(&self, key: String, id: Digest) -> Result<Vec<u8>> {
        match self.get(&key, MAX_RECORD_BYTES).await? {
            None => Err(Error::RemoteMissing { key }),
            Some(fetched) if Digest::of(&fetched.bytes) == id => Ok(fetched.bytes),
            Some(fetched) if fetched.stored.bytes > MAX_RECORD_BYTES => {
                Err(Error::RemoteCorrupt { key, reason: "it is over the limit of 32 MB".into() })
            }
            Some(_) => {
                Err(Error::RemoteCorrupt { key, reason: "its bytes have another digest".into() })
            }
        }
    }

    pub fn object(&self, digest: Digest, stored: Stored) -> RemoteObject {
        let key = self.target.object_key(digest);
        RemoteObject { digest, key, stored_bytes: stored.bytes, etag: stored.etag }
    }

    /// Notes that a revision's objects and record are in the bucket, which takes them off the queue.
    pub async fn write_receipt(
        &self,
        session: &CatalogKey,
        revision: &Revision,
        record: Digest,
        objects: Vec<RemoteObject>,
    ) -> Result<()> {
        let (session, target) = (session.clone(), self.target.clone());
        let receipt = Receipt {
            target_id: target.id.clone(),
            revision: revision.number,
            publication: Some(Publication { location: target.location(), record }),
            objects,
            verified_at: SystemTime::now().into(),
        };
        let write = self.job.run(move |replica| {
            replica.archive.objects.receipts.add(&session, &receipt)?;
            let mut settled = receipt.objects.iter().map(|object| object.digest).chain([record]);
            settled.try_for_each(|it| {
                replica.archive.objects.receipts.set_requeued(target.location().id(), it, false)
            })
        });
        write.await
    }

    /// Stops trusting the receipts for an object or a record, so that the next sync uploads it.
    pub async fn requeue(&self, digest: Digest) -> Result<()> {
        let location = self.target.location().id();
        self.job
            .run(move |replica| {
                replica.archive.objects.receipts.set_requeued(location, digest, true)
            })
            .await
    }

    /// Splits what is wrong with `digest` in the bucket, which is remembered, from a failed request.
    pub async fn judged<T>(&self, digest: Digest, result: Result<T>) -> Result<Result<T>> {
        let risk = match &result {
            Err(
                Error::RemoteMissing { .. }
                | Error::RemoteCorrupt { .. }
                | Error::RemoteChanged { .. },
            ) => self.requeue(digest).await.map(|()| None)?,
            // The key is taken, so another upload would not help.
            Err(error) => match Risk::of(error) {
                Some((key, risk)) => Some(KeyAtRisk { key, risk }),
                None => return result.map(Ok),
            },
            Ok(_) => None,
        };
        let location = self.target.location().id();
        let note = self.job.run(move |replica| {
            replica.archive.objects.findings.set_risk(location, digest, risk.as_ref());
            Ok(())
        });
        note.await.map(|()| result)
    }

    /// Makes a request that reads. Unless it is on trial, a bucket that cannot be read is remembered.
    async fn reading<T>(&self, request: impl Future<Output = Result<T>>) -> Result<T> {
        let result = self.while_selected(request).await;
        match &result {
            _ if self.on_trial => {}
            Ok(_) if !self.was_read.swap(true, Ordering::Relaxed) => {
                findings::note_readable(self, None).await?;
            }
            // A laptop is often offline or logged out. The time of the last check shows that.
            Err(error @ Error::Bucket(cause))
                if !matches!(cause.fault, BucketFault::Unavailable | BucketFault::Credentials) =>
            {
                findings::note_readable(self, Some(error)).await?;
            }
            _ => {}
        }
        result
    }

    async fn bucket(&self) -> Result<&dyn Bucket> {
        let open = || self.buckets.open(&self.target);
        Ok(&**self.bucket.get_or_try_init(open).await?)
    }

    async fn while_selected<T>(&self, request: impl Future<Output = Result<T>>) -> Result<T> {
        self.check_selected().await?;
        let deselected = async {
            loop {
                tokio::time::sleep(SELECTION_POLL).await;
                self.check_selected().await?;
            }
        };
        tokio::select! {
            result = request => result,
            error = deselected => error,
        }
    }

    async fn check_selected(&self) -> Result<()> {
        let (target, on_trial) = (self.target.clone(), self.on_trial);
        let check = move |selected: Option<&Target>| on_trial || selected == Some(&target);
        let selected =
            self.job.run(move |replica| Ok(check(replica.task.settings.selected_target()))).await?;
        if selected { Ok(()) } else { Err(Error::NotSelected) }
    }
}
