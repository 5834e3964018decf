//! Starts work on one archive.

use std::sync::Arc;

use hoarder_domain::archive::Provider;

use super::{App, Ports};
use crate::{Cancel, Job, OnProgress, Result, Task, replica::Replica, sources::Collecting, task};

/// The ports of one archive, and how to run work on them. It is cheap to clone.
#[derive(Clone)]
pub struct Jobs {
    /// For the few calls that need no job.
    pub ports: Arc<Ports>,
    on_progress: Arc<OnProgress>,
    workers: usize,
    collecting: Collecting,
}

impl Jobs {
    /// Jobs that use every core and report no progress.
    pub fn new(ports: Ports) -> Self {
        Self {
            ports: Arc::new(ports),
            on_progress: Arc::new(|_| {}),
            workers: task::default_workers(),
            collecting: Collecting::Enabled,
        }
    }

    /// A copy that reports to `on_progress`.
    #[must_use]
    pub fn reporting(&self, on_progress: Arc<OnProgress>) -> Self {
        Self { on_progress, ..self.clone() }
    }

    /// A copy that collects only from `source`, whatever the settings say.
    pub fn collecting_only(&self, source: Provider) -> Result<Self> {
        self.ports.sources.named(&source)?;
        Ok(Self { collecting: Collecting::Only(source), ..self.clone() })
    }

    /// A copy for Pi's extension, which reads other sources only if the settings name them.
    #[must_use]
    pub fn inside_pi(&self) -> Self {
        Self { collecting: Collecting::InsidePi, ..self.clone() }
    }

    /// A copy that uses one thread, to leave room for other work.
    pub(super) fn in_background(&self) -> Self {
        Self { workers: 1, ..self.clone() }
    }

    /// Does `work` on a blocking thread, as [`Job::run`] does.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&App) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let jobs = self.clone();
        Job::new(move |cancel| jobs.start(cancel)).run(work).await
    }

    /// Does a little `work` on the calling thread.
    pub fn run_here<T>(&self, work: impl FnOnce(&App) -> Result<T>) -> Result<T> {
        work(&self.start(Cancel::default())?)
    }

    /// A job for the replica's use cases, which alternate between the network and the disk.
    pub fn replica(&self) -> Job<Replica> {
        let jobs = self.clone();
        Job::new(move |cancel| Ok(jobs.start(cancel)?.replica))
    }

    fn start(&self, cancel: Cancel) -> Result<App> {
        self.ports.location.check()?;
        let (settings, on_progress) = (self.ports.settings_file.read()?, self.on_progress.clone());
        let task = Task { settings, cancel, on_progress, workers: self.workers };
        Ok(App::new(&self.ports, task, self.collecting.clone()))
    }
}
