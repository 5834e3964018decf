//! What the index says must be kept from a model.

use std::collections::{HashMap, HashSet};

use hoarder_domain::{
    archive::{Catalog, CatalogKey},
    conversation::ModelView,
    search::EntryKey,
};

use super::with_index;
use crate::{
    Error, Result,
    archive::stored_header,
    conversation::{self, Export, Hidden, Viewed},
    decisions::Decision,
    index::{Indexer, ports::IndexReader},
};

/// Fails if no model may see the session at all.
pub fn check_visible(indexer: &Indexer, catalog: &Catalog) -> Result<()> {
    if indexer.archive.decisions.holds(&Decision::Deleted(catalog.key().clone()))? {
        return Err(Error::Refused("the user has deleted that session".into()));
    }
    if indexer.archive.purges.is_announced(catalog.key())? {
        return Err(Error::Refused("the user has purged that session on another machine".into()));
    }
    if !indexer.is_collected(catalog) {
        return Err(Error::Refused(
            "that session's project has opted out, so its history is not available".into(),
        ));
    }
    Ok(())
}

/// Fails for a fork while the index is first being built, as only the index knows what was removed
/// from the session that it copied.
pub fn check_fork_is_known(indexer: &Indexer, catalog: &Catalog) -> Result<()> {
    let header = stored_header(&indexer.archive, catalog, catalog.current());
    if header.is_some_and(|header| header.forked) && !hidden_in(indexer, catalog.key())?.1 {
        return Err(still_being_built());
    }
    Ok(())
}

fn still_being_built() -> Error {
    Error::Refused(
        "the search index is still being built; try again when the import has finished".into(),
    )
}

/// Reads a session as a model may see it. It downloads nothing.
pub fn view(indexer: &Indexer, catalog: &Catalog) -> Result<Viewed> {
    let session = conversation::load(&indexer.archive, catalog)?;
    Ok(Viewed::of(session, hidden_in(indexer, catalog.key())?.0))
}

/// Exports the branch that is resumed, or `all_branches`. It downloads nothing.
pub fn export(indexer: &Indexer, catalog: &Catalog, all_branches: bool) -> Result<Export> {
    let session = super::load(indexer, catalog)?;
    let (hidden, unchecked) = match hidden_in(indexer, catalog.key()) {
        Ok((hidden, is_built)) => (hidden, (!is_built).then(still_being_built)),
        Err(Error::Cancelled) => return Err(Error::Cancelled),
        Err(error) => (Hidden::default(), Some(error)),
    };
    Ok(conversation::export(session, &hidden, unchecked, all_branches))
}

/// What is hidden of one session, and whether the index has once read every session.
fn hidden_in(indexer: &Indexer, session: &CatalogKey) -> Result<(Hidden, bool)> {
    let hidden = with_index(indexer, |index| {
        let numbers = index.numbers(Some(session), None, false)?;
        let by_session = by_session(index, |number| numbers.contains(&number))?;
        Ok((by_session.into_values().next().unwrap_or_default(), index.parser()?.is_some()))
    });
    Ok(hidden?.0)
}

/// What is hidden of the `wanted` sessions, by their numbers.
pub fn by_session(
    index: &dyn IndexReader,
    wanted: impl Fn(i64) -> bool,
) -> Result<HashMap<i64, Hidden>> {
    let mut all = HashMap::<_, Hidden>::new();
    for key in excluded(index)?.into_iter().filter(|key| wanted(key.session())) {
        all.entry(key.session()).or_default().excluded.insert(index.entry(key)?.id);
    }
    for key in index.removed()?.into_iter().filter(|key| wanted(key.session())) {
        let entry = index.entry(key)?;
        all.entry(key.session()).or_default().removed.insert(entry.fingerprint, entry.id);
    }
    Ok(all)
}

/// The entries whose own text is excluded, in their session or as a copy in any other.
pub fn excluded(index: &dyn IndexReader) -> Result<HashSet<EntryKey>> {
    let mut excluded = HashSet::new();
    for of_session in index.exclusions()?.chunk_by(|a, b| a.0.session() == b.0.session()) {
        let exclusions = of_session.iter().map(|(_, id, exclusion)| (&**id, exclusion.clone()));
        for id in ModelView::new(exclusions).excluded() {
            for key in index.named(of_session[0].0.session(), id)? {
                if !excluded.contains(&key) {
                    excluded.extend(index.original_and_copies(key)?);
                }
            }
        }
    }
    Ok(excluded)
}
