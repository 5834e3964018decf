//! The prices that the user gave.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{
    Rates,
    name::{Name, folded},
};

/// Rates by `model` or `provider/model`.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct OwnPrices {
    /// By the folded key, each with the key as it was written.
    models: BTreeMap<String, (String, Rates)>,
}

impl OwnPrices {
    pub fn insert(&mut self, key: &str, rates: Rates) {
        self.models.insert(folded(key), (key.into(), rates));
    }

    pub fn get(&self, key: &str) -> Option<Rates> {
        self.models.get(&folded(key)).map(|(_, rates)| *rates)
    }

    /// As in the settings file.
    pub fn json(&self) -> Value {
        self.models.values().map(|(key, rates)| (key, json!(rates))).collect()
    }

    /// The rates under the most specific key that fits.
    pub(super) fn find(&self, name: &Name) -> Option<Rates> {
        if self.models.is_empty() {
            return None;
        }
        let Name { provider, path, recorded, .. } = name;
        let starts = [&format!("{provider}/{path}"), &format!("{provider}/"), path, ""];
        starts.into_iter().find_map(|start| {
            let mut models = [recorded.as_str()].into_iter().chain(name.spellings());
            models.find_map(|model| self.get(&format!("{start}{model}")))
        })
    }
}
