//! The handle's methods for reading what sessions say.

use std::io::Write;

use hoarder_application::{conversation, replica::Retrieval, search, workflows::App};

use crate::{
    CallRecord, CallRef, Catalog, CatalogKey, Conversation, Error, Export, Grep, Grepped, Hoarder,
    ImageRef, IndexedSession, Outline, Result, Round, Secrets, SessionFilter, Sidecar, StepReader,
    Stub, WholeEntry,
};

/// Reading from the archive itself.
impl Hoarder {
    /// Reads a whole session. One that was pruned is read from its file, or else fetched.
    pub async fn conversation(&self, session: &str) -> Result<Conversation> {
        let catalog = self.catalog(session).await?;
        self.with_text(catalog, |app, catalog| search::load(&app.indexer, catalog)).await
    }

    /// Like [`Hoarder::conversation`], in a few hundred bytes for each entry.
    /// [`Hoarder::with_steps`] gives the text.
    pub async fn outline(&self, session: &str) -> Result<Outline> {
        let catalog = self.catalog(session).await?;
        self.with_text(catalog, |app, catalog| search::outline(&app.indexer, catalog)).await
    }

    /// Runs `read` on a blocking thread, with an outline's session and a reader of its steps.
    pub async fn with_steps<T: Send + 'static>(
        &self,
        outline: Outline,
        read: impl FnOnce(&Conversation<Stub>, StepReader<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.job.run(move |app| conversation::with_steps(&app.archive, outline, read)).await
    }

    /// The archived session that this one was forked from, or whose subagent it is. It does not
    /// wait for the index.
    pub async fn parent(&self, session: CatalogKey) -> Result<Option<IndexedSession>> {
        self.job.run(move |app| Ok(search::parent(&app.indexer, session))).await
    }

    /// Reads a session in a form that can be shared: the resumed branch, or `all_branches`, with
    /// recognisable secrets masked and without the text that a rewrite removed.
    pub async fn export(&self, session: &str, all_branches: bool) -> Result<Export> {
        let catalog = self.catalog(session).await?;
        self.with_text(catalog, move |app, catalog| {
            search::export(&app.indexer, catalog, all_branches)
        })
        .await
    }

    /// The round that an entry belongs to. It downloads nothing.
    pub async fn round(&self, session: &str, entry: String) -> Result<Round> {
        let catalog = self.catalog(session).await?;
        let round = self.job.run(move |app| {
            let round = conversation::load(&app.archive, &catalog)?.round(&entry);
            round.ok_or(Error::UnknownEntry { session: catalog.session().id.clone(), entry })
        });
        round.await
    }

    /// Whole entries, by their ids or unique id prefixes. Their sidecars are fetched if they are
    /// only in the bucket, and so is the session if no file has it either.
    pub async fn entries(&self, session: &str, ids: &[String]) -> Result<Vec<WholeEntry>> {
        let catalog = self.catalog(session).await?;
        let read = || {
            let (catalog, ids) = (catalog.clone(), ids.to_vec());
            move |app: &App| conversation::entries(&app.archive, &catalog, &ids)
        };
        let entries = match self.job.run(read()).await {
            // The entry may be in an earlier revision that was pruned.
            Err(Error::ObjectRemote { .. } | Error::UnknownEntry { .. }) => {
                let text =
                    catalog.revisions().iter().flat_map(|revision| revision.segments.clone());
                self.with_objects(Retrieval::Objects(catalog.clone(), text.collect()), read()).await
            }
            result => result,
        }?;
        let sidecars = entries.iter().flat_map(|entry| &entry.sidecar);
        let segments = sidecars.flat_map(|sidecar| sidecar.content.segments.clone()).collect();
        self.with_objects(Retrieval::Objects(catalog, segments), |_| Ok(entries)).await
    }

    /// Streams one of a session's sidecars to `out`, and returns `out`.
    pub async fn write_sidecar<W: Write + Send + 'static>(
        &self,
        session: &Catalog,
        sidecar: Sidecar,
        mut out: W,
    ) -> Result<W> {
        let needs = Retrieval::Objects(session.clone(), sidecar.content.segments.clone());
        self.with_objects(needs, move |app| {
            conversation::write_sidecar(&app.archive, &sidecar, &mut out).map(|()| out)
        })
        .await
    }

    /// The bytes of an image, unless the session only links to it. They may be anything, whatever
    /// type the session declares. A pruned session is read from its file, or else fetched.
    pub async fn image(&self, session: &Catalog, image: ImageRef) -> Result<Option<Vec<u8>>> {
        self.with_revision(session.clone(), Some(image.revision()), move |app, catalog| {
            conversation::read_image(&app.archive, catalog, image)
        })
        .await
    }

    /// What the agent recorded about a call beside its result, such as the line numbers of an edit.
    /// A pruned session is read from its file, or else fetched.
    pub async fn call_record(&self, session: &Catalog, call: CallRef) -> Result<CallRecord> {
        self.with_text(session.clone(), move |app, catalog| {
            conversation::read_call_record(&app.archive, catalog, &call)
        })
        .await
    }

    /// Finds the lines that match a glob pattern, in all the text of every revision. It downloads nothing.
    pub async fn grep(&self, grep: Grep) -> Result<Grepped> {
        self.job
            .run(move |app| {
                conversation::grep(&app.archive, &grep, search::list(&app.indexer, &grep.filter)?)
            })
            .await
    }

    /// Like [`Hoarder::grep`], for a regular expression in the syntax of the `regex` crate.
    pub async fn grep_regex(&self, grep: Grep) -> Result<Grepped> {
        self.job
            .run(move |app| {
                conversation::grep_regex(
                    &app.archive,
                    &grep,
                    search::list(&app.indexer, &grep.filter)?,
                )
            })
            .await
    }

    /// Lists where recognisable secrets sit, in all the text of every revision. It downloads nothing.
    pub async fn secrets(&self, filter: SessionFilter) -> Result<Secrets> {
        self.job
            .run(move |app| {
                conversation::secrets(&app.archive, search::list(&app.indexer, &filter)?)
            })
            .await
    }

    /// Like [`Hoarder::secrets`], for one session.
    pub async fn secrets_in(&self, session: &str) -> Result<Secrets> {
        let catalog = self.catalog(session).await?;
        self.job.run(move |app| conversation::secrets_in(&app.archive, &catalog)).await
    }
}
