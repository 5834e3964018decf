//! The sessions that an import has saved, on their way to the index.

use std::{
    collections::VecDeque,
    path::PathBuf,
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use hoarder_domain::archive::CatalogKey;

/// With more waiting than this, the index is behind.
const LEAD: usize = 32;
/// The longest that a worker rests, so that a locked index holds up nothing.
const REST: Duration = Duration::from_millis(250);

/// SQLite writes on one thread. If that got only an even share of a few cores, it would be left to
/// finish alone, with the other cores idle. So while the index is behind, some workers rest.
pub struct Queue {
    state: Mutex<State>,
    filled: Condvar,
    caught_up: Condvar,
    /// How many workers may rest at once.
    spare: usize,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<(CatalogKey, PathBuf)>,
    resting: usize,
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
        if state.resting < self.spare {
            state.resting += 1;
            let rested =
                self.caught_up.wait_timeout_while(state, REST, |it| it.waiting.len() > LEAD);
            rested.unwrap_or_else(PoisonError::into_inner).0.resting -= 1;
        }
    }

    pub fn next(&self, patience: Duration) -> Next {
        let is_idle = |it: &mut State| it.waiting.is_empty() && !it.closed;
        let waited = self.filled.wait_timeout_while(self.state(), patience, is_idle);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner).0;
        if state.waiting.len() <= LEAD {
            self.caught_up.notify_one();
        }
        match state.waiting.pop_front() {
            Some((key, path)) => Next::Session(key, path),
            None if state.closed => Next::Closed,
            None => Next::Idle,
        }
    }

    /// The readers end once this is dropped, by a panic too, and they have taken all that waits.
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
