//! The handle's method for compaction.

use hoarder_application::compaction;

use crate::{CompactOptions, Compaction, Hoarder, Result};

impl Hoarder {
    /// Summarises a session without a model, from what a model may see of it. Returns `None` if
    /// nothing comes before the cut. If `session` is a session file's path, it is archived first.
    pub async fn compact(
        &self,
        session: &str,
        options: CompactOptions,
    ) -> Result<Option<Compaction>> {
        let (found, path) = (self.find(session, None).await, self.environment.absolute(session));
        let catalog = match found {
            // A Git catalog is a file too, and names a revision.
            Ok((catalog, Some(_))) => catalog,
            _ if path.is_file() => {
                self.job.run(move |app| compaction::archived(&app.archive, &path)).await?
            }
            found => found?.0,
        };
        self.with_text(catalog, move |app, catalog| {
            compaction::compact(&app.indexer, catalog, &options)
        })
        .await
    }
}
