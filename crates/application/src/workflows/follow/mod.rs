//! Keeps the archive current while an agent runs: its live session first, then all the others.

mod checkpoints;
mod health;
mod index;
mod receive;
mod status;
mod sweep;
mod tracker;
mod upload;

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
};

pub use status::LiveStatus;
pub use sweep::Sweep;
use tokio::{
    sync::{Notify, mpsc, oneshot},
    task::JoinSet,
};
use tracker::Tracker;
pub use tracker::{Level, LiveEvent, LiveState};

use self::checkpoints::{Follower, Request};
use super::{Jobs, embed::keep_embedding};
use crate::{
    Error, Result,
    archive::Checkpoint,
    locked,
    replica::{Upload, is_off},
};

/// The session that an agent has open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Following {
    /// The session's file, which need not exist yet. `None` if the session is not saved to a file.
    pub file: Option<PathBuf>,
    /// The session's working folder.
    pub cwd: PathBuf,
    /// Whether the agent trusts the project in this run. If not, the project's timing settings are
    /// ignored and it gets no Git catalog. Its opt-out is handled the same either way.
    pub trusted: bool,
}

/// Archives one session as it changes, in the background. Dropping it stops all of its work.
pub struct LiveSession {
    cx: Arc<LiveContext>,
    requests: mpsc::UnboundedSender<Request>,
    /// The live session's own tasks. They outlive the others, for the last checkpoint and upload.
    follower: Mutex<JoinSet<()>>,
    others: Mutex<JoinSet<()>>,
}

/// What the tasks of one live session share.
struct LiveContext {
    job: Jobs,
    following: Following,
    tracker: Tracker,
    /// Starts or retries the sweep.
    sweep_now: Notify,
    /// Starts indexing the live session.
    index_now: Notify,
    /// Starts or repeats the health check.
    check_now: Notify,
    /// Starts looking for other machines' uploads.
    receive_now: Notify,
    uploads: upload::Uploads,
    /// Cuts short the pause after a failed upload.
    retry_now: Notify,
}

impl LiveSession {
    /// Makes a checkpoint, which recovers what a crash left unsaved, and then archives the other
    /// sessions. Returns at once, and needs a Tokio runtime with timers.
    pub fn start(
        job: &Jobs,
        following: Following,
        on_event: impl Fn(LiveEvent) + Send + Sync + 'static,
    ) -> Self {
        tracing::info!(file = ?following.file, "following a session");
        let tracker = Tracker::new(Box::new(on_event));
        let cx = Arc::new(LiveContext {
            job: job.inside_pi(),
            following,
            tracker,
            uploads: Default::default(),
            sweep_now: Notify::new(),
            index_now: Notify::new(),
            check_now: Notify::new(),
            receive_now: Notify::new(),
            retry_now: Notify::new(),
        });
        let (requests, inbox) = mpsc::unbounded_channel();
        let (mut follower, mut others) = (JoinSet::new(), JoinSet::new());
        follower.spawn(Follower::new(cx.clone()).run(inbox));
        follower.spawn(upload::run_live(cx.clone()));
        others.spawn(index::run(cx.clone()));
        others.spawn(upload::run_backlog(cx.clone()));
        others.spawn(receive::run(cx.clone()));
        others.spawn(health::run(cx.clone()));
        others.spawn(keep_embedding(cx.job.clone()));
        others.spawn(sweep::run(cx.clone()));
        Self { cx, requests, follower: Mutex::new(follower), others: Mutex::new(others) }
    }

    /// Signals that the file may have changed. Without this, polling finds changes within a second.
    pub fn touch(&self) {
        drop(self.requests.send(Request::Look));
    }

    /// Asks for a checkpoint now, without waiting for it.
    pub fn save(&self) {
        drop(self.requests.send(Request::Save(None)));
    }

    /// Makes a checkpoint now, unless the session has no file yet, and retries what has failed.
    pub async fn sync(&self) -> Result<Option<Checkpoint>> {
        let result = self.checkpoint().await;
        self.cx.sweep_now.notify_one();
        self.cx.retry_now.notify_waiters();
        result
    }

    /// Archives and indexes the latest entries, so that a search finds them. A failure shows in the
    /// state, and the search then uses what is already indexed.
    pub async fn refresh(&self) {
        drop(self.checkpoint().await);
        drop(index::live(&self.cx).await);
    }

    /// Uploads this session's revisions now. Returns `None` if the settings allow no upload.
    pub async fn upload(&self) -> Result<Option<Upload>> {
        match upload::live(&self.cx).await {
            Err(error) if is_off(&error) => Ok(None),
            result => result.map(Some),
        }
    }

    /// The state of the session and the archive.
    pub async fn status(&self) -> Result<LiveStatus> {
        self.cx.tracker.started().await;
        let cx = self.cx.clone();
        self.cx.job.run(move |app| LiveStatus::of(app, &cx)).await
    }

    /// Stops the sweep and makes a last checkpoint and upload, which are cancelled at the shutdown
    /// timeout. The next live session finishes whatever is left.
    pub async fn close(&self) {
        let take = |tasks: &Mutex<JoinSet<()>>| std::mem::take(&mut *locked(tasks));
        drop(take(&self.others));
        let _follower = take(&self.follower);
        tokio::select! {
            _ = async { (self.checkpoint().await, tokio::join!(self.upload(), index::live(&self.cx))) } => {}
            () = self.cx.tracker.shutdown_timeout() => tracing::warn!("the last checkpoint or upload did not finish within the shutdown timeout"),
        }
    }

    async fn checkpoint(&self) -> Result<Option<Checkpoint>> {
        let (reply, result) = oneshot::channel();
        drop(self.requests.send(Request::Save(Some(reply))));
        result.await.unwrap_or(Err(Error::Cancelled))
    }
}
