//! Combines the states of a live session's tasks into the one state that the user sees.

use std::{collections::HashSet, time::Duration};

use hoarder_domain::settings::Timings;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::{sync::watch, time::Instant};

use super::{Sweep, upload::Transfer};
use crate::archive::KnownDamage;

/// What the footer shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum LiveState {
    /// The archive has everything.
    Current,
    /// A checkpoint or an upload is due.
    Pending,
    /// A checkpoint is running.
    Running,
    /// A checkpoint or an upload has failed and is being retried, or the archive is damaged.
    Failed,
    /// Archiving is off here, or the session is not saved to a file.
    Off,
}

/// Something for the agent to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LiveEvent {
    /// The state has changed.
    State(LiveState),
    /// A short description of the damage and its repair command, or `None` once it is gone.
    Damage(Option<String>),
    /// A message for the user. Each text is sent once.
    Message(Level, String),
}

/// How much a message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Level {
    /// Nothing is wrong.
    Info,
    /// Archiving continues.
    Warning,
    /// Something is not archived.
    Error,
}

pub struct Tracker {
    states: watch::Sender<TaskStates>,
    on_event: Box<dyn Fn(LiveEvent) + Send + Sync>,
}

#[derive(Clone, Default)]
pub struct TaskStates {
    /// The state of the live session alone, once it is known.
    pub own: Option<LiveState>,
    /// Why the last checkpoint failed, or why archiving is off. Kept here too, as a full disk
    /// cannot cache it.
    pub reason: Option<String>,
    pub timings: Option<Timings>,
    pub sweep: Sweep,
    pub live_upload: Transfer,
    pub backlog_upload: Transfer,
    pub damage: Vec<KnownDamage>,
    /// The first checkpoint has finished.
    pub started: bool,
    sent_messages: HashSet<String>,
}

impl TaskStates {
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

impl Tracker {
    pub fn new(on_event: Box<dyn Fn(LiveEvent) + Send + Sync>) -> Self {
        Self { states: watch::Sender::default(), on_event }
    }

    pub fn read(&self) -> TaskStates {
        self.states.borrow().clone()
    }

    /// Applies `change`, and sends any events under the lock so that they arrive in order.
    pub fn update(&self, change: impl FnOnce(&mut TaskStates)) {
        self.states.send_modify(|states| {
            let (before, damage) = (states.state(), states.brief_damage());
            change(states);
            if states.brief_damage() != damage {
                (self.on_event)(LiveEvent::Damage(states.brief_damage()));
            }
            if let Some(state) = states.state().filter(|state| Some(*state) != before) {
                (self.on_event)(LiveEvent::State(state));
            }
        });
    }

    pub fn show_once(&self, level: Level, text: String) {
        if self.states.send_if_modified(|states| states.sent_messages.insert(text.clone())) {
            (self.on_event)(LiveEvent::Message(level, text));
        }
    }

    /// Waits up to a second for the first checkpoint to end.
    pub async fn started(&self) {
        let mut states = self.states.subscribe();
        drop(tokio::time::timeout(Duration::from_secs(1), states.wait_for(|it| it.started)).await);
    }

    /// Waits for the shutdown timeout, whose value may only become known during the wait.
    pub async fn shutdown_timeout(&self) {
        let (start, mut states) = (Instant::now(), self.states.subscribe());
        loop {
            let timeout = states.borrow_and_update().timings.unwrap_or_default().shutdown_timeout;
            let left = timeout.saturating_sub(start.elapsed());
            if tokio::time::timeout(left, states.changed()).await.is_err() {
                return;
            }
        }
    }
}
