use std::{
    fmt, fs,
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
};

use hoarder_application::{
    archive::{self, Archive, Job, Run},
    index, project,
    replica::{self, Retrieval},
    watch, worktree,
};

use crate::{
    Builder, Catalog, Checkpoint, Environment, Error, Following, Import, ImportOptions, Listing,
    LiveEvent, LiveSession, Notice, Progress, Restoration, RestoreOptions, Restored, Result,
    SessionFilter, SessionSummary, Settings, Status, Verification, WatchEvent,
};

/// A handle on one archive. It is cheap to clone, and any number of handles, threads and processes
/// can use an archive at once.
///
/// The methods need a Tokio runtime, and do their work on its blocking threads. Dropping one's
/// future cancels that work, which leaves the archive as it was or with whole revisions added.
///
/// While S3 is selected, reading and repairing fetch the objects that are only in the bucket.
///
/// A `session` is an id, `provider:id`, a unique start or end of an id, or the path of a session
/// file, even one that is gone. The path of a Git catalog names a session and one of its revisions.
#[derive(Clone)]
pub struct Hoarder {
    pub(crate) job: Job,
    /// Whether a download above the user's limit has been agreed to.
    pub(crate) large_downloads: bool,
    settings: Arc<Settings>,
    pub(crate) environment: Arc<Environment>,
    root: Arc<Path>,
}

impl Hoarder {
    /// Opens the archive of the Pi that this process would start.
    pub fn open() -> Result<Self> {
        Self::builder(Environment::from_process()?).open()
    }

    /// Starts on a handle with folders or stores of your choice.
    pub fn builder(environment: Environment) -> Builder {
        Builder::new(environment)
    }

    pub(crate) fn new(
        archive: Archive,
        settings: Settings,
        environment: Environment,
        root: PathBuf,
    ) -> Self {
        let (settings, environment) = (Arc::new(settings), Arc::new(environment));
        Self {
            job: Job::on(archive),
            large_downloads: false,
            settings,
            environment,
            root: root.into(),
        }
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

    /// The user's settings, as they were when the handle was opened. Each job reads them afresh,
    /// but the archive's folder stays the same.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The user's settings as they are now.
    pub async fn current_settings(&self) -> Result<Settings> {
        self.job.run(|run| Ok(run.settings.clone())).await
    }

    /// An archive at the place that pi-session-hoarder used even when `PI_CODING_AGENT_DIR` was
    /// set, if this handle uses another by default. Setting `storageRoot` to it adopts it.
    pub fn archive_at_old_place(&self) -> Option<PathBuf> {
        let old = self.environment.home.as_ref()?.join(".pi/agent/session-hoarder");
        let same = fs::canonicalize(&old).ok() == fs::canonicalize(&self.root).ok();
        let unchosen = self.settings().storage_root.is_none();
        (unchosen && !same && old.join("catalog").is_dir()).then_some(old)
    }

    /// Archives one session file as it is now, with its sidecars, whatever sources are enabled.
    pub async fn checkpoint(&self, path: impl AsRef<Path>) -> Result<Checkpoint> {
        let path = self.environment.absolute(path);
        self.job
            .run(move |run| {
                let mut checkpoint = archive::checkpoint_named(run, &path)?;
                worktree::record(run, &mut checkpoint);
                index::record(run, &mut checkpoint);
                drop(project::keep_current_inside_agent(run, [path.as_path()]));
                Ok(checkpoint)
            })
            .await
    }

    /// Archives a session as its agent writes it, and sweeps up all others, in the background.
    ///
    /// It returns at once. `on_event` is called from any thread, and must not block.
    pub fn follow(
        &self,
        mut following: Following,
        on_event: impl Fn(LiveEvent) + Send + Sync + 'static,
    ) -> LiveSession {
        following.file = following.file.map(|file| self.environment.absolute(file));
        following.cwd = self.environment.absolute(following.cwd);
        LiveSession::start(&self.job, following, on_event)
    }

    /// Keeps archive, index and bucket current until `stop` is ready, and then saves what waits.
    ///
    /// It needs a runtime with I/O and timers. `on_event` must not block. An archive has one watcher
    /// at a time, and a second fails with [`Error::AlreadyWatched`].
    pub async fn watch(
        &self,
        stop: impl Future<Output = ()>,
        on_event: impl Fn(WatchEvent) + Send + Sync + 'static,
    ) -> Result<()> {
        watch::watch(&self.job, stop, on_event).await
    }

    /// Archives every session of the enabled sources, or any agent's in the paths that `options` names.
    pub async fn import(&self, mut options: ImportOptions) -> Result<Import> {
        options.paths = options.paths.iter().map(|path| self.environment.absolute(path)).collect();
        self.job.run(move |run| archive::import(run, &options)).await
    }

    /// What the archive holds, and what it should hold but does not.
    pub async fn status(&self) -> Result<Status> {
        self.job.run(archive::status).await
    }

    /// The archived sessions that pass `filter`.
    pub async fn sessions(&self, mut filter: SessionFilter) -> Result<Listing> {
        filter.project = filter.project.map(|folder| self.environment.absolute(folder));
        self.job.run(move |run| archive::list(run, &filter)).await
    }

    /// The archived sessions of which no file is left, last written first.
    pub async fn lost_sessions(&self) -> Result<Vec<SessionSummary>> {
        self.job.run(archive::lost).await
    }

    /// A session's revisions.
    pub async fn catalog(&self, session: &str) -> Result<Catalog> {
        Ok(self.find(session, None).await?.0)
    }

    /// Writes the exact bytes of a revision to `out`, or nothing if they are damaged.
    ///
    /// The default is the last revision that its agent can open. Gives back `out`, and the other revisions
    /// that hold something more.
    pub async fn cat<W: Write + Send + 'static>(
        &self,
        session: &str,
        revision: Option<u32>,
        mut out: W,
    ) -> Result<(W, Vec<Notice>)> {
        let (catalog, revision) = self.find(session, revision).await?;
        let needs = Retrieval::Text(catalog.clone(), revision);
        self.with_objects(needs, move |run| {
            archive::cat(run, &catalog, revision, &mut out).map(|notices| (out, notices))
        })
        .await
    }

    /// Puts a revision where its agent finds it, with its sidecars in a folder beside it. It never
    /// replaces a file. The default is the last revision that its agent can open.
    pub async fn restore(
        &self,
        session: &str,
        revision: Option<u32>,
        options: RestoreOptions,
    ) -> Result<Restored> {
        let options = self.resolved(options);
        let (catalog, revision) = self.find(session, revision).await?;
        let needs = Retrieval::Session(catalog.clone(), revision);
        self.with_objects(needs, move |run| archive::restore(run, &catalog, revision, &options))
            .await
    }

    /// Restores the end of every line of history of every session.
    pub async fn restore_all(&self, options: RestoreOptions) -> Result<Restoration> {
        let options = self.resolved(options);
        let unfetched = self.retrieve(Retrieval::All).await?;
        let restoration = self.job.run(move |run| archive::restore_all(run, &options)).await?;
        Ok(Restoration { unfetched, ..restoration })
    }

    /// Re-hashes everything, and names what is damaged with the sessions that it affects.
    pub async fn verify(&self) -> Result<Verification> {
        self.job.run(archive::verify).await
    }

    /// Verifies, heals what the history logs, the source files and the bucket allow, and verifies again.
    pub async fn repair(&self) -> Result<Verification> {
        replica::repair(&self.job, false, self.large_downloads).await
    }

    /// Turns on or off the catalogs in the Git worktree around `folder`, as this user's own
    /// decision. Gives the project's settings file, which it has changed.
    pub async fn set_git_catalog(
        &self,
        folder: impl AsRef<Path>,
        enabled: bool,
    ) -> Result<PathBuf> {
        let folder = self.environment.absolute(folder);
        self.job.run(move |run| worktree::set_git_catalog(run, &folder, enabled)).await
    }

    fn resolved(&self, options: RestoreOptions) -> RestoreOptions {
        RestoreOptions { to: options.to.map(|to| self.environment.absolute(to)), ..options }
    }

    /// A session, and the revision that was asked for or that a Git catalog names.
    pub(crate) async fn find(
        &self,
        session: &str,
        revision: Option<u32>,
    ) -> Result<(Catalog, Option<u32>)> {
        let (query, path) = (session.to_owned(), self.environment.absolute(session));
        self.job
            .run(move |run| match worktree::named_by(run, &path)? {
                Some((catalog, named)) => Ok((catalog, revision.or(Some(named)))),
                None => Ok((archive::find(run, &query, &path)?, revision)),
            })
            .await
    }

    /// Fetches what is only in the bucket, and gives the reason if that fails: what is here may
    /// still be enough.
    async fn retrieve(&self, needs: Retrieval) -> Result<Option<Error>> {
        match replica::retrieve(&self.job, needs, self.large_downloads).await {
            Err(ask @ Error::LargeDownload { .. }) => Err(ask),
            fetched => Ok(fetched.err()),
        }
    }

    /// Reads a session as it is here, and only if that fails for a pruned object, after a download.
    pub(crate) async fn with_text<T: Send + 'static>(
        &self,
        catalog: Catalog,
        read: impl Fn(&Run, &Catalog) -> Result<T> + Clone + Send + 'static,
    ) -> Result<T> {
        let needs = Retrieval::Text(catalog.clone(), None);
        let read = move |run: &Run| read(run, &catalog);
        match self.job.run(read.clone()).await {
            Err(Error::ObjectRemote { .. }) => self.with_objects(needs, read).await,
            result => result,
        }
    }

    pub(crate) async fn with_objects<T: Send + 'static>(
        &self,
        needs: Retrieval,
        read: impl FnOnce(&Run) -> Result<T> + Send + 'static,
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
