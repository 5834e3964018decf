//! The tasks that keep the bucket current: one for the live session, and one for all the others.
//!
//! They share only the tracker with the checkpoint task, so no server can delay a checkpoint.

use std::sync::Arc;

use hoarder_domain::archive::CatalogKey;
use tokio::sync::{Mutex, Notify};

use super::{Level, LiveContext};
use crate::{
    Error, Result,
    decisions::Decision,
    replica::{self, BACKOFF, Backlog, Consent, Remote, Scope, Upload, is_off},
    workflows::App,
};

/// The state of one of the two uploads.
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
    /// Held while the live session is uploaded. The backlog waits for it.
    live_lock: Mutex<()>,
}

pub async fn run_live(cx: Arc<LiveContext>) {
    retry(&cx, &cx.uploads.live_now, || async { Ok(live(&cx).await?.failure().is_none()) }).await;
}

pub async fn run_backlog(cx: Arc<LiveContext>) {
    retry(&cx, &cx.uploads.backlog_now, || backlog(&cx)).await;
}

/// Each time `now` is notified, repeats `attempt` with backoff until it returns true.
async fn retry<F: Future<Output = Result<bool>>>(
    cx: &LiveContext,
    now: &Notify,
    attempt: impl Fn() -> F,
) {
    let mut backoff = BACKOFF;
    loop {
        now.notified().await;
        while !attempt().await.unwrap_or_else(|error| is_off(&error)) {
            drop(tokio::time::timeout(backoff.fail(), cx.retry_now.notified()).await);
        }
        backoff.reset();
    }
}

fn live_session(app: &App, cx: &LiveContext) -> Option<(CatalogKey, Option<String>)> {
    let cached = app.archive.cache.file(cx.following.file.as_ref()?)?;
    Some((cached.archived?.key, cached.cwd))
}

/// Uploads the live session's new revisions.
pub async fn live(cx: &Arc<LiveContext>) -> Result<Upload> {
    let _lock = cx.uploads.live_lock.lock().await;
    let set_state = |transfer| cx.tracker.update(|states| states.live_upload = transfer);
    let result = async {
        let remote = Remote::selected(&cx.job.replica()).await?;
        let (own, target) = (cx.clone(), remote.target.clone());
        let plan = cx.job.run(move |app| {
            app.archive.projects.check_enabled()?;
            let Some((key, cwd)) = live_session(app, &own) else { return Ok(Default::default()) };
            // Record the decision, so that another Pi finishes the upload if this one cannot.
            let opened = Decision::Upload(target.location().id(), key.clone());
            if !Consent::of(&app.replica, &target)?.confirmed {
                decide_once(app, &opened)?;
            }
            let mut plan = replica::plan(&app.replica, &target, &Scope::One(key, cwd))?
                .with_memory(&app.replica, &target, false)?;
            // Do not report other sessions' notes as part of this upload.
            plan.local.retain(|local| local.backlog.sessions > 0);
            Ok(plan)
        });
        let plan = plan.await?;
        if !plan.waiting.is_empty() && cx.tracker.read().live_upload == Transfer::Idle {
            set_state(Transfer::Running);
        }
        replica::upload(&remote, plan, || async {}).await
    };
    let result = result.await;
    set_state(outcome(cx, &result));
    result
}

/// Uploads the other sessions that the user has agreed to, unless another process is doing so.
async fn backlog(cx: &Arc<LiveContext>) -> Result<bool> {
    let set_state = |transfer| cx.tracker.update(|states| states.backlog_upload = transfer);
    let result = async {
        let remote = Remote::selected(&cx.job.replica()).await?;
        let (own, target) = (cx.clone(), remote.target.clone());
        let plan = cx.job.run(move |app| {
            let live = live_session(app, &own).map(|(key, _)| key);
            let (lock, plan) = replica::plan_agreed(&app.replica, &target, live)?;
            let location = target.location().id();
            let first_time = |subject| decide_once(app, &Decision::Told(subject));
            let say = |text| own.tracker.show_once(Level::Info, text);
            if !plan.unconfirmed.is_empty() && first_time(format!("backlog of {location}"))? {
                let amount = Backlog::of(&app.replica, &plan.unconfirmed)?.amount("older session");
                say(format!(
                    "{amount} not in S3, because only the sessions that you open are uploaded. \
                     `/hoarder storage s3` uploads them too"
                ));
            }
            for local in plan.local.iter().filter(|local| !local.denied) {
                if first_time(format!("{} is not in {location}", local.provider.as_str()))? {
                    say(local.to_string().replace("`hoarder ", "`/hoarder "));
                }
            }
            Ok((lock, plan))
        });
        let (_lock, plan) = plan.await?;
        if !plan.waiting.is_empty() && cx.tracker.read().backlog_upload == Transfer::Idle {
            set_state(Transfer::Running);
        }
        replica::upload(&remote, plan, || async { drop(cx.uploads.live_lock.lock().await) }).await
    };
    match result.await {
        Err(Error::Busy(_)) => {
            set_state(Transfer::Idle);
            Ok(false)
        }
        result => {
            set_state(outcome(cx, &result));
            result.map(|upload| upload.failure().is_none())
        }
    }
}

/// Records a decision, and returns whether it is new.
fn decide_once(app: &App, decision: &Decision) -> Result<bool> {
    let decisions = &app.archive.decisions;
    Ok(!decisions.holds(decision)? && decisions.set(decision, true).map(|()| true)?)
}

fn outcome(cx: &LiveContext, result: &Result<Upload>) -> Transfer {
    let error = match result {
        Ok(upload) => {
            for warning in &upload.warnings {
                let text = format!("a Git catalog was not written: {}", warning.explained());
                cx.tracker.show_once(Level::Warning, text);
            }
            upload.failure()
        }
        Err(error) => Some(error).filter(|error| !is_off(error)),
    };
    error.map(Error::explained).map_or(Transfer::Idle, |reason| {
        cx.tracker.show_once(Level::Warning, reason.clone());
        Transfer::Failed(reason)
    })
}
