//! The task that archives all other sessions: older ones, and those of an agent that crashed.

use std::{sync::Arc, time::Duration};

use hoarder_domain::Backoff;

use super::{Level, Shared};
use crate::{
    Error, Progress, Result,
    archive::{Outcome, Skip},
    workflows::{
        App, ImportOptions, checkpoint::update_databases_inside_pi, import::import_except,
    },
};

/// How the sweep stands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Sweep {
    /// It has not begun, or archiving is off.
    #[default]
    Idle,
    /// Another process is sweeping. This one takes over if that one stops.
    Elsewhere,
    /// It is running.
    Running(Progress),
    /// Every session that should be archived is.
    Done,
    /// Some are not, for this reason among others. It is tried again.
    Failed(String),
}

pub async fn run(shared: Arc<Shared>) {
    let progress = shared.clone();
    let job = shared.job.in_background().reporting(Arc::new(move |now| {
        progress.board.post(|posts| {
            if !matches!(posts.sweep, Sweep::Failed(_)) {
                posts.sweep = Sweep::Running(now);
            }
        });
    }));
    let mut backoff = Backoff::new(Duration::from_secs(5), Duration::from_secs(1800));

    shared.sweep_now.notified().await;
    loop {
        let own = shared.clone();
        let sweep = match job.run(move |app| sweep(app, &own)).await {
            Ok(sweep) => sweep,
            // The follower reports what the user's settings stop.
            Err(Error::Disabled(_) | Error::Settings(_)) => Sweep::Idle,
            Err(error) => Sweep::Failed(error.explained()),
        };
        if let Sweep::Failed(reason) = &sweep
            && shared.board.read().reason.is_none()
        {
            shared.board.say(Level::Error, reason.clone());
        }
        let again = if sweep == Sweep::Done { Duration::MAX } else { backoff.fail() };
        shared.board.post(|posts| posts.sweep = sweep);
        shared.uploads.backlog_now.notify_one();
        shared.check_now.notify_one();
        drop(tokio::time::timeout(again, shared.sweep_now.notified()).await);
    }
}

fn sweep(app: &App, shared: &Shared) -> Result<Sweep> {
    app.archive.projects.check_enabled()?;
    let Some(_lock) = app.locks.try_lock("sweep")? else { return Ok(Sweep::Elsewhere) };
    let live = shared.following.file.as_deref();
    let import = import_except(app, &ImportOptions::default(), live)?;
    // A failure is told when a session of that project is live.
    if shared.following.trusted {
        update_databases_inside_pi(app, import.saved_files());
    }
    // A fault in another project's settings stops archiving there, and is reported there.
    let failures = import.failures.iter().filter(|(_, it)| !matches!(it, Error::Settings(_)));
    let unread = import.checkpoints.iter().filter_map(|it| match &it.outcome {
        Outcome::Skipped(why @ Skip::Unreadable(_)) => {
            Some(format!("{}: {why}", it.path.display()))
        }
        _ => None,
    });
    let mut reasons = failures.map(|(_, error)| error.explained()).chain(unread);
    Ok(reasons.next().map_or(Sweep::Done, |first| {
        Sweep::Failed(format!("other sessions not archived: {}; {first}", reasons.count() + 1))
    }))
}
