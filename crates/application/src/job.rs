//! The bridge from async callers to the blocking use cases.

use std::{any::Any, sync::Arc};

use futures_util::future::BoxFuture;
use tokio::task::JoinError;

use crate::{Cancel, Error, Result};

/// Runs blocking work. Each run gets a new context `C`, built from the current settings.
pub struct Job<C>(Arc<dyn Fn(Cancel) -> Result<C> + Send + Sync>);

impl<C> Clone for Job<C> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<C: 'static> Job<C> {
    pub(crate) fn new(make_context: impl Fn(Cancel) -> Result<C> + Send + Sync + 'static) -> Self {
        Self(Arc::new(make_context))
    }

    /// Does `work` on a blocking thread.
    ///
    /// Dropping the future cancels it, and a panic in it comes back as [`Error::Bug`].
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&C) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let make_context = self.0.clone();
        let work = move |cancel| Ok(Box::new(work(&make_context(cancel)?)?) as Output);
        Ok(*spawn(Box::new(work)).await?.downcast().expect("the work gives a T"))
    }
}

type Output = Box<dyn Any + Send>;

/// It is not generic, so that Tokio's code for a task is compiled once and not for every job.
fn spawn(
    work: Box<dyn FnOnce(Cancel) -> Result<Output> + Send>,
) -> BoxFuture<'static, Result<Output>> {
    Box::pin(async {
        let guard = CancelOnDrop(Cancel::default());
        let cancel = guard.0.clone();
        tokio::task::spawn_blocking(move || work(cancel))
            .await
            .map_err(Error::from)
            .inspect_err(|error| error.log("finish a job"))?
    })
}

struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.raise();
    }
}

impl From<JoinError> for Error {
    fn from(error: JoinError) -> Self {
        // The error's text includes a task id, which would make each repeat look like a new bug.
        let Ok(panic) = error.try_into_panic() else { return Self::Cancelled };
        let text = panic.downcast_ref::<String>().map(String::as_str);
        Self::Bug(text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic").into())
    }
}
