//! The task that watches the live session's file and makes its checkpoints.

use std::{
    mem::replace,
    sync::Arc,
    time::{Duration, Instant},
};

use hoarder_domain::{Schedule, settings::Effect};
use tokio::sync::{mpsc, oneshot};

use super::{Level, LiveContext, LiveState};
use crate::{
    Error, OrLog, Result,
    archive::{self, Checkpoint, Outcome, Skip, Warning},
    decisions::Decision,
    git_catalog,
    sources::Stamp,
    workflows::App,
};

/// How often to poll the file. Pi has no event for a `!` command's result or for a label.
const POLL: Duration = Duration::from_secs(1);

pub enum Request {
    Look,
    Save(Option<oneshot::Sender<Result<Option<Checkpoint>>>>),
}

pub struct Follower {
    cx: Arc<LiveContext>,
    schedule: Schedule,
    /// The file's stamp at the last poll.
    seen: Option<Stamp>,
    /// The stamp of the user's settings file, which another process may change.
    settings_seen: Option<Stamp>,
}

impl Follower {
    pub fn new(cx: Arc<LiveContext>) -> Self {
        Self { cx, schedule: Schedule::default(), seen: None, settings_seen: None }
    }

    pub async fn run(mut self, mut inbox: mpsc::UnboundedReceiver<Request>) {
        drop(self.save().await);
        self.cx.tracker.update(|states| states.started = true);
        self.cx.sweep_now.notify_one();
        let cx = self.cx.clone();
        let warn = self.cx.job.run(move |app| warn_of_replaced_tools(app, &cx));
        warn.await.or_log("warn about the tools that Hoarder replaces");

        loop {
            let until_due = self.due().map(|due| due.saturating_duration_since(Instant::now()));
            match tokio::time::timeout(until_due.unwrap_or(POLL).min(POLL), inbox.recv()).await {
                Ok(None) => return,
                Ok(Some(Request::Save(reply))) => {
                    let result = self.save().await;
                    if let Some(reply) = reply {
                        drop(reply.send(result));
                    }
                }
                Ok(Some(Request::Look)) | Err(_) => {
                    self.poll().await;
                    if self.due().is_some_and(|due| due <= Instant::now()) {
                        drop(self.save().await);
                    }
                }
            }
        }
    }

    fn due(&self) -> Option<Instant> {
        self.schedule.due(self.cx.tracker.read().timings.unwrap_or_default().debounce)
    }

    /// Whether the session file and the settings file have changed.
    async fn changes(&mut self) -> (bool, bool) {
        let cx = self.cx.clone();
        let poll = move || {
            let ports = &cx.job.ports;
            let stamp = |path| ports.files.stamp(path).ok().flatten();
            (cx.following.file.as_deref().and_then(stamp), stamp(ports.settings_file.path()))
        };
        let (file, settings) = tokio::task::spawn_blocking(poll).await.unwrap_or_default();
        let file_changed = replace(&mut self.seen, file) != file;
        (file_changed, replace(&mut self.settings_seen, settings) != settings)
    }

    async fn poll(&mut self) {
        let (file_changed, settings_changed) = self.changes().await;
        if settings_changed {
            drop(self.save().await);
            self.follow_settings();
        } else if file_changed {
            self.schedule.changed(Instant::now());
            self.cx.tracker.update(|states| {
                if states.own == Some(LiveState::Current) {
                    states.own = Some(LiveState::Pending);
                }
            });
        }
    }

    /// Lets the other tasks see new settings, such as a bucket that is selected again.
    fn follow_settings(&self) {
        self.cx.retry_now.notify_waiters();
        self.cx.sweep_now.notify_one();
    }

    async fn save(&mut self) -> Result<Option<Checkpoint>> {
        // Take the stamps before the checkpoint, so that a write during it counts as a change.
        let (_, settings_changed) = self.changes().await;
        let cx = self.cx.clone();
        let result = self.cx.job.run(move |app| checkpoint(app, &cx)).await;

        let tracker = &self.cx.tracker;
        let (state, reason) = match &result {
            Ok(Some(Checkpoint {
                outcome:
                    Outcome::Skipped(skip @ (Skip::OptedOut(_) | Skip::Purged | Skip::SourceOff(_))),
                ..
            })) => (LiveState::Off, Some(skip.to_string())),
            Ok(None) if self.cx.following.file.is_none() => {
                (LiveState::Off, Some("this session is not saved to a file".into()))
            }
            Ok(_) => (LiveState::Current, None),
            Err(off @ Error::Disabled(_)) => (LiveState::Off, Some(off.to_string())),
            Err(error) => {
                tracker.show_once(Level::Error, error.explained());
                (LiveState::Failed, Some(error.explained()))
            }
        };
        match state {
            LiveState::Failed => self.schedule.failed(Instant::now()),
            _ => self.schedule.saved(),
        }
        tracker.update(|states| (states.own, states.reason) = (Some(state), reason));
        self.cx.uploads.live_now.notify_one();
        self.cx.index_now.notify_one();
        if settings_changed && tracker.read().started {
            self.follow_settings();
        }
        result
    }
}

/// Applies the current settings, and archives the file if there is one.
fn checkpoint(app: &App, cx: &LiveContext) -> Result<Option<Checkpoint>> {
    let LiveContext { following, tracker, .. } = cx;
    let policy = app.archive.projects.policy(following.cwd.to_str())?;
    let timings = if following.trusted { policy.timings } else { app.task.settings.timings };
    tracker.update(|states| states.timings = Some(timings));
    let problems = app.task.settings.problems.iter().chain(&policy.problems);
    for problem in problems.filter(|problem| problem.effect != Effect::StopsCollection) {
        tracker.show_once(Level::Warning, problem.to_string());
    }
    app.archive.projects.check_enabled()?;

    let Some(path) = &following.file else { return Ok(None) };
    if app.archive.sources.is_stray(app.archive.sources.pi(), path) {
        app.archive.cache.add_stray(path);
    }
    let off = archive::skip_reason(&app.archive, app.archive.sources.pi(), false);
    if off.is_some() || app.archive.sources.stamp(path)?.is_none() {
        return match off.or(policy.opted_out.clone().map(Skip::OptedOut)) {
            Some(skip) => Ok(Some(Checkpoint::skipped(path, skip))),
            None => Ok(policy.check().map(|()| None)?),
        };
    }

    if policy.opted_out.is_none() {
        tracker.update(|states| states.own = Some(LiveState::Running));
    }
    let mut checkpoint = archive::checkpoint(&app.archive, path)?;
    if following.trusted {
        git_catalog::record(&app.git, &mut checkpoint);
    }
    if let Outcome::Unchanged(saved) = &checkpoint.outcome
        && let Ok(catalog) = app.archive.catalog(&saved.key)
        && catalog.revision(saved.revision).is_some_and(|it| catalog.furthest(it).bytes > it.bytes)
    {
        let text = format!(
            "this session was continued on another machine, and this file lacks that part. \
             Run `/hoarder restore {}` before you continue",
            saved.session.id
        );
        tracker.show_once(Level::Warning, text);
    }
    // Missing sidecars are too common after a reboot to warn about. The status counts them.
    let is_shown =
        |warning: &&Warning| !matches!(warning, Warning::Sidecar(..) | Warning::Settings(_));
    for warning in checkpoint.warnings.iter().filter(is_shown) {
        tracker.show_once(Level::Warning, format!("this session: {warning}"));
    }
    Ok(Some(checkpoint))
}

/// Warns, once for each, about installed tools that Hoarder replaces.
fn warn_of_replaced_tools(app: &App, cx: &LiveContext) -> Result<()> {
    if app.archive.projects.check_enabled().is_err() {
        return Ok(());
    }
    for tool in app.predecessors.installed() {
        let told = Decision::Told(tool.name.into());
        if !app.archive.decisions.holds(&told)? {
            let (name, removal) = (tool.name, tool.removal);
            let text = format!("{name} is still installed and should be removed: {removal}");
            cx.tracker.show_once(Level::Warning, text);
            app.archive.decisions.set(&told, true)?;
        }
    }
    Ok(())
}
