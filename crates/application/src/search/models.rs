//! Tells which recorded names mean one model.

use std::collections::{BTreeSet, HashMap};

use hoarder_domain::prices::{model_key, without_date};
use itertools::Itertools;

use crate::index::ports::Tally;

/// For each `provider/id` in some tallies, the one name that stands for its model: the shortest id,
/// without a snapshot's date.
pub struct ModelNames<'a>(HashMap<&'a str, &'a str>);

impl<'a> ModelNames<'a> {
    pub fn of(tallies: &'a [Tally]) -> Self {
        let recorded = tallies.iter().filter_map(|tally| tally.model.as_deref()).dedup().unique();
        let mut names = HashMap::new();
        for spellings in recorded.into_group_map_by(|name| model_key(name)).into_values() {
            let ids =
                spellings.iter().map(|name| name.rsplit_once('/').map_or(*name, |(_, id)| id));
            let shortest = ids
                .map(|id| without_date(id).unwrap_or(id))
                .min_by_key(|id| (id.len(), *id))
                .unwrap_or_default();
            names.extend(spellings.into_iter().map(|name| (name, shortest)));
        }
        Self(names)
    }

    /// The name of a tally's model.
    pub fn name(&self, tally: &Tally) -> Option<&'a str> {
        self.0.get(tally.model.as_deref()?).copied()
    }

    /// The name of the model that `asked` is any name of.
    pub fn find(&self, asked: &str) -> Option<&'a str> {
        let key = model_key(asked);
        self.0.values().copied().find(|name| model_key(name) == key)
    }

    pub fn all(&self) -> BTreeSet<String> {
        self.0.values().map(|name| (*name).into()).collect()
    }
}
