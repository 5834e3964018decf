//! A reader's memory, which is saved with every batch and so must stay small.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

/// The last `N` values, by key.
#[derive(Serialize, Deserialize)]
pub struct Recent<V, const N: usize>(VecDeque<(String, V)>);

impl<V, const N: usize> Default for Recent<V, N> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<V, const N: usize> Recent<V, N> {
    pub fn put(&mut self, key: String, value: V) {
        if self.0.len() >= N {
            self.0.pop_front();
        }
        self.0.push_back((key, value));
    }

    pub fn get(&self, key: &str) -> Option<&V> {
        self.0.iter().rfind(|pair| pair.0 == key).map(|pair| &pair.1)
    }

    pub fn take(&mut self, key: &str) -> Option<V> {
        let at = self.0.iter().rposition(|pair| pair.0 == key)?;
        self.0.remove(at).map(|pair| pair.1)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.0.iter_mut().map(|pair| &mut pair.1)
    }

    /// The values, oldest first.
    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.0.iter().map(|pair| &pair.1)
    }
}
