use std::{
    num::NonZero,
    panic,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use crate::{Cancel, Result};

/// How far a long job has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The items that are finished.
    pub done: usize,
    /// All items.
    pub total: usize,
}

/// Hears of progress, from any thread.
pub type OnProgress = dyn Fn(Progress) + Send + Sync;

/// Twice the cores, as a worker spends much of its time waiting for the disk to sync.
pub(crate) fn default_workers() -> usize {
    (thread::available_parallelism().map_or(1, NonZero::get) * 2).min(16)
}

/// The result of `work` for each item, in the items' order.
pub(crate) fn map<T: Sync, R: Send>(
    items: &[T],
    workers: usize,
    cancel: &Cancel,
    on_progress: &OnProgress,
    work: impl Fn(&T) -> R + Sync,
) -> Result<Vec<R>> {
    let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    on_progress(Progress { done: 0, total: items.len() });
    let worker = || {
        let mut results = Vec::new();
        while cancel.check().is_ok() {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            results.push((index, work(item)));
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            on_progress(Progress { done, total: items.len() });
        }
        results
    };
    let mut results = thread::scope(|scope| {
        let others: Vec<_> = (1..workers.min(items.len())).map(|_| scope.spawn(worker)).collect();
        let mut results = worker();
        for other in others {
            results.extend(other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        results
    });
    cancel.check()?;
    results.sort_unstable_by_key(|(index, _)| *index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
