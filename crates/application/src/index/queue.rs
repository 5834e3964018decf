//! The sessions that an import has saved, on their way to the index.

use std::{
    collections::VecDeque,
    path::PathBuf,
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use hoarder_domain::archive::CatalogKey;

/// With more waiting than this, the index is behind.
const MAX_WAITING: usize = 32;
/// The longest that a worker pauses, so that a locked index blocks nothing.
const MAX_PAUSE: Duration = Duration::from_millis(250);

/// SQLite writes on one thread. With only an even share of a few cores, it would be left to finish
/// alone while the other cores idle. So some workers pause while the index is behind.
pub struct Queue {
    state: Mutex<State>,
    filled: Condvar,
    caught_up: Condvar,
    /// How many workers may pause at once.
    spare: usize,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<(CatalogKey, PathBuf)>,
    paused: usize,
    closed: bool,
}

pub enum Next {
    Session(CatalogKey, PathBuf),
    /// None came in time.
    Idle,
    Closed,
}

impl Queue {
    pub fn new(spare: usize) -> Self {
        Self { state: Mutex::default(), filled: Condvar::new(), caught_up: Condvar::new(), spare }
    }

    /// Called after a checkpoint's commit, and with none of its locks.
    pub fn push(&self, key: CatalogKey, path: PathBuf) {
        let mut state = self.state();
        state.waiting.push_back((key, path));
        self.filled.notify_one();
        if state.paused < self.spare {
            state.paused += 1;
            let waited = self
                .caught_up
                .wait_timeout_while(state, MAX_PAUSE, |it| it.waiting.len() > MAX_WAITING);
            waited.unwrap_or_else(PoisonError::into_inner).0.paused -= 1;
        }
    }

    pub fn next(&self, timeout: Duration) -> Next {
        let is_idle = |state: &mut State| state.waiting.is_empty() && !state.closed;
        let waited = self.filled.wait_timeout_while(self.state(), timeout, is_idle);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner).0;
        if state.waiting.len() <= MAX_WAITING {
            self.caught_up.notify_one();
        }
        match state.waiting.pop_front() {
            Some((key, path)) => Next::Session(key, path),
            None if state.closed => Next::Closed,
            None => Next::Idle,
        }
    }

    /// Returns a guard that closes the queue, even on a panic. The readers then drain it and end.
    pub fn open(&self) -> impl Drop {
        struct Open<'a>(&'a Queue);
        impl Drop for Open<'_> {
            fn drop(&mut self) {
                self.0.state().closed = true;
                self.0.filled.notify_all();
            }
        }
        Open(self)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
