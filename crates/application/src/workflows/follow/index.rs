//! The task that indexes the live session, apart from the follower so that it delays no checkpoint.

use std::sync::Arc;

use super::{Level, Shared};
use crate::{Error, OrLog, Result, index, workflows::checkpoint::update_databases_inside_pi};

pub async fn run(shared: Arc<Shared>) {
    loop {
        shared.index_now.notified().await;
        // A failure is noted for the next search, which says so if it cannot catch up either.
        if let Err(Error::IndexCorrupt(_)) = live(&shared).await {
            shared
                .job
                .in_background()
                .run(|app| index::catch_up(&app.indexer))
                .await
                .or_log("rebuild the index");
        }
    }
}

/// Indexes what the live session's checkpoints have added.
pub async fn live(shared: &Shared) -> Result<()> {
    let Some(path) = shared.following.file.clone() else { return Ok(()) };
    let trusted = shared.following.trusted;
    let update = shared.job.run(move |app| {
        app.archive.projects.check_enabled()?;
        let key = app.archive.key_of_file(&path);
        let indexed = key.map_or(Ok(()), |key| index::update(&app.indexer, &key, &path).map(drop));
        Ok((indexed, update_databases_inside_pi(app, trusted.then_some(&*path))))
    });
    let (indexed, failures) = update.await?;
    for failure in failures.iter().filter(|it| !matches!(it, Error::Cancelled)) {
        shared.board.say(Level::Warning, failure.explained());
    }
    indexed
}
