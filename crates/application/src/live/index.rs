//! The task that indexes the live session, apart from the follower so that it delays no checkpoint.

use std::sync::Arc;

use super::Shared;
use crate::{Error, Result, archive::Policy, index};

pub async fn run(shared: Arc<Shared>) {
    loop {
        shared.index_now.notified().await;
        // A failure is noted for the next search, which says so if it cannot catch up either.
        if let Err(Error::IndexCorrupt(_)) = live(&shared).await {
            drop(shared.job.in_background().run(index::catch_up).await);
        }
    }
}

/// Indexes what the live session's checkpoints have added.
pub async fn live(shared: &Shared) -> Result<()> {
    let Some(path) = shared.following.file.clone() else { return Ok(()) };
    let update = shared.job.run(move |run| {
        Policy::check_global(&run.settings)?;
        let archived = run.notes.source(&path).and_then(|note| note.archived);
        archived.map_or(Ok(()), |archived| index::update(run, &archived.key, &path).map(drop))
    });
    update.await
}
