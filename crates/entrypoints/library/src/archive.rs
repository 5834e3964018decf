//! The handle's methods for filling the archive, looking into it, checking it and restoring from it.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use hoarder_application::{archive, git_catalog, replica::Retrieval, search, workflows};

use crate::{
    Catalog, Checkpoint, Copies, Damage, Error, Hoarder, Import, ImportOptions, Listing, Notice,
    Restoration, RestoreOptions, Restored, Result, SessionFilter, SessionSummary, SidecarRef,
    Status, Verification,
};

/// The archive.
impl Hoarder {
    /// Archives one session file as it is now, with its sidecars, whatever sources are enabled.
    pub async fn checkpoint(&self, path: impl AsRef<Path>) -> Result<Checkpoint> {
        let path = self.environment.absolute(path);
        self.job.run(move |app| workflows::checkpoint(app, &path)).await
    }

    /// Archives every session of the enabled sources, or of any source in the paths of `options`.
    pub async fn import(&self, mut options: ImportOptions) -> Result<Import> {
        options.paths = options.paths.iter().map(|path| self.environment.absolute(path)).collect();
        self.job.run(move |app| workflows::import(app, &options)).await
    }

    /// The sidecars that were deleted before they could be archived, each with the session file
    /// that names it.
    pub async fn lost_sidecars(&self) -> Result<Vec<(PathBuf, SidecarRef)>> {
        self.job.run(workflows::lost_sidecars).await
    }

    /// What the archive holds, what it should hold but does not, and what is known to be damaged.
    pub async fn status(&self) -> Result<Status> {
        self.job.run(workflows::status).await
    }

    /// The archived sessions that pass `filter`, last active first.
    pub async fn sessions(&self, filter: SessionFilter) -> Result<Listing> {
        self.job.run(move |app| search::list(&app.indexer, &filter)).await
    }

    /// Whether no session is archived.
    pub async fn is_empty(&self) -> Result<bool> {
        self.job.run(|app| archive::is_empty(&app.archive)).await
    }

    /// The archived sessions of which no file is left, last active first.
    pub async fn lost_sessions(&self) -> Result<Vec<SessionSummary>> {
        self.job.run(|app| search::lost(&app.indexer)).await
    }

    /// A session's revisions.
    pub async fn catalog(&self, session: &str) -> Result<Catalog> {
        Ok(self.find(session, None).await?.0)
    }

    /// Where each of a session's revisions is kept, oldest first. It makes no request.
    pub async fn copies(&self, session: &Catalog) -> Result<Vec<Copies>> {
        let catalog = session.clone();
        self.job.run(move |app| archive::copies(&app.archive, &catalog)).await
    }

    /// Re-hashes what this machine has of one session, and says what is damaged. It makes no request.
    pub async fn damage_in(&self, session: &Catalog) -> Result<Vec<Damage>> {
        let catalog = session.clone();
        self.job.run(move |app| archive::damage_in(&app.archive, &catalog)).await
    }

    /// Writes the exact bytes of a revision to `out`, or nothing if they are damaged.
    ///
    /// The default is the last revision that its agent can open. Returns `out`, and notices about
    /// other revisions that hold more.
    pub async fn cat<W: Write + Send + 'static>(
        &self,
        session: &str,
        revision: Option<u32>,
        mut out: W,
    ) -> Result<(W, Vec<Notice>)> {
        let (catalog, revision) = self.find(session, revision).await?;
        let needs = Retrieval::Text(catalog.clone(), revision);
        self.with_objects(needs, move |app| {
            archive::cat(&app.archive, &catalog, revision, &mut out).map(|notices| (out, notices))
        })
        .await
    }

    /// Puts a revision where its agent finds it, with its sidecars and the earlier files that it
    /// continues. It never replaces a file, but appends to one that is a prefix of the revision.
    /// The default is the last revision that its agent can open.
    pub async fn restore(
        &self,
        session: &str,
        revision: Option<u32>,
        options: RestoreOptions,
    ) -> Result<Restored> {
        let options = self.resolved(options);
        let (catalog, revision) = self.find(session, revision).await?;
        let needs = Retrieval::Session(catalog.clone(), revision);
        self.with_objects(needs, move |app| {
            archive::restore(&app.archive, &catalog, revision, &options)
        })
        .await
    }

    /// Restores the latest revision of every session, and of each version of one that has diverged.
    pub async fn restore_all(&self, options: RestoreOptions) -> Result<Restoration> {
        let options = self.resolved(options);
        let unfetched = self.retrieve(Retrieval::All).await?;
        let restoration =
            self.job.run(move |app| archive::restore_all(&app.archive, &options)).await?;
        let is_reported = |error: &Error| {
            restoration.failures.iter().any(|(_, other)| other.to_string() == error.to_string())
        };
        Ok(Restoration { unfetched: unfetched.filter(|error| !is_reported(error)), ..restoration })
    }

    /// Deletes a session's files after a verified checkpoint, unless one is the file that is `open`.
    /// The archive keeps the session, but it leaves searches until it is restored by name.
    pub async fn delete(&self, session: &str, open: Option<&Path>) -> Result<Vec<PathBuf>> {
        let catalog = self.catalog(session).await?;
        let open = open.map(|file| self.environment.absolute(file));
        self.job.run(move |app| archive::delete(&app.archive, &catalog, open.as_deref())).await
    }

    /// Re-hashes everything, and names what is damaged with the sessions that it affects.
    pub async fn verify(&self) -> Result<Verification> {
        self.job.run(workflows::verify).await
    }

    /// Verifies, repairs from the history logs, session files and bucket, and verifies again.
    pub async fn repair(&self) -> Result<Verification> {
        workflows::repair(&self.job, false, self.large_downloads).await
    }

    /// Turns Git catalogs on or off for the worktree around `folder`, as this user's own decision.
    /// Returns the path of the project's settings file, which it has changed.
    pub async fn set_git_catalog(
        &self,
        folder: impl AsRef<Path>,
        enabled: bool,
    ) -> Result<PathBuf> {
        let folder = self.environment.absolute(folder);
        self.job.run(move |app| git_catalog::set_git_catalog(&app.git, &folder, enabled)).await
    }

    fn resolved(&self, options: RestoreOptions) -> RestoreOptions {
        let absolute = |path: Option<PathBuf>| path.map(|path| self.environment.absolute(path));
        RestoreOptions { to: absolute(options.to), cwd: absolute(options.cwd), ..options }
    }

    /// A session, and the revision that was asked for or that a Git catalog names.
    pub(crate) async fn find(
        &self,
        session: &str,
        revision: Option<u32>,
    ) -> Result<(Catalog, Option<u32>)> {
        let (query, path) = (session.to_owned(), self.environment.absolute(session));
        self.job
            .run(move |app| match git_catalog::named_by(&app.git, &path)? {
                Some((catalog, named)) => Ok((catalog, revision.or(Some(named)))),
                None => Ok((archive::find(&app.archive, &query, &path)?, revision)),
            })
            .await
    }
}
