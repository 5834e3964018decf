//! Values that a task computes once, whichever of its threads asks first.

use std::{
    hash::Hash,
    sync::{Arc, Mutex, OnceLock},
};

use foldhash::HashMap;

use crate::{Result, locked};

/// A value that one thread computes on first use. A failure is not cached.
#[derive(Debug)]
pub struct Once<T>(OnceLock<T>, Mutex<()>);

impl<T> Default for Once<T> {
    fn default() -> Self {
        Self(OnceLock::new(), Mutex::new(()))
    }
}

impl<T> Once<T> {
    pub fn get(&self, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
        let _lock = locked(&self.1);
        match self.0.get() {
            Some(value) => Ok(value),
            None => compute().map(|value| self.0.get_or_init(|| value)),
        }
    }
}

/// A [`Once`] for each key.
pub struct Memo<K, V>(Mutex<HashMap<K, Arc<Once<Arc<V>>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V> Memo<K, V> {
    pub fn get(&self, key: K, compute: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
        let mut slots = locked(&self.0);
        let slot = Arc::clone(slots.entry(key).or_default());
        drop(slots);
        slot.get(|| compute().map(Arc::new)).cloned()
    }
}
