//! The task that archives all other sessions: older ones, and those of an agent that crashed.

use std::{sync::Arc, time::Duration};

use hoarder_domain::Backoff;

use super::{Level, LiveContext};
use crate::{
    Error, Progress, Result,
    archive::Skip,
    workflows::{
        App, ImportOptions, checkpoint::update_databases_inside_pi, import::import_except,
    },
};

/// The state of the sweep, which archives the sessions that are not open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Sweep {
    /// The sweep has not begun, or archiving is off.
    #[default]
    Idle,
    /// Another process is sweeping. This one takes over if that one stops.
    Elsewhere,
    /// The sweep is running.
    Running(Progress),
    /// Every session that should be archived has been.
    Done,
    /// Some sessions are not archived, with one of the reasons. The sweep will be retried.
    Failed(String),
}

pub async fn run(cx: Arc<LiveContext>) {
    let progress = cx.clone();
    let job = cx.job.in_background().reporting(Arc::new(move |now| {
        progress.tracker.update(|states| {
            if !matches!(states.sweep, Sweep::Failed(_)) {
                states.sweep = Sweep::Running(now);
            }
        });
    }));
    let mut backoff = Backoff::new(Duration::from_secs(5), Duration::from_secs(1800));

    cx.sweep_now.notified().await;
    loop {
        let own = cx.clone();
        let sweep = match job.run(move |app| sweep(app, &own)).await {
            Ok(sweep) => sweep,
            // The checkpoint task already reports that the settings have turned archiving off.
            Err(Error::Disabled(_) | Error::Settings(_)) => Sweep::Idle,
            Err(error) => Sweep::Failed(error.explained()),
        };
        if let Sweep::Failed(reason) = &sweep
            && cx.tracker.read().reason.is_none()
        {
            cx.tracker.show_once(Level::Error, reason.clone());
        }
        let again = if sweep == Sweep::Done { Duration::MAX } else { backoff.fail() };
        cx.tracker.update(|states| states.sweep = sweep);
        cx.uploads.backlog_now.notify_one();
        cx.check_now.notify_one();
        cx.receive_now.notify_one();
        drop(tokio::time::timeout(again, cx.sweep_now.notified()).await);
    }
}

fn sweep(app: &App, cx: &LiveContext) -> Result<Sweep> {
    app.archive.projects.check_enabled()?;
    let Some(_lock) = app.locks.try_lock("sweep")? else { return Ok(Sweep::Elsewhere) };
    let live = cx.following.file.as_deref();
    let import = import_except(app, &ImportOptions::default(), live)?;
    // Ignore failures here. They are reported when a session of that project is open.
    if cx.following.trusted {
        update_databases_inside_pi(app, import.saved_files());
    }
    // Invalid settings in another project stop archiving there, and are reported there.
    let failures = import.failures.iter().filter(|(_, error)| !matches!(error, Error::Settings(_)));
    let unread = import.skipped().filter(|(_, why)| matches!(why, Skip::Unreadable(_)));
    let unread = unread.map(|(path, why)| format!("{}: {why}", path.display()));
    let mut reasons = failures.map(|(_, error)| error.explained()).chain(unread);
    Ok(reasons.next().map_or(Sweep::Done, |first| {
        Sweep::Failed(format!("other sessions not archived: {}; {first}", reasons.count() + 1))
    }))
}
