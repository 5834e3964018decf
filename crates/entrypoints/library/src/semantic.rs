//! The handle's methods for semantic search, and the models of a build without it.

use std::{sync::Arc, time::Duration};

use hoarder_adapters::filesystem::Disk;
use hoarder_application::index::{models::Models, semantic};

use crate::{Hoarder, ModelChoice, ModelSource, Result, SemanticStatus};

/// Semantic search. While it is on, every search and every recall uses it.
impl Hoarder {
    /// Turns it on by installing its models. Nothing else in Hoarder downloads a model. Progress is
    /// in bytes.
    ///
    /// The text is then embedded by [`embed`](Self::embed), or in the background of
    /// [`watch`](Self::watch) and [`follow`](Self::follow).
    pub async fn enable_semantic(&self, mut choice: ModelChoice) -> Result<()> {
        for source in choice.reranker.iter_mut().chain([&mut choice.embedder]) {
            if let ModelSource::Folder(folder) = source {
                *folder = self.environment.absolute(&folder);
            }
        }
        self.job.run(move |app| semantic::enable(&app.indexer, &choice)).await
    }

    /// Turns it off, removes its models and erases the vectors.
    pub async fn disable_semantic(&self) -> Result<()> {
        self.job.run(|app| semantic::disable(&app.indexer)).await
    }

    /// Its models and how far embedding has come, unless it is off.
    pub async fn semantic_status(&self) -> Result<Option<SemanticStatus>> {
        self.job.run(|app| semantic::status(&app.indexer)).await
    }

    /// Embeds the text that is waiting, until that is done or `time` is up. It returns at once while
    /// semantic search is off, or another process is embedding.
    pub async fn embed(&self, time: Duration) -> Result<()> {
        self.job.run(move |app| semantic::embed(&app.indexer, time)).await
    }
}

#[cfg(feature = "semantic")]
pub(crate) fn models(disk: Arc<Disk>) -> Arc<dyn Models> {
    Arc::new(hoarder_adapters::models::LocalModels::new(disk))
}

#[cfg(not(feature = "semantic"))]
pub(crate) fn models(_: Arc<Disk>) -> Arc<dyn Models> {
    Arc::new(absent::Absent)
}

#[cfg(not(feature = "semantic"))]
mod absent {
    use hoarder_application::{
        Cancel, Error, OnProgress, Result,
        index::models::{Effort, Installed, ModelChoice, ModelName, Models},
    };
    use hoarder_domain::search::Vector;

    pub struct Absent;

    fn refuse<T>() -> Result<T> {
        Err(Error::Refused("this program was built without the feature `semantic`".into()))
    }

    impl Models for Absent {
        fn installed(&self) -> Result<Option<Installed>> {
            Ok(None)
        }

        fn install(&self, _: &ModelChoice, _: &Cancel, _: &OnProgress) -> Result<()> {
            refuse()
        }

        fn remove(&self) -> Result<()> {
            refuse()
        }

        fn embed(&self, _: &ModelName, _: &[&str], _: Effort) -> Result<Vec<Vector>> {
            refuse()
        }

        fn rerank(&self, _: &ModelName, _: &str, _: &[String], _: Effort) -> Result<Vec<f32>> {
            refuse()
        }
    }
}
