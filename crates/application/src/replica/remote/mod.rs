//! A connection to the bucket that checks everything it downloads.

mod content;
mod receipts;

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    time::Duration,
};

use futures_util::{FutureExt, StreamExt, stream::FuturesUnordered};
use hoarder_domain::{
    archive::{MAX_SEGMENT_BYTES, Segment},
    replica::{Layout, Target},
};
use itertools::Itertools;
use tokio::sync::{OnceCell, Semaphore};

use super::{Bucket, Buckets, Deleted, Fetched, Format, Listed, Replica, Stored, findings};
use crate::{Error, Job, OnProgress, Progress, Result, archive::Risk};

/// How many requests run at once, and how many sessions are worked on.
const AT_ONCE: usize = 32;
/// How much the objects in transit may hold, before gzip. They are in memory.
const ROOM_BYTES: u64 = 4 * MAX_SEGMENT_BYTES;

/// How often a running request checks that its target is still selected.
const SELECTION_POLL: Duration = Duration::from_millis(250);

pub struct Remote {
    pub job: Job<Replica>,
    pub target: Target,
    /// Whether this is a test upload, whose target need not be in the settings.
    pub is_test: bool,
    buckets: Arc<dyn Buckets>,
    on_progress: Arc<OnProgress>,
    format: Format,
    /// The client, once the prefix is known to be of that format, and whether it needs a marker.
    bucket: OnceCell<(Arc<dyn Bucket>, bool)>,
    marked: OnceCell<()>,
    requests: Semaphore,
    room: Semaphore,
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
            let is_test = on_test.is_some();
            let target = on_test.or_else(selected).ok_or(Error::NotSelected)?;
            Ok(Self {
                job: own,
                is_test,
                format: Format::of(replica, &target)?,
                target,
                buckets: replica.buckets.clone(),
                on_progress: replica.task.on_progress.clone(),
                bucket: OnceCell::new(),
                marked: OnceCell::new(),
                requests: Semaphore::new(AT_ONCE),
                room: Semaphore::new(ROOM_BYTES as usize),
                was_read: false.into(),
            })
        };
        job.run(connect).await
    }

    pub fn layout(&self) -> &Layout {
        &self.format.layout
    }

    /// Does blocking `work` that concerns this target.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Replica, &Target) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let target = self.target.clone();
        self.job.run(move |replica| work(replica, &target)).await
    }

    /// Like [`all`], and reports the progress.
    pub async fn each<T, R, F>(&self, items: Vec<T>, mut work: impl FnMut(T) -> F) -> Result<Vec<R>>
    where
        F: Future<Output = Result<R>>,
    {
        let (done, total) = (&AtomicUsize::new(0), items.len());
        let count = move |result: Result<R>| {
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            result.inspect(|_| (self.on_progress)(Progress { done, total }))
        };
        all(items, |item| work(item).map(count)).await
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

    /// Fails unless the prefix is plain or encrypted as the settings say, and with their key.
    /// Returns whether it is an encrypted one that nothing was uploaded to.
    pub async fn check_format(&self) -> Result<bool> {
        self.reading(self.bucket()).await?;
        Ok(matches!(self.bucket.get(), Some((_, true))))
    }

    pub async fn head(&self, key: &str) -> Result<Option<Stored>> {
        tracing::debug!(key, "head");
        self.request(async { self.bucket().await?.head(key).await }).await
    }

    pub async fn probe(&self, key: &str) -> Result<Option<(Stored, Option<Risk>)>> {
        tracing::debug!(key, "probe");
        self.reading(async { self.bucket().await?.probe(key).await }).await
    }

    /// The first `limit` bytes of a key, as they are stored and unchecked.
    pub async fn get(&self, key: &str, limit: u64) -> Result<Option<Fetched>> {
        tracing::debug!(key, "get");
        self.reading(async { self.bucket().await?.get(key, limit).await }).await
    }

    pub async fn list(&self, prefix: &str) -> Result<Vec<Listed>> {
        self.reading(self.listing(prefix, None)).await
    }

    /// The keys that sort `after` one. A refusal is not damage, as uploads need no listing.
    pub async fn list_after(&self, prefix: &str, after: Option<&str>) -> Result<Vec<Listed>> {
        self.request(self.listing(prefix, after)).await
    }

    async fn listing(&self, prefix: &str, after: Option<&str>) -> Result<Vec<Listed>> {
        tracing::debug!(prefix, after, "list");
        self.bucket().await?.list(prefix, after).await
    }

    pub async fn delete(&self, key: &str) -> Result<Deleted> {
        tracing::debug!(key, "delete");
        self.request(async { self.bucket().await?.delete(key).await }).await
    }

    /// Waits until an object may be held in memory, which it may until the result is dropped.
    pub async fn room_for(&self, segment: Segment) -> impl Send + '_ {
        self.room.acquire_many(segment.bytes.min(ROOM_BYTES) as u32).await
    }

    /// Makes a read request, and records whether the bucket is readable, except in a test upload.
    async fn reading<T>(&self, request: impl Future<Output = Result<T>>) -> Result<T> {
        let result = self.request(request).await;
        match &result {
            _ if self.is_test => {}
            Ok(_) if !self.was_read.swap(true, Ordering::Relaxed) => {
                findings::record_readable(self, None).await?;
            }
            Err(error @ Error::Bucket(cause)) if !cause.fault.is_passing() => {
                findings::record_readable(self, Some(error)).await?;
            }
            _ => {}
        }
        result
    }

    async fn bucket(&self) -> Result<&dyn Bucket> {
        let open = || async {
            let bucket = self.buckets.open(&self.target).await?;
            let needs_marker = self.format.check(&*bucket, &self.target).await?;
            Ok::<_, Error>((bucket, needs_marker))
        };
        Ok(&*self.bucket.get_or_try_init(open).await?.0)
    }

    /// The bucket, which has its marker before anything else is written.
    async fn for_writing(&self) -> Result<&dyn Bucket> {
        let bucket = self.bucket().await?;
        if let Some((_, true)) = self.bucket.get() {
            self.marked.get_or_try_init(|| self.format.mark(bucket, &self.target)).await?;
        }
        Ok(bucket)
    }

    /// Makes a request when it is its turn, for as long as the target stays selected.
    async fn request<T>(&self, request: impl Future<Output = Result<T>>) -> Result<T> {
        let _turn = self.requests.acquire().await;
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

/// The result of `work` for each item, several at a time. The first error ends them all.
pub async fn all<T, R, F>(items: Vec<T>, mut work: impl FnMut(T) -> F) -> Result<Vec<R>>
where
    F: Future<Output = Result<R>>,
{
    let (mut waiting, mut running) = (items.into_iter().enumerate(), FuturesUnordered::new());
    let mut results = BTreeMap::new();
    loop {
        for (index, item) in waiting.by_ref().take(AT_ONCE - running.len()) {
            let work = work(item);
            running.push(async move { (index, work.await) });
        }
        let Some((index, result)) = running.next().await else { break };
        results.insert(index, result?);
    }
    Ok(results.into_values().collect())
}
