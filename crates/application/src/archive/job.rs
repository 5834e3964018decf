//! The bridge from async callers to the blocking use cases.

use std::sync::Arc;

use hoarder_domain::archive::Provider;
use tokio::task::JoinError;

use super::{Archive, Run};
use crate::{Cancel, Error, OnProgress, Result, parallel};

/// How to run work on an archive. It is cheap to clone.
#[derive(Clone)]
pub struct Job {
    pub(crate) archive: Arc<Archive>,
    pub(crate) on_progress: Arc<OnProgress>,
    pub(super) workers: usize,
    pub(super) collecting: Collecting,
}

/// Which agents a job collects from.
#[derive(Clone)]
pub(super) enum Collecting {
    /// The sources.
    Sources,
    /// The same, but only Pi unless the user has chosen the sources.
    InsidePi,
    /// This one, whatever the settings say.
    Only(Provider),
}

impl Job {
    /// Work that uses every core and reports to nobody.
    pub fn on(archive: Archive) -> Self {
        let workers = parallel::default_workers();
        Self {
            archive: Arc::new(archive),
            on_progress: Arc::new(|_| {}),
            workers,
            collecting: Collecting::Sources,
        }
    }

    /// The archive, for the little that a caller does on its own thread.
    pub fn archive(&self) -> &Archive {
        &self.archive
    }

    /// The same, reporting to `on_progress`.
    #[must_use]
    pub fn reporting(&self, on_progress: Arc<OnProgress>) -> Self {
        Self { on_progress, ..self.clone() }
    }

    /// The same, collecting from this one agent whatever the settings say.
    pub fn collecting_only(&self, source: Provider) -> Result<Self> {
        self.archive.agents.named(&source)?;
        Ok(Self { collecting: Collecting::Only(source), ..self.clone() })
    }

    /// The same for Pi's extension, which reads other agents' folders only if `sources` says so.
    #[must_use]
    pub fn inside_pi(&self) -> Self {
        Self { collecting: Collecting::InsidePi, ..self.clone() }
    }

    /// The same, taking one item at a time so that it leaves room for other work.
    pub(crate) fn in_background(&self) -> Self {
        Self { workers: 1, ..self.clone() }
    }

    /// Does a little `work` on the calling thread.
    pub fn run_here<T>(&self, work: impl FnOnce(&Run) -> Result<T>) -> Result<T> {
        work(&Run::start(self.clone(), Cancel::default())?)
    }

    /// Does `work` on a blocking thread, with the settings as they are now.
    ///
    /// Dropping the future cancels it, and a panic in it comes back as [`Error::Bug`].
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Run) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let guard = CancelOnDrop(Cancel::default());
        let (job, cancel) = (self.clone(), guard.0.clone());
        tokio::task::spawn_blocking(move || work(&Run::start(job, cancel)?)).await?
    }
}

struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.raise();
    }
}

impl From<JoinError> for Error {
    fn from(error: JoinError) -> Self {
        // The error's own text names the task, so the same bug would read as a new one each time.
        let Ok(panic) = error.try_into_panic() else { return Self::Cancelled };
        let text = panic.downcast_ref::<String>().map(String::as_str);
        Self::Bug(text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic").into())
    }
}
