//! Session Hoarder's ports, implemented for one outside thing in each module.

pub mod filesystem;
pub mod git;
pub mod in_memory;
#[cfg(feature = "semantic")]
pub mod models;
pub mod predecessors;
#[cfg(feature = "s3")]
pub mod s3;
pub mod setup;
pub mod sources;
pub mod sqlite;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks `mutex`, even if a thread has panicked while it held it.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
