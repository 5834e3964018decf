//! Where the tasks of a live session post their state, from which one state is made for the user.

use std::{collections::HashSet, time::Duration};

use hoarder_domain::settings::Timings;
use tokio::{sync::watch, time::Instant};

use super::{Sweep, upload::Transfer};
use crate::archive::KnownDamage;

/// What the footer shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiveState {
    /// The archive has everything.
    Current,
    /// A checkpoint or an upload is due.
    Pending,
    /// A checkpoint is running.
    Running,
    /// Something that should be archived or uploaded is not, and is being retried. Or
    /// something in the archive is damaged.
    Failed,
    /// Archiving is off here, or the session is not persisted.
    Off,
}

/// Something for the agent to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LiveEvent {
    /// The state has changed.
    State(LiveState),
    /// What is damaged and the command that mends it, in a few words, or that nothing is any more.
    Damage(Option<String>),
    /// The user should hear this. Each text comes once.
    Message(Level, String),
}

/// How much a message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Nothing is wrong.
    Info,
    /// Archiving goes on.
    Warning,
    /// Something is not archived.
    Error,
}

pub struct Board {
    posts: watch::Sender<Posts>,
    on_event: Box<dyn Fn(LiveEvent) + Send + Sync>,
}

#[derive(Clone, Default)]
pub struct Posts {
    /// The state of the live session alone, once it has been looked at.
    pub own: Option<LiveState>,
    /// Why its last checkpoint failed, or why it is off. A full disk may keep this out of the notes.
    pub reason: Option<String>,
    pub timings: Option<Timings>,
    pub sweep: Sweep,
    pub live_upload: Transfer,
    pub backlog_upload: Transfer,
    pub damage: Vec<KnownDamage>,
    /// The first checkpoint is over.
    pub started: bool,
    said: HashSet<String>,
}

impl Posts {
    pub fn state(&self) -> Option<LiveState> {
        let others_fail = matches!(self.sweep, Sweep::Failed(_))
            || self.upload_failure().is_some()
            || !self.damage.is_empty();
        let uploading = [&self.live_upload, &self.backlog_upload].contains(&&Transfer::Running);
        self.own.map(|own| match own {
            LiveState::Current | LiveState::Pending if others_fail => LiveState::Failed,
            LiveState::Current if uploading => LiveState::Pending,
            own => own,
        })
    }

    fn brief_damage(&self) -> Option<String> {
        let (first, others) = self.damage.split_first()?;
        Some(match others.len() {
            0 => first.brief(),
            more => format!("{} (+{more})", first.brief()),
        })
    }

    pub fn upload_failure(&self) -> Option<&String> {
        [&self.live_upload, &self.backlog_upload].into_iter().find_map(|transfer| match transfer {
            Transfer::Failed(reason) => Some(reason),
            _ => None,
        })
    }
}

impl Board {
    pub fn new(on_event: Box<dyn Fn(LiveEvent) + Send + Sync>) -> Self {
        Self { posts: watch::Sender::default(), on_event }
    }

    pub fn read(&self) -> Posts {
        self.posts.borrow().clone()
    }

    /// The event is sent under the lock, so that states arrive in the order in which they held.
    pub fn post(&self, change: impl FnOnce(&mut Posts)) {
        self.posts.send_modify(|posts| {
            let (before, damage) = (posts.state(), posts.brief_damage());
            change(posts);
            if posts.brief_damage() != damage {
                (self.on_event)(LiveEvent::Damage(posts.brief_damage()));
            }
            if let Some(state) = posts.state().filter(|state| Some(*state) != before) {
                (self.on_event)(LiveEvent::State(state));
            }
        });
    }

    pub fn say(&self, level: Level, text: String) {
        if self.posts.send_if_modified(|posts| posts.said.insert(text.clone())) {
            (self.on_event)(LiveEvent::Message(level, text));
        }
    }

    /// Waits for the end of the first checkpoint, but not for that of a long one.
    pub async fn started(&self) {
        let mut posts = self.posts.subscribe();
        drop(tokio::time::timeout(Duration::from_secs(1), posts.wait_for(|it| it.started)).await);
    }

    /// Ends when the shutdown timeout has passed, which may not be known yet when it begins.
    pub async fn shutdown_timeout(&self) {
        let (start, mut posts) = (Instant::now(), self.posts.subscribe());
        loop {
            let timeout = posts.borrow_and_update().timings.unwrap_or_default().shutdown_timeout;
            let left = timeout.saturating_sub(start.elapsed());
            if tokio::time::timeout(left, posts.changed()).await.is_err() {
                return;
            }
        }
    }
}
