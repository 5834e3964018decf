//! The handle's methods for summaries and briefs.

use hoarder_application::{compaction, git_catalog, handoff};

use crate::{CompactOptions, Compaction, Handoff, HandoffOptions, Hoarder, Result};

impl Hoarder {
    /// Summarises a session without a model, from what a model may see of it. Returns `None` if
    /// nothing comes before the cut. If `session` is a session file's path, it is archived first.
    pub async fn compact(
        &self,
        session: &str,
        options: CompactOptions,
    ) -> Result<Option<Compaction>> {
        let path = self.environment.absolute(session);
        let catalog = if path.is_file() {
            self.job
                .run(move |app| match git_catalog::named_by(&app.git, &path) {
                    // A Git catalog is a file too, and names a revision.
                    Ok(Some((catalog, _))) => Ok(catalog),
                    _ => compaction::archived(&app.archive, &path),
                })
                .await?
        } else {
            self.find(session, None).await?.0
        };
        self.with_text(catalog, move |app, catalog| {
            compaction::compact(&app.indexer, catalog, &options)
        })
        .await
    }

    /// Writes the brief from which another agent can carry on a session, from what a model may see of
    /// it. It first archives what the session's files have gained. It starts no agent.
    pub async fn handoff(&self, session: &str, mut options: HandoffOptions) -> Result<Handoff> {
        options.cwd = options.cwd.map(|folder| self.environment.absolute(folder));
        self.with_text(self.catalog(session).await?, move |app, catalog| {
            handoff::handoff(&app.indexer, catalog, &options)
        })
        .await
    }
}
