//! Lists the latest sessions without reading the catalogs of all the others.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use hoarder_domain::archive::CatalogKey;
use itertools::Itertools;

use super::list::{describe, list};
use crate::{
    Result,
    archive::{self, Listing, SessionFilter},
    index::{
        self, Glance, Indexer, PARSER, Titles, peek,
        ports::{IndexReader, IndexedSession, Outline, Period},
    },
    task::both,
};

type Glances = HashMap<CatalogKey, Glance>;

/// The sessions that pass `filter`, each with a glance. It may leave out those that are neither among
/// the latest `limit`, nor among the latest `limit` that are not subagents, nor related to those.
pub fn first_page(
    indexer: &Indexer,
    filter: &SessionFilter,
    limit: usize,
) -> Result<(Listing, Glances)> {
    let SessionFilter { provider, since, until, project } = filter;
    let is_filtered = provider.is_some() || since.is_some() || until.is_some() || project.is_some();
    index::settle_if_idle(indexer);
    if !is_filtered && limit < usize::MAX && !index::is_behind(indexer) {
        let count = indexer.archive.catalogs.keys()?.len();
        if let Some((sessions, glances)) = peek(indexer, move |index| latest(index, count, limit)) {
            let keys: Vec<_> =
                sessions.iter().map(|(_, session)| session.key.clone()).sorted().collect();
            let mut listing = archive::list_only(&indexer.archive, &keys)?;
            describe(&mut listing.sessions, &sessions);
            return Ok((listing, glances));
        }
    }
    // Looking up a project's name builds the index, which the glances then come from.
    if project.is_some() {
        return Ok((list(indexer, filter)?, index::glance(indexer)));
    }
    let (listing, glances) = both(|| list(indexer, filter), || index::glance(indexer));
    Ok((listing?, glances))
}

type Page = (Vec<(i64, IndexedSession)>, Glances);

/// `None` unless the index has all `count` sessions.
fn latest(index: &dyn IndexReader, count: usize, limit: usize) -> Result<Option<Page>> {
    let mut outlines = index.outlines()?;
    if outlines.len() != count || index.parser()? != Some(PARSER) {
        return Ok(None);
    }
    outlines.sort_by_key(|outline| Reverse(outline.updated_at));
    // All that are as late as the last one are taken, as the list breaks ties in its own way.
    let mut unfolded = outlines.iter().filter(|outline| outline.folded_under.is_none());
    let earliest = unfolded.nth(limit).and_then(|outline| outline.updated_at);
    // A session without a time goes by its file's, which only its catalog has.
    let wanted = outlines.iter().filter(|it| it.updated_at.is_none() || it.updated_at >= earliest);
    let top = |outline: &Outline| outline.folded_under.unwrap_or(outline.number);
    let families: HashSet<_> = wanted.map(top).collect();

    let (titles, mut sessions, mut tallies) = (Titles::for_person(index)?, Vec::new(), Vec::new());
    for Outline { number, .. } in outlines.iter().filter(|outline| families.contains(&top(outline)))
    {
        sessions.push((*number, titles.session(index, *number)?));
        tallies.extend(index.tallies(Some(*number), Period::default())?);
    }
    let glances = index::glances(index, &sessions, tallies)?;
    Ok(Some((sessions, glances)))
}
