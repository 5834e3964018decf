//! Keeps the search index in step with the archive, reading only the bytes that are new.
//!
//! The index is derived data: losing it loses nothing, and no failure of it fails a checkpoint.
//! What it then lacks is recorded, and the next import, sweep or search catches up.

pub mod models;
pub mod ports;
pub mod semantic;

pub(crate) mod error;
mod glance;
mod links;
mod pass;
mod progress;
mod queue;
mod session;
mod titles;

use std::sync::Arc;

use hoarder_domain::archive::{Catalog, CatalogKey};

use crate::{Locks, OrLog, Result, Task, archive::Archive};

pub use error::IndexError;
pub use glance::{Glance, glance};
pub use pass::{IndexReport, Rebuild, catch_up, rebuild, record};
pub(crate) use {
    glance::{glances, peek, settle_if_idle},
    pass::{build_fallback, index_during, is_behind, is_settled, rewritten_since, update},
    progress::revision_of,
    titles::Titles,
};

/// Increase this when a reader or the tokens change, so that every session is read again.
pub(crate) const PARSER: u32 = 7;

/// How much of the start of each sidecar is searchable. Its end is in the session itself.
pub(crate) const MAX_SIDECAR_TEXT_BYTES: u64 = 4_000_000;

/// The index, as one task sees it.
#[derive(Clone)]
pub struct Indexer {
    pub(crate) task: Arc<Task>,
    pub(crate) archive: Arc<Archive>,
    pub(crate) store: Arc<dyn ports::IndexStore>,
    /// An index in memory, to search while `store` is unusable and its disk cannot be written.
    pub(crate) fallback: Arc<dyn ports::IndexStore>,
    pub(crate) models: Arc<dyn models::Models>,
    pub(crate) locks: Arc<dyn Locks>,
}

impl Indexer {
    /// A session's working folder, from the archive or else from the index.
    pub(crate) fn cwd_of(&self, catalog: &Catalog) -> Result<Option<String>> {
        Ok(self.archive.cwd_of(catalog)?.or_else(|| cwd_of(&*self.store, catalog.key())))
    }

    /// Whether a session's project allows it to be used.
    pub(crate) fn is_collected(&self, catalog: &Catalog) -> bool {
        self.cwd_of(catalog).is_ok_and(|cwd| self.archive.projects.collects(cwd.as_deref()))
            && self.archive.opted_out_elsewhere().is_ok_and(|keys| !keys.contains(catalog.key()))
    }
}

/// Only the index still knows the working folder of a pruned session that has no cached file.
pub(crate) fn cwd_of(store: &dyn ports::IndexStore, key: &CatalogKey) -> Option<String> {
    let index = store.reader().or_log("open the index")??;
    let number = index.numbers(Some(key), None, false).ok()?.into_iter().next()?;
    index.session(number).ok()?.opening.cwd
}
