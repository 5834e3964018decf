//! The tasks that keep the bucket current: one for the live session, and one for all the others.
//!
//! They share nothing with the follower but the board, so no server can delay a checkpoint.

use std::sync::Arc;

use hoarder_domain::archive::CatalogKey;
use tokio::sync::{Mutex, Notify};

use super::{Level, Shared};
use crate::{
    Error, Result,
    decisions::Decision,
    replica::{self, BACKOFF, Backlog, Consent, Remote, Scope, Upload, is_off},
    words::{count, size},
    workflows::App,
};

/// How one of the two uploads stands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Transfer {
    #[default]
    Idle,
    Running,
    Failed(String),
}

#[derive(Default)]
pub struct Uploads {
    pub live_now: Notify,
    pub backlog_now: Notify,
    /// Held while the live session goes up, which the backlog waits for.
    live_turn: Mutex<()>,
}

pub async fn run_live(shared: Arc<Shared>) {
    retry(&shared, &shared.uploads.live_now, || async {
        Ok(live(&shared).await?.failure().is_none())
    })
    .await;
}

pub async fn run_backlog(shared: Arc<Shared>) {
    retry(&shared, &shared.uploads.backlog_now, || backlog(&shared)).await;
}

/// Makes an attempt at each call of `now`, and goes on until one says that it has finished.
async fn retry<F: Future<Output = Result<bool>>>(
    shared: &Shared,
    now: &Notify,
    attempt: impl Fn() -> F,
) {
    let mut backoff = BACKOFF;
    loop {
        now.notified().await;
        while !attempt().await.unwrap_or_else(|error| is_off(&error)) {
            drop(tokio::time::timeout(backoff.fail(), shared.hurry.notified()).await);
        }
        backoff.reset();
    }
}

fn live_session(app: &App, shared: &Shared) -> Option<(CatalogKey, Option<String>)> {
    let cached = app.archive.cache.file(shared.following.file.as_ref()?)?;
    Some((cached.archived?.key, cached.cwd))
}

/// Uploads what the live session's checkpoints have made.
pub async fn live(shared: &Arc<Shared>) -> Result<Upload> {
    let _lock = shared.uploads.live_turn.lock().await;
    let post = |transfer| shared.board.post(|posts| posts.live_upload = transfer);
    let result = async {
        let remote = Remote::selected(&shared.job.replica()).await?;
        let (own, target) = (shared.clone(), remote.target.clone());
        let plan = shared.job.run(move |app| {
            app.archive.projects.check_enabled()?;
            let Some((key, cwd)) = live_session(app, &own) else { return Ok(Default::default()) };
            // Remembered, so that another Pi finishes the upload if this one cannot.
            let opened = Decision::Upload(target.location().id(), key.clone());
            if !Consent::of(&app.replica, &target)?.confirmed
                && !app.archive.decisions.holds(&opened)?
            {
                app.archive.decisions.set(&opened, true)?;
            }
            let mut plan = replica::plan(&app.replica, &target, &Scope::One(key, cwd))?
                .with_memory(&app.replica, &target, false)?;
            // Other sessions' notes are not what this upload reports on.
            plan.local.retain(|local| local.backlog.sessions > 0);
            Ok(plan)
        });
        let plan = plan.await?;
        if !plan.waiting.is_empty() && shared.board.read().live_upload == Transfer::Idle {
            post(Transfer::Running);
        }
        replica::upload(&remote, plan, || async {}).await
    };
    let result = result.await;
    post(outcome(shared, &result));
    result
}

/// Uploads the other sessions that the user has agreed to, unless another process is at it.
async fn backlog(shared: &Arc<Shared>) -> Result<bool> {
    let post = |transfer| shared.board.post(|posts| posts.backlog_upload = transfer);
    let result = async {
        let remote = Remote::selected(&shared.job.replica()).await?;
        let (own, target) = (shared.clone(), remote.target.clone());
        let plan = shared.job.run(move |app| {
            let live = live_session(app, &own).map(|(key, _)| key);
            let (turn, plan) = replica::plan_agreed(&app.replica, &target, live)?;
            let (location, say) = (target.location().id(), |text| own.board.say(Level::Info, text));
            if !plan.unagreed.is_empty() && is_news(app, format!("backlog of {location}"))? {
                say(offer(Backlog::of(&app.replica, &plan.unagreed)?));
            }
            for local in plan.local.iter().filter(|local| !local.denied) {
                if is_news(app, format!("{} is not in {location}", local.provider.as_str()))? {
                    say(local.to_string().replace("`hoarder ", "`/hoarder "));
                }
            }
            Ok((turn, plan))
        });
        let (_lock, plan) = plan.await?;
        if !plan.waiting.is_empty() && shared.board.read().backlog_upload == Transfer::Idle {
            post(Transfer::Running);
        }
        replica::upload(&remote, plan, || async { drop(shared.uploads.live_turn.lock().await) })
            .await
    };
    match result.await {
        Err(Error::Busy(_)) => {
            post(Transfer::Idle);
            Ok(false)
        }
        result => {
            post(outcome(shared, &result));
            result.map(|upload| upload.failure().is_none())
        }
    }
}

/// True only the first time for each `subject`, in any process.
fn is_news(app: &App, subject: String) -> Result<bool> {
    let told = Decision::Told(subject);
    Ok(!app.archive.decisions.holds(&told)?
        && app.archive.decisions.set(&told, true).map(|()| true)?)
}

fn offer(backlog: Backlog) -> String {
    format!(
        "{} ({}) not in S3, as only the sessions that you open are uploaded. \
         `/hoarder storage s3` uploads them too",
        count(backlog.sessions as u64, "older session"),
        size(backlog.bytes)
    )
}

fn outcome(shared: &Shared, result: &Result<Upload>) -> Transfer {
    let error = match result {
        Ok(upload) => {
            for warning in &upload.warnings {
                shared.board.say(
                    Level::Warning,
                    format!("a Git catalog was not written: {}", warning.explained()),
                );
            }
            upload.failure()
        }
        Err(error) => Some(error).filter(|error| !is_off(error)),
    };
    error.map(Error::explained).map_or(Transfer::Idle, |reason| {
        shared.board.say(Level::Warning, reason.clone());
        Transfer::Failed(reason)
    })
}
