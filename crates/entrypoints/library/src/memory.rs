//! The handle's methods for what is remembered across sessions.

use std::path::Path;

use hoarder_application::memory;

use crate::{
    Forgetting, Held, Hoarder, Learning, MemoryStatus, Recall, Recollection, Remember, Result,
};

/// Memory. It holds only what a model may see, and works on sessions as they are archived.
impl Hoarder {
    /// Learns from a session's resumed branch. One that was pruned is read from its file, or else
    /// fetched. Fails with [`Error::OptedOut`](crate::Error::OptedOut) if its project has opted out.
    pub async fn learn(&self, session: &str) -> Result<Learning> {
        let catalog = self.catalog(session).await?;
        self.with_text(catalog, |app, catalog| memory::learn(&app.memories, catalog)).await
    }

    /// Learns from every session of the user's own that has changed. It downloads nothing.
    pub async fn learn_all(&self) -> Result<Learning> {
        self.job.run(|app| memory::learn_all(&app.memories)).await
    }

    /// Finds memories, or with an empty query lists them, each with everywhere that it was said.
    pub async fn recall(&self, recall: Recall) -> Result<Recollection> {
        self.job.run(move |app| memory::recall(&app.memories, &recall)).await
    }

    /// Stores a note of the user's own. The agent's go through [`Ask::Remember`](crate::Ask::Remember).
    pub async fn remember(&self, mut note: Remember) -> Result<Held> {
        note.project = self.environment.absolute(note.project);
        self.job.run(move |app| memory::remember(&app.memories, &note, None)).await
    }

    /// Forgets for good the memory with this hash or unique hash prefix, or everything that the
    /// session `SOURCE:ID` holds so far.
    pub async fn forget(&self, target: &str) -> Result<Forgetting> {
        let target = target.to_owned();
        self.job.run(move |app| memory::forget(&app.memories, &target)).await
    }

    /// Counts all memories and those of `project`, and says whether they are up to date.
    pub async fn memory_status(&self, project: Option<&Path>) -> Result<MemoryStatus> {
        let project = project.map(Path::to_owned);
        self.job.run(move |app| memory::status(&app.memories, project.as_deref())).await
    }

    /// Whether the project that `folder` belongs to has any session or note.
    pub async fn knows_project(&self, folder: impl AsRef<Path>) -> Result<bool> {
        let folder = self.environment.absolute(folder);
        self.job.run(move |app| memory::knows_project(&app.memories, &folder)).await
    }
}
