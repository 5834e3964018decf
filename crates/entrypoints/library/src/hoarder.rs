use std::{
    fmt, fs,
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
};

use hoarder_application::{
    archive::{self, Archive, Job, Run},
    worktree,
};

use crate::{
    Builder, Catalog, Checkpoint, Environment, Following, Import, ImportOptions, Listing,
    LiveEvent, LiveSession, Notice, Progress, Restoration, RestoreOptions, Restored, Result,
    SessionFilter, SessionSummary, Settings, Status, Verification,
};

/// A handle on one archive. It is cheap to clone, and any number of handles, threads and processes
/// can use an archive at once.
///
/// The methods need a Tokio runtime, and do their work on its blocking threads. Dropping one's
/// future cancels that work, which leaves the archive as it was or with whole revisions added.
///
/// A `session` is an id, `provider:id`, a unique start or end of an id, or the path of a session
/// file, even one that is gone. The path of a Git catalog names a session and one of its revisions.
#[derive(Clone)]
pub struct Hoarder {
    job: Job,
    settings: Arc<Settings>,
    environment: Arc<Environment>,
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
        Self { job: Job::on(archive), settings, environment, root: root.into() }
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

    /// An archive at the place that pi-session-hoarder used even when `PI_CODING_AGENT_DIR` was
    /// set, if this handle uses another by default. Setting `storageRoot` to it adopts it.
    pub fn archive_at_old_place(&self) -> Option<PathBuf> {
        let old = self.environment.home.as_ref()?.join(".pi/agent/session-hoarder");
        let same = fs::canonicalize(&old).ok() == fs::canonicalize(&self.root).ok();
        let unchosen = self.settings().storage_root.is_none();
        (unchosen && !same && old.join("catalog").is_dir()).then_some(old)
    }

    /// Archives one session file as it is now, with its sidecars.
    pub async fn checkpoint(&self, path: impl AsRef<Path>) -> Result<Checkpoint> {
        let path = self.environment.absolute(path);
        self.job
            .run(move |run| {
                let mut checkpoint = archive::checkpoint(run, &path)?;
                worktree::record(run, &mut checkpoint);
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

    /// Archives every session in Pi's folders, or in those that `options` names.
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
        self.on_session(session, |_, catalog, _| Ok(catalog)).await
    }

    /// Writes the exact bytes of a revision to `out`, or nothing if they are damaged.
    ///
    /// The default is the last revision that Pi can open. Gives back `out`, and the other revisions
    /// that hold something more.
    pub async fn cat<W: Write + Send + 'static>(
        &self,
        session: &str,
        revision: Option<u32>,
        mut out: W,
    ) -> Result<(W, Vec<Notice>)> {
        self.on_session(session, move |run, catalog, named| {
            archive::cat(run, &catalog, revision.or(named), &mut out).map(|notices| (out, notices))
        })
        .await
    }

    /// Puts a revision where Pi finds it, with its sidecars in a folder beside it. It never
    /// replaces a file. The default is the last revision that Pi can open.
    pub async fn restore(
        &self,
        session: &str,
        revision: Option<u32>,
        options: RestoreOptions,
    ) -> Result<Restored> {
        let options = self.resolved(options);
        self.on_session(session, move |run, it, named| {
            archive::restore(run, &it, revision.or(named), &options)
        })
        .await
    }

    /// Restores the end of every line of history of every session.
    pub async fn restore_all(&self, options: RestoreOptions) -> Result<Restoration> {
        let options = self.resolved(options);
        self.job.run(move |run| archive::restore_all(run, &options)).await
    }

    /// Re-hashes everything, and names what is damaged with the sessions that it affects.
    pub async fn verify(&self) -> Result<Verification> {
        self.job.run(archive::verify).await
    }

    /// Verifies, heals what the history logs and the source files allow, and verifies again.
    pub async fn repair(&self) -> Result<Verification> {
        self.job.run(archive::repair).await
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

    async fn on_session<T: Send + 'static>(
        &self,
        session: &str,
        work: impl FnOnce(&Run, Catalog, Option<u32>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (query, path) = (session.to_owned(), self.environment.absolute(session));
        self.job
            .run(move |run| match worktree::named_by(run, &path)? {
                Some((catalog, revision)) => work(run, catalog, Some(revision)),
                None => work(run, archive::find(run, &query, &path)?, None),
            })
            .await
    }
}

impl fmt::Debug for Hoarder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hoarder").field("root", &self.root).finish_non_exhaustive()
    }
}
