//! The task that watches the live session's file and makes its checkpoints.

use std::{
    mem::replace,
    sync::Arc,
    time::{Duration, Instant},
};

use hoarder_domain::{Schedule, settings::Effect};
use tokio::sync::{mpsc, oneshot};

use super::{Level, LiveState, Shared};
use crate::{
    Error, OrLog, Result,
    archive::{self, Checkpoint, Outcome, Skip, Warning},
    decisions::Decision,
    git_catalog,
    sources::Stamp,
    workflows::App,
};

/// How often the file is looked at. Pi has no event for a `!` command's result or for a label.
const POLL: Duration = Duration::from_secs(1);

pub enum Request {
    Look,
    Save(Option<oneshot::Sender<Result<Option<Checkpoint>>>>),
}

pub struct Follower {
    shared: Arc<Shared>,
    schedule: Schedule,
    /// The file's state when it was last looked at.
    seen: Option<Stamp>,
    /// The same for the user's settings, which another process may change.
    settings_seen: Option<Stamp>,
}

impl Follower {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self { shared, schedule: Schedule::default(), seen: None, settings_seen: None }
    }

    pub async fn run(mut self, mut inbox: mpsc::UnboundedReceiver<Request>) {
        drop(self.save().await);
        self.shared.board.post(|posts| posts.started = true);
        self.shared.sweep_now.notify_one();
        let shared = self.shared.clone();
        self.shared
            .job
            .run(move |app| name_replaced_tools(app, &shared))
            .await
            .or_log("name the replaced tools");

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
                    self.look().await;
                    if self.due().is_some_and(|due| due <= Instant::now()) {
                        drop(self.save().await);
                    }
                }
            }
        }
    }

    fn due(&self) -> Option<Instant> {
        self.schedule.due(self.shared.board.read().timings.unwrap_or_default().debounce)
    }

    /// Looks at both files, and says whether each has changed.
    async fn changes(&mut self) -> (bool, bool) {
        let shared = self.shared.clone();
        let look = move || {
            let ports = &shared.job.ports;
            let stamp = |path| ports.files.stamp(path).ok().flatten();
            (shared.following.file.as_deref().and_then(stamp), stamp(ports.settings_file.path()))
        };
        let (file, settings) = tokio::task::spawn_blocking(look).await.unwrap_or_default();
        (
            replace(&mut self.seen, file) != file,
            replace(&mut self.settings_seen, settings) != settings,
        )
    }

    async fn look(&mut self) {
        let (file_changed, settings_changed) = self.changes().await;
        if settings_changed {
            drop(self.save().await);
            self.follow_settings();
        } else if file_changed {
            self.schedule.changed(Instant::now());
            self.shared.board.post(|posts| {
                if posts.own == Some(LiveState::Current) {
                    posts.own = Some(LiveState::Pending);
                }
            });
        }
    }

    /// Lets the other tasks see new settings, such as a bucket that is selected again.
    fn follow_settings(&self) {
        self.shared.hurry.notify_waiters();
        self.shared.sweep_now.notify_one();
    }

    async fn save(&mut self) -> Result<Option<Checkpoint>> {
        // Before the checkpoint, so that a write during it counts as a change.
        let (_, settings_changed) = self.changes().await;
        let shared = self.shared.clone();
        let result = self.shared.job.run(move |app| checkpoint(app, &shared)).await;

        let board = &self.shared.board;
        let (state, reason) = match &result {
            Ok(Some(Checkpoint {
                outcome:
                    Outcome::Skipped(skip @ (Skip::OptedOut(_) | Skip::Purged | Skip::SourceOff(_))),
                ..
            })) => (LiveState::Off, Some(skip.to_string())),
            Ok(None) if self.shared.following.file.is_none() => {
                (LiveState::Off, Some("this session is not saved to a file".into()))
            }
            Ok(_) => (LiveState::Current, None),
            Err(off @ Error::Disabled(_)) => (LiveState::Off, Some(off.to_string())),
            Err(error) => {
                board.say(Level::Error, error.explained());
                (LiveState::Failed, Some(error.explained()))
            }
        };
        match state {
            LiveState::Failed => self.schedule.failed(Instant::now()),
            _ => self.schedule.saved(),
        }
        board.post(|posts| (posts.own, posts.reason) = (Some(state), reason));
        self.shared.uploads.live_now.notify_one();
        self.shared.index_now.notify_one();
        if settings_changed && board.read().started {
            self.follow_settings();
        }
        result
    }
}

/// Reads the settings afresh, and archives the file if there is one.
fn checkpoint(app: &App, shared: &Shared) -> Result<Option<Checkpoint>> {
    let Shared { following, board, .. } = shared;
    let policy = app.archive.projects.policy(following.cwd.to_str())?;
    let timings = if following.trusted { policy.timings } else { app.task.settings.timings };
    board.post(|posts| posts.timings = Some(timings));
    let problems = app.task.settings.problems.iter().chain(&policy.problems);
    for problem in problems.filter(|problem| problem.effect != Effect::StopsCollection) {
        board.say(Level::Warning, problem.to_string());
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
        board.post(|posts| posts.own = Some(LiveState::Running));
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
             Run `/hoarder restore {}` before you go on",
            saved.session.id
        );
        board.say(Level::Warning, text);
    }
    // Sidecars that a reboot removed are too common to interrupt for. The status counts them.
    let loud = |it: &&Warning| !matches!(it, Warning::Sidecar(..) | Warning::Settings(_));
    for warning in checkpoint.warnings.iter().filter(loud) {
        board.say(Level::Warning, format!("this session: {warning}"));
    }
    Ok(Some(checkpoint))
}

/// Says, once for each, that a tool which Hoarder replaces should be removed.
fn name_replaced_tools(app: &App, shared: &Shared) -> Result<()> {
    if app.archive.projects.check_enabled().is_err() {
        return Ok(());
    }
    for tool in app.predecessors.installed() {
        let told = Decision::Told(tool.name.into());
        if !app.archive.decisions.holds(&told)? {
            let (name, removal) = (tool.name, tool.removal);
            let text = format!("{name} is still installed and should be removed: {removal}");
            shared.board.say(Level::Warning, text);
            app.archive.decisions.set(&told, true)?;
        }
    }
    Ok(())
}
