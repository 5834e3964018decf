//! Brings everything in the bucket into the archive, and then indexes it and learns from it.

use std::collections::HashSet;

use hoarder_domain::archive::CatalogKey;

use super::Jobs;
use crate::{
    Error, OrLog, Result, index,
    memory::{self, Learning},
    predecessors,
    replica::{self, Downloads, MemoryTransfer, Remote},
};

/// What a pull did.
#[derive(Debug, Default)]
pub struct Pull {
    /// How many sessions the bucket has.
    pub found: usize,
    /// How many of them gained revisions here.
    pub sessions: usize,
    /// How many revisions they gained.
    pub revisions: usize,
    /// How many objects were downloaded.
    pub objects: usize,
    /// Their length as stored.
    pub bytes: u64,
    /// How many sessions were left in the bucket because they have been purged here.
    pub purged: usize,
    /// What could not be downloaded, by session. None of it stopped the rest.
    pub failures: Vec<(CatalogKey, Error)>,
    /// Read errors for objects that no readable record names.
    pub unreadable: Vec<Error>,
    /// The notes and tombstones.
    pub memory: MemoryTransfer,
    /// What was then learned from the sessions. Its failures do not fail the pull.
    pub learning: Learning,
    /// Why nothing could be learned at all.
    pub learning_failure: Option<Error>,
}

/// Pulls. A session stops before a revision whose objects the bucket has lost, unless `partial`.
pub async fn pull(jobs: &Jobs, partial: bool) -> Result<Pull> {
    let remote = Remote::selected(&jobs.replica()).await?;
    let mut downloads = replica::pull(&remote, partial).await?;
    let mut adopted = predecessors::import_bucket(&remote).await?;
    // No catalog names the objects of a session that failed, so they were tried a second time.
    let reported: HashSet<_> =
        downloads.failures.iter().map(|(_, error)| error.to_string()).collect();
    adopted.unreadable.retain(|error| !reported.contains(&error.to_string()));
    downloads.add(adopted);
    replica::record_pull(&remote, &downloads).await?;

    // If this fails, the next search catches up.
    jobs.run(|app| index::catch_up(&app.indexer)).await.or_log("index what was pulled");
    let Downloads { found, sessions, revisions, objects, bytes, purged, .. } = downloads;
    tracing::info!(sessions, revisions, bytes, failed = downloads.failures.len(), "pulled");
    let Downloads { failures, unreadable, memory, .. } = downloads;
    let mut pull = Pull {
        found,
        sessions,
        revisions,
        objects,
        bytes,
        purged,
        failures,
        unreadable,
        memory,
        ..Pull::default()
    };
    if found > purged {
        match jobs.run(|app| memory::learn_all(&app.memories)).await {
            Ok(learning) => pull.learning = learning,
            Err(error) => pull.learning_failure = Some(error),
        }
    }
    Ok(pull)
}
