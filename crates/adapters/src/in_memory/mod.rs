//! An archive that lives in memory, for tests and for examples of the ports.

mod catalogs;
mod objects;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use catalogs::MemoryCatalogs;
pub use objects::MemoryObjects;

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
