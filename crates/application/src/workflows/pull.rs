//! Brings sessions from the bucket into the archive, and then indexes them and learns from them.

use std::{
    collections::HashSet,
    time::{Duration, SystemTime},
};

use hoarder_domain::{Time, archive::CatalogKey};

use super::{App, Jobs};
use crate::{
    Error, OrLog, Result,
    archive::ports::PurgeNotice,
    index, memory, predecessors,
    replica::{self, BucketFault, Incoming, Occasion, Pull, Remote, changes::Wanted},
    words::size,
};

/// How often the background work asks the bucket what is new.
const INTERVAL: Duration = Duration::from_secs(30);

/// Pulls from the bucket. Unless `partial`, a session stops at a revision that lost objects there.
pub async fn pull(jobs: &Jobs, partial: bool) -> Result<Pull> {
    let remote = Remote::selected(&jobs.replica()).await?;
    let mut pull = replica::pull(&remote, partial).await?;
    let mut adopted = predecessors::import_bucket(&remote).await?;
    // The import retries objects that the pull failed on, so drop the duplicate errors.
    let reported: HashSet<_> = pull.failures.iter().map(|(_, error)| error.to_string()).collect();
    adopted.unreadable.retain(|error| !reported.contains(&error.to_string()));
    pull.add(adopted);
    replica::record_pull(&remote, &pull, Wanted::all()).await?;
    if pull.found > pull.purged {
        derive(jobs, &mut pull, None).await;
    }
    Ok(pull)
}

/// Pulls what other machines have added. Returns `None` if the settings leave that to [`pull`].
pub async fn receive(jobs: &Jobs, occasion: Occasion) -> Result<Option<Pull>> {
    let remote = Remote::selected(&jobs.replica()).await?;
    if !jobs.run(|app| Ok(app.task.settings.auto_pull)).await? {
        return Ok(None);
    }
    let mut pull = replica::receive(&remote, occasion).await?;
    if !pull.changed.is_empty() {
        let changed = pull.changed.clone();
        derive(jobs, &mut pull, Some(changed)).await;
    }
    Ok(Some(pull))
}

/// Updates the index, and learns from `only` some sessions or from all.
async fn derive(jobs: &Jobs, pull: &mut Pull, only: Option<Vec<CatalogKey>>) {
    // If this fails, the next search catches up.
    jobs.run(|app| index::catch_up(&app.indexer)).await.or_log("index what was pulled");
    let Pull { sessions, revisions, bytes, .. } = *pull;
    tracing::info!(sessions, revisions, bytes, failed = pull.failures.len(), "pulled");
    let learn = move |app: &App| match only {
        Some(keys) => memory::learn_each(&app.memories, &keys),
        None => memory::learn_all(&app.memories),
    };
    match jobs.run(learn).await {
        Ok(learning) => pull.learning = learning,
        Err(error) => pull.learning_failure = Some(error),
    }
}

/// The outcome of one round in the background.
pub struct Round {
    /// How many revisions came in.
    pub revisions: usize,
    /// What the user should know.
    pub messages: Vec<String>,
}

/// Brings in what is new at intervals, unless another process has just done so. It never ends.
pub async fn keep_receiving(jobs: &Jobs, mut report: impl FnMut(Round)) {
    loop {
        let (revisions, failure) = match receive_if_due(jobs).await {
            Ok(pull) => (pull.map_or(0, |pull| pull.revisions), None),
            // A laptop is often offline, and `status` tells when that lasts.
            Err(Error::Bucket(error)) if error.fault == BucketFault::Unavailable => (0, None),
            Err(Error::LargeDownload { .. }) => (0, None),
            Err(error) => (0, (!replica::is_off(&error)).then(|| error.explained())),
        };
        let mut messages = jobs.run(waiting_for_user).await.unwrap_or_default();
        messages.extend(failure);
        report(Round { revisions, messages });
        tokio::time::sleep(INTERVAL).await;
    }
}

async fn receive_if_due(jobs: &Jobs) -> Result<Option<Pull>> {
    let lock = jobs.run(|app| {
        app.archive.projects.check_enabled()?;
        let target = app.task.settings.selected_target().ok_or(Error::NotSelected)?;
        let age = |at: Time| Time::from(SystemTime::now()).millis().abs_diff(at.millis());
        let is_recent = |at| Duration::from_millis(age(at)) < INTERVAL * 9 / 10;
        match Incoming::of(&app.replica, target).pulled_at.is_some_and(is_recent) {
            true => Ok(None),
            false => app.locks.try_lock("receive"),
        }
    });
    let Some(_lock) = lock.await? else { return Ok(None) };
    receive(jobs, Occasion::Background).await
}

/// The sessions that were purged on another machine, and that this one still has.
pub fn purged_elsewhere(app: &App) -> Result<Vec<PurgeNotice>> {
    app.archive.purged_elsewhere()
}

fn waiting_for_user(app: &App) -> Result<Vec<String>> {
    let incoming = app.task.settings.selected_target().map(|it| Incoming::of(&app.replica, it));
    let large = incoming.and_then(|it| it.waiting_bytes).map(|bytes| {
        format!("{} from other machines is waiting; `hoarder pull` downloads it", size(bytes))
    });
    Ok(purged_elsewhere(app)?.iter().map(PurgeNotice::explained).chain(large).collect())
}
