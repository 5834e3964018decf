//! The handle's method for compaction.

use hoarder_application::{compaction, git_catalog};

use crate::{CompactOptions, Compaction, Hoarder, Result};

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
}
