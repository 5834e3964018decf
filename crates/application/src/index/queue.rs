//! The sessions that an import has saved, on their way to the index.

use std::{
    collections::VecDeque,
    path::PathBuf,
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use hoarder_domain::archive::CatalogKey;

use crate::locked;

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    filled: Condvar,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<(CatalogKey, PathBuf)>,
    closed: bool,
}

pub enum Next {
    Session(CatalogKey, PathBuf),
    /// None came in time.
    Idle,
    Closed,
}

impl Queue {
    pub fn push(&self, key: CatalogKey, path: PathBuf) {
        self.state().waiting.push_back((key, path));
        self.filled.notify_one();
    }

    pub fn next(&self, timeout: Duration) -> Next {
        let is_idle = |state: &mut State| state.waiting.is_empty() && !state.closed;
        let waited = self.filled.wait_timeout_while(self.state(), timeout, is_idle);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner).0;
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
        locked(&self.state)
    }
}
