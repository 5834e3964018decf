//! What every subject needs to know about the current task.

use std::{
    num::NonZero,
    panic,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use hoarder_domain::settings::Settings;

use crate::{Cancel, Error, Result, locked};

/// The progress of a long task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The items that are finished.
    pub done: usize,
    /// All items.
    pub total: usize,
}

/// A callback for progress, called from any thread.
pub type OnProgress = dyn Fn(Progress) + Send + Sync;

/// Twice the cores, as a worker spends much of its time waiting for the disk to sync.
pub(crate) fn default_workers() -> usize {
    (thread::available_parallelism().map_or(1, NonZero::get) * 2).min(16)
}

/// One piece of work, such as an import or a search. The contexts of its subjects share it.
pub struct Task {
    /// The user's settings, as they were when the work began.
    pub settings: Settings,
    pub(crate) cancel: Cancel,
    pub(crate) on_progress: Arc<OnProgress>,
    pub(crate) workers: usize,
}

impl Task {
    /// Does `work` for each item in parallel, and returns the results in the items' order.
    pub(crate) fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Result<Vec<R>> {
        self.map(items, self.workers, work)
    }

    /// Like [`Self::each`], but on more threads, for work that syncs several times. They share syncs.
    pub(crate) fn each_with_syncs<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Result<Vec<R>> {
        self.map(items, if self.workers == 1 { 1 } else { self.workers.max(8) }, work)
    }

    /// Like [`Self::each`], but on at most two threads, for work that does not wait for the disk.
    pub(crate) fn each_on_two_threads<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Result<Vec<R>> {
        self.map(items, self.workers.min(2), work)
    }

    fn map<T: Sync, R: Send>(
        &self,
        items: &[T],
        workers: usize,
        work: impl Fn(&T) -> R + Sync,
    ) -> Result<Vec<R>> {
        let Self { cancel, on_progress, .. } = self;
        let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        on_progress(Progress { done: 0, total: items.len() });
        // Each result goes straight into its slot, so that a long list is never held twice.
        let results = Mutex::new(items.iter().map(|_| None).collect::<Vec<_>>());
        let worker = || {
            while cancel.check().is_ok() {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(item) = items.get(index) else { break };
                let result = work(item);
                locked(&results)[index] = Some(result);
                let done = done.fetch_add(1, Ordering::Relaxed) + 1;
                on_progress(Progress { done, total: items.len() });
            }
        };
        thread::scope(|scope| {
            let others: Vec<_> =
                (1..workers.min(items.len())).map(|_| scope.spawn(worker)).collect();
            worker();
            for other in others {
                other.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
            }
        });
        cancel.check()?;
        let results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.into_iter().map(|result| result.ok_or(Error::Cancelled)).collect()
    }
}

/// Does two things at once.
pub(crate) fn both<A: Send, B>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B,
) -> (A, B) {
    thread::scope(|scope| {
        let (first, second) = (scope.spawn(first), second());
        (first.join().unwrap_or_else(|cause| panic::resume_unwind(cause)), second)
    })
}
