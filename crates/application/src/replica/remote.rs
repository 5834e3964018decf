//! A connection to the bucket that checks everything it downloads.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    time::{Duration, SystemTime},
};

use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use hoarder_domain::{
    Digest,
    archive::{CatalogKey, Revision, Segment},
    replica::{MAX_RECORD_BYTES, Publication, Receipt, Record, RemoteObject, Target},
};
use itertools::Itertools;
use tokio::sync::OnceCell;

use super::{Bucket, BucketFault, Buckets, Fetched, Listed, Replica, Stored, TRANSFERS, findings};
use crate::{
    Error, Job, OnProgress, Progress, Result,
    archive::{Risk, ports::KeyAtRisk},
};

/// How often a running request checks that its target is still selected.
const SELECTION_POLL: Duration = Duration::from_millis(250);

pub struct Remote {
    pub job: Job<Replica>,
    pub target: Target,
    /// Whether this is a test upload, whose target need not be in the settings.
    pub is_test: bool,
    buckets: Arc<dyn Buckets>,
    on_progress: Arc<OnProgress>,
    bucket: OnceCell<Arc<dyn Bucket>>,
    was_read: AtomicBool,
}

impl Remote {
    /// Connects to the selected target. If any process then selects another target or none, running
    /// requests are cancelled and new ones fail.
    pub async fn selected(job: &Job<Replica>) -> Result<Self> {
        Self::connect(job, None).await
    }

    /// A target that is not selected yet, for a test upload.
    pub async fn for_test(job: &Job<Replica>, target: Target) -> Result<Self> {
        Self::connect(job, Some(target)).await
    }

    async fn connect(job: &Job<Replica>, on_test: Option<Target>) -> Result<Self> {
        let own = job.clone();
        let connect = move |replica: &Replica| {
            let selected = || replica.task.settings.selected_target().cloned();
            Ok(Self {
                job: own,
                is_test: on_test.is_some(),
                target: on_test.or_else(selected).ok_or(Error::NotSelected)?,
                buckets: replica.buckets.clone(),
                on_progress: replica.task.on_progress.clone(),
                bucket: OnceCell::new(),
                was_read: false.into(),
            })
        };
        job.run(connect).await
    }

    /// Does blocking `work` that concerns this target.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Replica, &Target) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let target = self.target.clone();
        self.job.run(move |replica| work(replica, &target)).await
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
                let done = done.fetch_add(1, Ordering::Relaxed) + 1;
                (self.on_progress)(Progress { done, total });
                Ok::<_, Error>((index, result))
            });
        }
        let mut results: Vec<_> =
            stream::iter(counted).buffer_unordered(TRANSFERS).try_collect().await?;
        results.sort_unstable_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Like [`Self::each`], but damage does not stop the work, and is returned beside the results.
    pub async fn each_past_damage<T, R, F>(
        &self,
        items: Vec<T>,
        mut work: impl FnMut(T) -> F,
    ) -> Result<(Vec<R>, Vec<Error>)>
    where
        F: Future<Output = Result<R>>,
    {
        let keep_damage = |result: Result<R>| match result {
            Err(error) if !error.is_damage() => Err(error),
            result => Ok(result),
        };
        let results = self.each(items, |item| work(item).map(keep_damage)).await?;
        Ok(results.into_iter().partition_result())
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
        self.reading(self.bucket().await?.list(prefix, None)).await
    }

    /// Downloads an object and checks its decoded bytes, as gzip output can vary between machines.
    pub async fn fetch_object(&self, segment: Segment) -> Result<(RemoteObject, Vec<u8>)> {
        self.fetch_checked(segment).await.map(|(object, gzip, _)| (object, gzip))
    }

    /// Checks the bucket's copy of an object. If it is the only copy, it must not be set to expire.
    pub async fn check_object(&self, segment: Segment) -> Result<()> {
        let (RemoteObject { key, .. }, _, expires) = self.fetch_checked(segment).await?;
        let is_here = move |replica: &Replica| replica.archive.objects.has(segment.digest);
        if expires && !self.job.run(is_here).await? {
            Err(Error::RemoteExpires { key })
        } else {
            Ok(())
        }
    }

    async fn fetch_checked(&self, segment: Segment) -> Result<(RemoteObject, Vec<u8>, bool)> {
        let key = self.target.object_key(segment.digest);
        // Gzip makes incompressible data only slightly larger.
        let limit = segment.bytes + segment.bytes / 100 + 1024;
        let Some(Fetched { bytes, stored, expires }) = self.get(&key, limit).await? else {
            return Err(Error::RemoteMissing { key });
        };
        let checked = self.job.run(move |replica| {
            if stored.bytes > limit {
                let reason = "it is too large for the content that it should hold".into();
                return Err(Error::ObjectCorrupt { digest: segment.digest, reason });
            }
            replica.archive.objects.check_gzip(&*bytes, segment.digest, Some(segment.bytes))?;
            Ok((stored, bytes))
        });
        match checked.await {
            Ok((stored, bytes)) => Ok((self.object(segment.digest, stored), bytes, expires)),
            Err(Error::ObjectCorrupt { reason, .. }) => Err(Error::RemoteCorrupt { key, reason }),
            Err(error) => Err(error),
        }
    }

    /// Downloads and checks an object, and stores it in the archive in place of any local copy.
    pub async fn download(&self, segment: Segment) -> Result<RemoteObject> {
        let (object, gzip) = self.fetch_object(segment).await?;
        self.store_locally(segment.digest, gzip).await?;
        Ok(object)
    }

    /// Checks downloaded gzip bytes, stores them unchanged, and returns their segment.
    pub async fn store_locally(&self, digest: Digest, gzip: Vec<u8>) -> Result<Segment> {
        self.job.run(move |replica| replica.archive.objects.store_gzip(&gzip, digest)).await
    }

    /// Downloads a record and checks that its digest is `id`.
    pub async fn fetch_record(&self, session: &CatalogKey, id: Digest) -> Result<Record> {
        let json = self.fetch_named(self.target.record_key(session, id), id).await?;
        Ok(Record { id, json })
    }

    /// Downloads a note or a tombstone and checks that its digest is `id`.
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
            Some(_) => Err(Error::RemoteCorrupt {
                key,
                reason: "its content does not match its digest".into(),
            }),
        }
    }

    pub fn object(&self, digest: Digest, stored: Stored) -> RemoteObject {
        let key = self.target.object_key(digest);
        RemoteObject { digest, key, stored_bytes: stored.bytes, etag: stored.etag }
    }

    /// Records that the bucket has a revision's objects and record, and clears their requeue marks.
    pub async fn write_receipt(
        &self,
        session: &CatalogKey,
        revision: &Revision,
        record: Digest,
        objects: Vec<RemoteObject>,
    ) -> Result<()> {
        let (session, target) = (session.clone(), &self.target);
        let receipt = Receipt {
            target_id: target.id.clone(),
            revision: revision.number,
            publication: Some(Publication { location: target.location(), record }),
            objects,
            verified_at: SystemTime::now().into(),
        };
        let write = self.run(move |replica, target| {
            let (receipts, location) = (replica.receipts(), target.location().id());
            receipts.add(&session, &receipt)?;
            let mut settled = receipt.objects.iter().map(|object| object.digest).chain([record]);
            settled.try_for_each(|digest| receipts.set_requeued(location, digest, false))
        });
        write.await
    }

    /// Stops trusting the receipts for an object or a record, so that the next sync uploads it.
    pub async fn requeue(&self, digest: Digest) -> Result<()> {
        let location = self.target.location().id();
        self.job.run(move |replica| replica.receipts().set_requeued(location, digest, true)).await
    }

    /// Records any damage to `digest` that `result` shows. Damage is returned as the inner error,
    /// and a failed request as the outer one.
    pub async fn record_damage<T>(&self, digest: Digest, result: Result<T>) -> Result<Result<T>> {
        let risk = match &result {
            Err(
                Error::RemoteMissing { .. }
                | Error::RemoteCorrupt { .. }
                | Error::RemoteChanged { .. },
            ) => self.requeue(digest).await.map(|()| None)?,
            // The key exists, so another upload would not help.
            Err(error) => match Risk::of(error) {
                Some((key, risk)) => Some(KeyAtRisk { key, risk }),
                None => return result.map(Ok),
            },
            Ok(_) => None,
        };
        let location = self.target.location().id();
        let record = self.job.run(move |replica| {
            replica.archive.objects.findings.set_risk(location, digest, risk.as_ref());
            Ok(())
        });
        record.await.map(|()| result)
    }

    /// Makes a read request, and records whether the bucket is readable, except in a test upload.
    async fn reading<T>(&self, request: impl Future<Output = Result<T>>) -> Result<T> {
        let result = self.while_selected(request).await;
        match &result {
            _ if self.is_test => {}
            Ok(_) if !self.was_read.swap(true, Ordering::Relaxed) => {
                findings::record_readable(self, None).await?;
            }
            // A laptop is often offline or logged out, so do not record that as damage.
            Err(error @ Error::Bucket(cause))
                if !matches!(cause.fault, BucketFault::Unavailable | BucketFault::Credentials) =>
            {
                findings::record_readable(self, Some(error)).await?;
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
        let selected =
            self.run(|replica, target| Ok(replica.task.settings.selected_target() == Some(target)));
        if selected.await? || self.is_test { Ok(()) } else { Err(Error::NotSelected) }
    }
}
