//! The handle's methods for the index and the project databases.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use hoarder_application::{index, memory, project_database, search};

use crate::{
    Activity, Browse, Browsed, CatalogKey, Facets, Found, Glance, GroupBy, Hoarder, IndexReport,
    IndexedSession, Listed, Listing, Period, ProjectFiles, ProjectReport, Rebuild, Result, Search,
    SessionFilter, Stats, Totals, Within,
};

/// Searching. An index that is missing, outdated or corrupt is built on the way.
impl Hoarder {
    /// Finds entries or sessions, including those that were deleted or pruned. It downloads nothing.
    pub async fn search(&self, search: Search) -> Result<Found> {
        self.job.run(move |app| search::search(&app.indexer, &search)).await
    }

    /// Brings the index up to date, as a search does first, unless another process is doing so.
    pub async fn catch_up(&self) -> Result<()> {
        self.job.run(|app| search::catch_up(&app.indexer)).await
    }

    /// Up to `limit` sessions, last written first and without their subagents, and whether the
    /// index is still being built.
    pub async fn recent(
        &self,
        within: Within,
        limit: usize,
    ) -> Result<(Vec<IndexedSession>, bool)> {
        self.job.run(move |app| search::recent(&app.indexer, &within, false, limit)).await
    }

    /// The one session that `name` matches among those begun in the folder `cwd`. The name is an
    /// id, `SOURCE:ID`, or a unique start or end of an id. Extra roots are left out.
    pub async fn session_in_folder(&self, name: &str, cwd: &str) -> Result<IndexedSession> {
        let (name, cwd) = (name.to_owned(), cwd.to_owned());
        self.job.run(move |app| search::session_in_folder(&app.indexer, &name, cwd)).await
    }

    /// One page of the list of sessions, searched, filtered and sorted.
    pub async fn browse(&self, browse: Browse) -> Result<Browsed> {
        self.job.run(move |app| search::browse(&app.indexer, &browse)).await
    }

    /// A number that changes when a session is added, grows or goes. It is far quicker than the list.
    pub async fn list_version(&self) -> Result<u64> {
        self.job.run(|app| search::list_version(&app.indexer)).await
    }

    /// The folders that a project's sessions worked in, and the files that they changed. `project` is
    /// its whole name.
    pub async fn project_files(&self, project: String) -> Result<ProjectFiles> {
        self.job.run(move |app| search::project_files(&app.indexer, &project)).await
    }

    /// The sources, projects, folders and models that the list can be filtered by.
    pub async fn facets(&self) -> Result<Facets> {
        self.job.run(|app| search::facets(&app.indexer)).await
    }

    /// Sums up sessions, messages, tokens and cost. An entry that a fork copied counts once.
    pub async fn stats(&self, within: Within, by: Option<GroupBy>) -> Result<Stats> {
        self.stats_during(Period::default(), within, by).await
    }

    /// Like [`Hoarder::stats`], for the entries that were written during `period`.
    pub async fn stats_during(
        &self,
        period: Period,
        within: Within,
        by: Option<GroupBy>,
    ) -> Result<Stats> {
        self.job.run(move |app| search::stats(&app.indexer, &within, period, by)).await
    }

    /// A session with its subagents and their totals, if it has any. It does not wait for the index.
    pub async fn subagents(&self, session: CatalogKey) -> Result<Option<Listed>> {
        self.job.run(move |app| Ok(search::subagents(&app.indexer, session))).await
    }

    /// A folder of the project that has this name or folder. Fails with
    /// [`Error::UnknownProject`](crate::Error::UnknownProject) if there is none and never was.
    pub async fn project_folder(&self, project: PathBuf) -> Result<PathBuf> {
        self.job.run(move |app| search::project_folder(&app.indexer, &project)).await
    }

    /// Reads once what [`Hoarder::stats`] sums up, for several breakdowns of it.
    pub async fn activity(&self, within: Within) -> Result<Activity> {
        self.job.run(move |app| search::activity(&app.indexer, &within, Period::default())).await
    }

    /// Each session's title and totals.
    pub async fn session_details(&self) -> Result<HashMap<CatalogKey, (IndexedSession, Totals)>> {
        self.job.run(|app| search::session_details(&app.indexer)).await
    }

    /// What the index already has of [`Hoarder::session_details`]. It neither builds the index nor
    /// waits for it, so the result is empty if that is missing, locked or broken.
    pub async fn sessions_at_a_glance(&self) -> Result<HashMap<CatalogKey, Glance>> {
        self.job.run(|app| Ok(index::glance(&app.indexer))).await
    }

    /// [`Hoarder::sessions`] and [`Hoarder::sessions_at_a_glance`] together, for a list that shows only
    /// the latest `limit` sessions, with or without subagents. To be quick, it may leave out the others.
    pub async fn first_sessions(
        &self,
        filter: SessionFilter,
        limit: usize,
    ) -> Result<(Listing, HashMap<CatalogKey, Glance>)> {
        self.job.run(move |app| search::first_page(&app.indexer, &filter, limit)).await
    }

    /// Rebuilds the index from the archive alone. It downloads nothing, so sessions that are only
    /// in a bucket keep the rows that they have. Sessions that were learned are learned again.
    pub async fn rebuild_index(&self, which: Rebuild) -> Result<IndexReport> {
        let rebuild = self.job.run(move |app| {
            let report = index::rebuild(&app.indexer, &which)?;
            memory::relearn(&app.memories).map(|()| report)
        });
        rebuild.await
    }

    /// Writes or updates `.pi/archive.db` in the project that `folder` belongs to.
    ///
    /// No other copy of SQLite in this process may have that file open.
    pub async fn write_project_database(&self, folder: impl AsRef<Path>) -> Result<ProjectReport> {
        let folder = self.environment.absolute(folder);
        self.job.run(move |app| project_database::write(&app.databases, &folder)).await
    }
}
