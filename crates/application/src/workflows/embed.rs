//! The task that embeds new text for semantic search while Pi or a watcher runs.

use std::time::Duration;

use hoarder_domain::Backoff;

use super::Jobs;
use crate::{OrLog, index::semantic};

/// How often to look for text that is waiting, which any process may have indexed.
const POLL: Duration = Duration::from_secs(5);

/// Never ends. Failures are only logged, as every search reports what it had to leave out.
pub async fn keep_embedding(job: Jobs) {
    let (job, mut backoff) = (job.in_background(), Backoff::new(POLL, Duration::from_secs(1800)));
    let mut pause = POLL;
    loop {
        tokio::time::sleep(pause).await;
        let embedded = job.run(|app| Ok(semantic::embed(&app.indexer, Duration::MAX))).await;
        // Settings that cannot be read are reported by the checkpoints.
        pause = match embedded.unwrap_or(Ok(())).or_log("embed text for semantic search") {
            Some(()) => {
                backoff.reset();
                POLL
            }
            None => backoff.fail(),
        };
    }
}
