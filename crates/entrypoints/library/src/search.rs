//! The handle's methods for the index and the project databases.

use std::{collections::HashMap, path::Path};

use hoarder_application::{index, memory, project, search};

use crate::{
    Activity, Browse, Browsed, CatalogKey, Facets, Found, Glance, GroupBy, Hoarder, IndexReport,
    IndexedSession, ProjectReport, Rebuild, Result, Search, Stats, Totals, Within,
};

/// Searching. An index that is missing, outdated or corrupt is built on the way.
impl Hoarder {
    /// Finds entries or sessions, including those that were deleted or pruned. It downloads nothing.
    pub async fn search(&self, mut search: Search) -> Result<Found> {
        search.within = self.resolved_within(search.within);
        self.job.run(move |run| search::search(run, &search)).await
    }

    /// Brings the index up to date, as any search would first do, unless another process is at it.
    pub async fn catch_up(&self) -> Result<()> {
        self.job.run(search::catch_up).await
    }

    /// Up to `limit` sessions, last written first, and whether the index is still being built.
    pub async fn recent(
        &self,
        within: Within,
        limit: usize,
    ) -> Result<(Vec<IndexedSession>, bool)> {
        let within = self.resolved_within(within);
        self.job.run(move |run| search::recent(run, &within, false, limit)).await
    }

    /// One page of the list of sessions, searched, filtered and sorted.
    pub async fn browse(&self, browse: Browse) -> Result<Browsed> {
        self.job.run(move |run| search::browse(run, &browse)).await
    }

    /// The agents, folders and models that the list can be filtered by.
    pub async fn facets(&self) -> Result<Facets> {
        self.job.run(search::facets).await
    }

    /// Sums up sessions, messages, tokens and cost. An entry that a fork copied counts once.
    pub async fn stats(&self, within: Within, by: Option<GroupBy>) -> Result<Stats> {
        let within = self.resolved_within(within);
        self.job.run(move |run| search::stats(run, &within, by)).await
    }

    /// Reads once what [`Hoarder::stats`] sums up, for several breakdowns of it.
    pub async fn activity(&self, within: Within) -> Result<Activity> {
        let within = self.resolved_within(within);
        self.job.run(move |run| search::activity(run, &within)).await
    }

    /// Each session's title and totals.
    pub async fn session_details(&self) -> Result<HashMap<CatalogKey, (IndexedSession, Totals)>> {
        self.job.run(search::session_details).await
    }

    /// What the index already has of [`Hoarder::session_details`]. It neither builds the index nor
    /// waits for it, so one that is missing, locked or broken gives nothing.
    pub async fn sessions_at_a_glance(&self) -> Result<HashMap<CatalogKey, Glance>> {
        self.job.run(|run| Ok(index::glance(run))).await
    }

    /// Makes the index again from the archive alone. It downloads nothing, so sessions that are only
    /// in a bucket keep the rows that they have. Sessions that were learned are learned again.
    pub async fn rebuild_index(&self, which: Rebuild) -> Result<IndexReport> {
        let rebuild = self.job.run(move |run| {
            let report = index::rebuild(run, &which)?;
            memory::relearn(run).map(|()| report)
        });
        rebuild.await
    }

    /// Writes or updates `.pi/archive.db` in the project that `folder` belongs to.
    ///
    /// No other copy of SQLite in this process may have that file open.
    pub async fn write_project_database(&self, folder: impl AsRef<Path>) -> Result<ProjectReport> {
        let folder = self.environment.absolute(folder);
        self.job.run(move |run| project::write(run, &folder)).await
    }

    fn resolved_within(&self, within: Within) -> Within {
        Within { project: within.project.map(|folder| self.environment.absolute(folder)), ..within }
    }
}
