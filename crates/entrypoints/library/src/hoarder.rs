//! The handle, and how it fetches what a read needs. Its other methods are in the module of their subject.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use hoarder_adapters::predecessors;
use hoarder_application::{
    replica::{self, Retrieval},
    workflows::{App, Jobs},
};

use crate::{Builder, Catalog, Environment, Error, Progress, Result, Settings};

/// A handle on one archive. It is cheap to clone, and any number of handles, threads and processes
/// can use an archive at once.
///
/// The methods need a Tokio runtime, and do their work on its blocking threads. Dropping one's
/// future cancels that work, which leaves the archive as it was or with whole revisions added.
///
/// While S3 is selected, reading and repairing fetch the objects that are only in the bucket.
///
/// A `session` is an id, `SOURCE:ID`, a unique start or end of an id, or the path of a session
/// file, even one that is gone. The path of a Git catalog names a session and one of its revisions.
#[derive(Clone)]
pub struct Hoarder {
    pub(crate) job: Jobs,
    /// Whether a download above the user's limit has been agreed to.
    pub(crate) large_downloads: bool,
    pub(crate) settings: Arc<Settings>,
    pub(crate) environment: Arc<Environment>,
    pub(crate) root: Arc<Path>,
}

impl Hoarder {
    /// Opens the archive of the Pi that this process would start.
    pub fn open() -> Result<Self> {
        Self::builder(Environment::from_process()?).open()
    }

    /// Starts building a handle with folders or stores of your choice.
    pub fn builder(environment: Environment) -> Builder {
        Builder::new(environment)
    }

    /// A handle whose long jobs report to `on_progress`, from any thread.
    #[must_use]
    pub fn with_progress(&self, on_progress: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { job: self.job.reporting(Arc::new(on_progress)), ..self.clone() }
    }

    /// The archive's folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The user's settings, as they were when the handle was opened. Each job rereads them, but the
    /// archive's folder stays the same.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The user's settings as they are now.
    pub async fn current_settings(&self) -> Result<Settings> {
        self.job.run(|app| Ok(app.task.settings.clone())).await
    }

    /// An archive at the place that pi-session-hoarder used even when `PI_CODING_AGENT_DIR` was
    /// set, if this handle uses another by default. Setting `storageRoot` to it adopts it.
    pub fn archive_at_old_place(&self) -> Option<PathBuf> {
        let home =
            self.environment.home.as_ref().filter(|_| self.settings.storage_root.is_none())?;
        predecessors::old_archive(home, &self.root)
    }

    /// Fetches what is only in the bucket. A failure is returned as a value, because the local
    /// objects may still be enough.
    pub(crate) async fn retrieve(&self, needs: Retrieval) -> Result<Option<Error>> {
        match replica::retrieve(&self.job.replica(), needs, self.large_downloads).await {
            Err(ask @ Error::LargeDownload { .. }) => Err(ask),
            fetched => Ok(fetched.err()),
        }
    }

    /// Reads a session locally. If an object was pruned, downloads it and reads again.
    pub(crate) async fn with_text<T: Send + 'static>(
        &self,
        catalog: Catalog,
        read: impl Fn(&App, &Catalog) -> Result<T> + Clone + Send + 'static,
    ) -> Result<T> {
        self.with_revision(catalog, None, read).await
    }

    /// The same for one revision, which by default is the current one.
    pub(crate) async fn with_revision<T: Send + 'static>(
        &self,
        catalog: Catalog,
        revision: Option<u32>,
        read: impl Fn(&App, &Catalog) -> Result<T> + Clone + Send + 'static,
    ) -> Result<T> {
        let needs = Retrieval::Text(catalog.clone(), revision);
        let read = move |app: &App| read(app, &catalog);
        match self.job.run(read.clone()).await {
            Err(Error::ObjectRemote { .. }) => self.with_objects(needs, read).await,
            result => result,
        }
    }

    pub(crate) async fn with_objects<T: Send + 'static>(
        &self,
        needs: Retrieval,
        read: impl FnOnce(&App) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let unfetched = self.retrieve(needs).await?;
        self.job.run(read).await.map_err(|error| match error {
            Error::ObjectRemote { .. } | Error::ObjectMissing(_) => unfetched.unwrap_or(error),
            error => error,
        })
    }
}

impl fmt::Debug for Hoarder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hoarder").field("root", &self.root).finish_non_exhaustive()
    }
}
