//! Turns semantic search on and off, and gives the index's conversation text its vectors.
//!
//! New text waits in a queue in the index, so embedding can stop at any time, and any process can
//! go on with it.

use std::time::{Duration, Instant};

use hoarder_domain::{
    conversation::ModelView,
    search::{Vector, passages_to_embed},
};

use super::{
    Indexer,
    models::{Effort, Installed, ModelChoice, ModelName},
};
use crate::{Error, OrLog, Progress, Result};

const LOCK: &str = "embed";
/// How much text is embedded between two commits. It is about a second's work for one core.
const BATCH_BYTES: usize = 24_000;
/// A search first embeds what is waiting if that is at most this many entries, up to this much text.
const FEW_ENTRIES: usize = 32;
const FEW_BYTES: usize = 4_000;

/// The state of semantic search while it is on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SemanticStatus {
    /// Its models.
    pub models: Installed,
    /// How much of the index has vectors.
    pub coverage: Coverage,
    /// Some process is embedding right now.
    pub is_embedding: bool,
}

/// How many of the entries with conversation text have their vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// Those that do not have them yet.
    pub waiting: usize,
    /// All of them.
    pub total: usize,
}

impl Coverage {
    /// The share that has them, rounded down.
    pub fn percent(self) -> usize {
        (100 * self.total.saturating_sub(self.waiting)).checked_div(self.total).unwrap_or(100)
    }
}

/// Installs the models. It embeds nothing.
pub fn enable(indexer: &Indexer, choice: &ModelChoice) -> Result<()> {
    indexer.models.install(choice, &indexer.task.cancel, &*indexer.task.on_progress)
}

/// Removes the models and erases the vectors.
pub fn disable(indexer: &Indexer) -> Result<()> {
    let cancel = &indexer.task.cancel;
    indexer.models.remove()?;
    if indexer.store.bytes() == 0 {
        return Ok(());
    }
    // Whoever is embedding stops after its batch, as the models are gone.
    let _lock = indexer.locks.lock(LOCK, cancel)?;
    let drop_vectors = || {
        let mut writer = indexer.store.writer(cancel)?;
        writer.set_embedder(None)?;
        writer.commit()?;
        drop(writer);
        indexer.store.erase(&[], cancel)
    };
    reset_if_corrupt(indexer, drop_vectors())
}

/// Empties a corrupt index, which the next search then builds again.
fn reset_if_corrupt(indexer: &Indexer, result: Result<()>) -> Result<()> {
    let Err(Error::IndexCorrupt(reason)) = result else { return result };
    tracing::warn!(reason, "the index is corrupt, and has been emptied");
    indexer.store.set_behind(true);
    indexer.store.reset()
}

/// The state of semantic search, unless it is off.
pub fn status(indexer: &Indexer) -> Result<Option<SemanticStatus>> {
    let Some(models) = indexer.models.installed()? else { return Ok(None) };
    let coverage = match indexer.store.reader()? {
        Some(index) => {
            Coverage { waiting: index.waiting(models.embedder.digest)?, total: index.texts()? }
        }
        None => Coverage::default(),
    };
    let is_embedding =
        coverage.waiting > 0 && indexer.locks.try_lock(LOCK).is_ok_and(|lock| lock.is_none());
    Ok(Some(SemanticStatus { models, coverage, is_embedding }))
}

/// Embeds what is waiting, until that is done or `time` is up. It does nothing while
/// semantic search is off, or another process is embedding.
pub fn embed(indexer: &Indexer, time: Duration) -> Result<()> {
    if waiting(indexer)?.is_none() {
        return Ok(());
    }
    let Some(_lock) = indexer.locks.try_lock(LOCK)? else { return Ok(()) };
    let (start, total) = (Instant::now(), indexer.store.reader()?.map_or(Ok(0), |it| it.texts())?);
    while let Some((embedder, left)) = waiting(indexer)?
        && start.elapsed() < time
    {
        (indexer.task.on_progress)(Progress { done: total.saturating_sub(left), total });
        reset_if_corrupt(indexer, embed_batch(indexer, &embedder, BATCH_BYTES))?;
    }
    Ok(())
}

/// Embeds the last few turns, so that a search need not leave them out.
pub(crate) fn embed_latest(indexer: &Indexer) {
    let attempt = || {
        if let Some((embedder, ..=FEW_ENTRIES)) = waiting(indexer)?
            && let Some(_lock) = indexer.locks.try_lock(LOCK)?
        {
            embed_batch(indexer, &embedder, FEW_BYTES)?;
        }
        Ok::<_, Error>(())
    };
    attempt().or_log("embed the latest entries");
}

/// If any entries are waiting: the model to embed them with, and how many they are.
fn waiting(indexer: &Indexer) -> Result<Option<(ModelName, usize)>> {
    let Some(Installed { embedder, .. }) = indexer.models.installed()? else { return Ok(None) };
    let count = indexer.store.reader()?.map_or(Ok(0), |index| index.waiting(embedder.digest))?;
    Ok((count > 0).then_some((embedder, count)))
}

fn embed_batch(indexer: &Indexer, embedder: &ModelName, bytes: usize) -> Result<()> {
    let _span = tracing::debug_span!("embed").entered();
    let mut writer = indexer.store.writer(&indexer.task.cancel)?;
    writer.set_embedder(Some(embedder.digest))?;
    // Other processes may write while the model runs.
    writer.commit()?;
    let mut batch = writer.to_embed(bytes)?;
    let masked: Vec<_> = batch.iter().map(|entry| ModelView::masked(&entry.text)).collect();
    let passages: Vec<_> = masked.iter().map(|text| passages_to_embed(text)).collect();
    let vectors = indexer.models.embed(embedder, &passages.concat(), indexer.effort())?;
    let mut vectors = vectors.iter().map(Vector::to_bytes);
    for (entry, passages) in batch.iter_mut().zip(&passages) {
        entry.vectors = vectors.by_ref().take(passages.len()).flatten().collect();
    }
    writer.put_vectors(embedder.digest, &batch)?;
    writer.commit()
}

impl Indexer {
    /// A thread for each core, or a single one in the background.
    pub(crate) fn effort(&self) -> Effort<'_> {
        Effort { threads: self.task.workers.div_ceil(2), cancel: &self.task.cancel }
    }
}
