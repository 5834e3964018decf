//! A stand-in for the agent, which follows a session and records what it is told.

use std::{
    fs::File,
    path::Path,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use serde_json::Value;
use session_hoarder::{Following, Hoarder, Level, LiveEvent, LiveSession, LiveState, Sweep, Time};

use crate::support::{World, read, write};

/// Long enough for a busy machine. A test that passes never waits for this.
pub const PATIENCE: Duration = Duration::from_secs(60);
/// Milliseconds that no test outlasts.
pub const NEVER: u64 = 3_600_000;

pub struct Agent {
    pub live: LiveSession,
    events: Arc<Mutex<Vec<LiveEvent>>>,
}

impl Agent {
    pub fn start(hoarder: &Hoarder, following: Following) -> Self {
        let events = Arc::new(Mutex::new(Vec::new()));
        let sink = events.clone();
        let live = hoarder.follow(following, move |event| sink.lock().unwrap().push(event));
        Self { live, events }
    }

    pub fn states(&self) -> Vec<LiveState> {
        let state = |event: &LiveEvent| match event {
            LiveEvent::State(state) => Some(*state),
            _ => None,
        };
        self.events.lock().unwrap().iter().filter_map(state).collect()
    }

    pub fn messages(&self) -> Vec<(Level, String)> {
        let message = |event: &LiveEvent| match event {
            LiveEvent::Message(level, text) => Some((*level, text.clone())),
            _ => None,
        };
        self.events.lock().unwrap().iter().filter_map(message).collect()
    }

    /// What the footer says is damaged.
    pub fn damage(&self) -> Option<String> {
        let damage = |event: &LiveEvent| match event {
            LiveEvent::Damage(text) => Some(text.clone()),
            _ => None,
        };
        self.events.lock().unwrap().iter().filter_map(damage).next_back().flatten()
    }

    pub async fn reaches(&self, state: LiveState) {
        until(&format!("{state:?}"), async || self.states().last() == Some(&state)).await;
    }

    pub async fn sweep_is(&self, wanted: impl Fn(&Sweep) -> bool) {
        until("the sweep", async || wanted(&self.live.status().await.unwrap().sweep)).await;
    }
}

impl World {
    pub fn following(&self, file: &Path) -> Following {
        Following { file: Some(file.to_owned()), cwd: self.project(), trusted: true }
    }

    pub fn follow(&self, file: &Path) -> Agent {
        Agent::start(&self.hoarder(), self.following(file))
    }

    pub async fn revisions(&self, id: &str) -> usize {
        self.catalog(id).await.revisions().len()
    }

    /// Sets back every time in a file of `cache/health`, as if so many days had passed.
    pub fn let_days_pass(&self, file: &Path, days: i64) {
        let mut findings: Value = serde_json::from_slice(&read(file)).unwrap();
        for value in findings.as_object_mut().unwrap().values_mut() {
            if let Some(time) = value.as_str().and_then(|text| text.parse::<Time>().ok()) {
                *value = Time::from_millis(time.millis() - days * 86_400_000).to_string().into();
            }
        }
        write(file, findings.to_string());
    }

    /// Takes the lock of an archived session, as another process would, until it is dropped.
    pub fn hold_lock(&self, id: &str) -> File {
        let lock =
            format!("locks/session-{}.lock", session_hoarder::Digest::of(id).number() & 1023);
        let file = File::open(self.archive().join(lock)).unwrap();
        file.lock().unwrap();
        file
    }
}

pub async fn until(wanted: &str, mut holds: impl AsyncFnMut() -> bool) {
    let start = Instant::now();
    while !holds().await {
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {wanted}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}
