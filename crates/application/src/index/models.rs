//! What semantic search needs from the models that it runs.

use std::path::PathBuf;

use hoarder_domain::{Digest, search::Vector};
use serde::{Deserialize, Serialize};

use crate::{Cancel, OnProgress, Result};

/// The models on this machine. Semantic search is on while some are installed.
pub trait Models: Send + Sync {
    /// The ones that are installed, if any.
    fn installed(&self) -> Result<Option<Installed>>;

    /// Installs these in place of any others, or else changes nothing. Progress is in bytes.
    fn install(
        &self,
        choice: &ModelChoice,
        cancel: &Cancel,
        on_progress: &OnProgress,
    ) -> Result<()>;

    /// Removes them.
    fn remove(&self) -> Result<()>;

    /// The vector of each text.
    fn embed(&self, model: &ModelName, texts: &[&str], effort: Effort) -> Result<Vec<Vector>>;

    /// How well each text answers `query`. Higher is better. With no texts, it only loads the model.
    fn rerank(
        &self,
        model: &ModelName,
        query: &str,
        texts: &[String],
        effort: Effort,
    ) -> Result<Vec<f32>>;
}

/// How to run a model.
#[derive(Clone, Copy)]
pub struct Effort<'a> {
    /// How many threads to use.
    pub threads: usize,
    /// Stops it between two texts.
    pub cancel: &'a Cancel,
}

/// Which models to install.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelChoice {
    /// The one that turns text into vectors.
    pub embedder: ModelSource,
    /// The one that puts the best results in order.
    pub reranker: Option<ModelSource>,
}

/// Where a model comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelSource {
    /// Download the usual one from Hugging Face, or from the mirror at this address.
    Hub(Option<String>),
    /// Copy the one in this folder.
    Folder(PathBuf),
}

/// The models that are installed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Installed {
    /// See [`ModelChoice::embedder`].
    pub embedder: ModelName,
    /// See [`ModelChoice::reranker`].
    pub reranker: Option<ModelName>,
}

/// One installed model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelName {
    /// Its name on Hugging Face, or the folder that it was copied from.
    pub name: String,
    /// The digest of its installed file.
    pub digest: Digest,
}
