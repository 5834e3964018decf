//! Brings everything in the bucket into the archive, and then indexes it and learns from it.

use std::collections::HashSet;

use super::Jobs;
use crate::{
    OrLog, Result, index, memory, predecessors,
    replica::{self, Pull, Remote},
};

/// Pulls from the bucket. Unless `partial`, a session stops at a revision that lost objects there.
pub async fn pull(jobs: &Jobs, partial: bool) -> Result<Pull> {
    let remote = Remote::selected(&jobs.replica()).await?;
    let mut pull = replica::pull(&remote, partial).await?;
    let mut adopted = predecessors::import_bucket(&remote).await?;
    // The import retries objects that the pull failed on, so drop the duplicate errors.
    let reported: HashSet<_> = pull.failures.iter().map(|(_, error)| error.to_string()).collect();
    adopted.unreadable.retain(|error| !reported.contains(&error.to_string()));
    pull.add(adopted);
    replica::record_pull(&remote, &pull).await?;

    // If this fails, the next search catches up.
    jobs.run(|app| index::catch_up(&app.indexer)).await.or_log("index what was pulled");
    let Pull { sessions, revisions, bytes, .. } = pull;
    tracing::info!(sessions, revisions, bytes, failed = pull.failures.len(), "pulled");
    if pull.found > pull.purged {
        match jobs.run(|app| memory::learn_all(&app.memories)).await {
            Ok(learning) => pull.learning = learning,
            Err(error) => pull.learning_failure = Some(error),
        }
    }
    Ok(pull)
}
