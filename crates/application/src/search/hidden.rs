//! What the index says must be kept from a model.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use hoarder_domain::{archive::CatalogKey, conversation::ModelView, search::EntryKey};

use super::with_index;
use crate::{Result, archive::Run, conversation::Step, index::ports::IndexReader};

/// The entries of one session that a model may not see, because of it or of another session that
/// holds the same entries.
#[derive(Clone, Debug, Default)]
pub struct Hidden {
    /// The ids of private commands, and of what a context edit hides or replaces.
    pub veiled: BTreeSet<String>,
    /// The ids of those that a rewrite removed, by fingerprint, since an edited entry keeps its id.
    pub removed: BTreeMap<i64, String>,
}

impl Hidden {
    /// Whether a rewrite removed the entry, here or where it was copied.
    pub fn is_removed(&self, step: &Step) -> bool {
        step.standing.is_removed()
            || (!self.removed.is_empty() && self.removed.contains_key(&step.entry.fingerprint()))
    }

    /// Whether any entry with this id is hidden.
    pub fn has_id(&self, id: &str) -> bool {
        self.veiled.contains(id) || self.removed.values().any(|removed| removed == id)
    }
}

/// What is hidden of one session.
pub fn hidden_in(run: &Run, session: &CatalogKey) -> Result<Hidden> {
    let hidden = with_index(run, |index| {
        let numbers = index.numbers(Some(session), None, false)?;
        let by_session = by_session(index, |number| numbers.contains(&number))?;
        Ok(by_session.into_values().next().unwrap_or_default())
    });
    Ok(hidden?.0)
}

/// What is hidden of the `wanted` sessions, by their numbers.
pub fn by_session(
    index: &dyn IndexReader,
    wanted: impl Fn(i64) -> bool,
) -> Result<HashMap<i64, Hidden>> {
    let mut all = HashMap::<_, Hidden>::new();
    for key in veiled(index, &index.copies()?)?.into_iter().filter(|key| wanted(key.session())) {
        all.entry(key.session()).or_default().veiled.insert(index.entry(key)?.id);
    }
    for key in index.removed()?.into_iter().filter(|key| wanted(key.session())) {
        let entry = index.entry(key)?;
        all.entry(key.session()).or_default().removed.insert(entry.fingerprint, entry.id);
    }
    Ok(all)
}

/// The entries whose own text is veiled, in their session or as a copy in any other.
pub fn veiled(
    index: &dyn IndexReader,
    copies: &HashMap<EntryKey, EntryKey>,
) -> Result<HashSet<EntryKey>> {
    let mut veiled = HashSet::new();
    for of_session in index.veils()?.chunk_by(|a, b| a.0.session() == b.0.session()) {
        let view =
            ModelView::new(of_session.iter().map(|(_, id, veil)| (id.as_str(), veil.clone())));
        for id in view.veiled() {
            veiled.extend(index.named(of_session[0].0.session(), id)?);
        }
    }
    let originals: HashSet<_> = veiled.iter().map(|key| *copies.get(key).unwrap_or(key)).collect();
    veiled.extend(
        copies.iter().filter(|(_, original)| originals.contains(original)).map(|(copy, _)| *copy),
    );
    veiled.extend(originals);
    Ok(veiled)
}
