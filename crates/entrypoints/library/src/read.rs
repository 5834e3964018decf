//! The handle's methods for single entries, grep and project databases.

use std::{collections::HashMap, io::Write, path::Path};

use hoarder_application::{archive, conversation, index, project, replica::Retrieval};

use crate::{
    Catalog, CatalogKey, Copies, Error, Glance, Grep, Grepped, Hoarder, ImageRef, ProjectReport,
    Result, Resumption, Sidecar, WholeEntry,
};

/// Reading without the index.
impl Hoarder {
    /// Whole entries, by their ids or unique starts of them. Their sidecars are fetched if they are
    /// only in the bucket, and so is the session if no file has it either.
    pub async fn entries(&self, session: &str, ids: &[String]) -> Result<Vec<WholeEntry>> {
        let (catalog, _) = self.find(session, None).await?;
        let read = || {
            let (catalog, ids) = (catalog.clone(), ids.to_vec());
            move |run: &_| conversation::entries(run, &catalog, &ids)
        };
        let entries = match self.job.run(read()).await {
            // The entry may be in an earlier revision that was pruned.
            Err(Error::ObjectRemote { .. } | Error::UnknownEntry { .. }) => {
                let text = catalog.revisions().iter().flat_map(|it| it.segments.clone());
                self.with_objects(Retrieval::Objects(catalog.clone(), text.collect()), read()).await
            }
            result => result,
        }?;
        let sidecars = entries.iter().flat_map(|it| &it.sidecar);
        let segments = sidecars.flat_map(|it| it.content.segments.clone()).collect();
        self.with_objects(Retrieval::Objects(catalog, segments), |_| Ok(entries)).await
    }

    /// Streams one of a session's sidecars to `out`, and gives `out` back.
    pub async fn write_sidecar<W: Write + Send + 'static>(
        &self,
        session: &Catalog,
        sidecar: Sidecar,
        mut out: W,
    ) -> Result<W> {
        let needs = Retrieval::Objects(session.clone(), sidecar.content.segments.clone());
        self.with_objects(needs, move |run| {
            conversation::write_sidecar(run, &sidecar, &mut out).map(|()| out)
        })
        .await
    }

    /// The bytes of an image, unless the session only names it. They may be anything, whatever type
    /// the session gives them. It downloads nothing.
    pub async fn image(&self, session: &Catalog, image: ImageRef) -> Result<Option<Vec<u8>>> {
        let catalog = session.clone();
        self.job.run(move |run| conversation::read_image(run, &catalog, image)).await
    }

    /// Where each of a session's revisions is kept, oldest first. It makes no request.
    pub async fn copies(&self, session: &Catalog) -> Result<Vec<Copies>> {
        let catalog = session.clone();
        self.job.run(move |run| archive::copies(run, &catalog)).await
    }

    /// How to go on with a session. Unlike [`Hoarder::resume_command`], it restores nothing.
    pub async fn resumption(&self, session: &Catalog) -> Result<Option<Resumption>> {
        let catalog = session.clone();
        self.job.run(move |run| archive::resumption(run, &catalog)).await
    }

    /// Finds the lines that match a glob pattern. It downloads nothing.
    pub async fn grep(&self, mut grep: Grep) -> Result<Grepped> {
        grep.filter.project = grep.filter.project.map(|folder| self.environment.absolute(folder));
        self.job.run(move |run| conversation::grep(run, &grep)).await
    }

    /// What the index already has of [`Hoarder::session_details`]. It neither builds the index nor
    /// waits for it, so one that is missing, locked or broken gives nothing.
    pub async fn sessions_at_a_glance(&self) -> Result<HashMap<CatalogKey, Glance>> {
        self.job.run(|run| Ok(index::glance(run))).await
    }

    /// Writes or updates `.pi/archive.db` in the project that `folder` belongs to.
    ///
    /// No other copy of SQLite in this process may have that file open.
    pub async fn write_project_database(&self, folder: impl AsRef<Path>) -> Result<ProjectReport> {
        let folder = self.environment.absolute(folder);
        self.job.run(move |run| project::write(run, &folder)).await
    }
}
