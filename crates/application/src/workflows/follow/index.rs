//! The task that indexes the live session. It is separate so that it never delays a checkpoint.

use std::sync::Arc;

use super::{Level, LiveContext};
use crate::{Error, OrLog, Result, index, workflows::checkpoint::update_databases_inside_pi};

pub async fn run(cx: Arc<LiveContext>) {
    loop {
        cx.index_now.notified().await;
        // A failure is recorded for the next search, which warns if it cannot catch up either.
        if let Err(Error::IndexCorrupt(_)) = live(&cx).await {
            let job = cx.job.in_background();
            job.run(|app| index::catch_up(&app.indexer)).await.or_log("rebuild the index");
        }
    }
}

/// Indexes what the live session's checkpoints have added.
pub async fn live(cx: &LiveContext) -> Result<()> {
    let Some(path) = cx.following.file.clone() else { return Ok(()) };
    let trusted = cx.following.trusted;
    let update = cx.job.run(move |app| {
        app.archive.projects.check_enabled()?;
        let key = app.archive.key_of_file(&path);
        let indexed = key.map_or(Ok(()), |key| index::update(&app.indexer, &key, &path).map(drop));
        Ok((indexed, update_databases_inside_pi(app, trusted.then_some(&*path))))
    });
    let (indexed, failures) = update.await?;
    for failure in failures.iter().filter(|error| !matches!(error, Error::Cancelled)) {
        cx.tracker.show_once(Level::Warning, failure.explained());
    }
    indexed
}
