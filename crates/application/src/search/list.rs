//! Lists archived sessions by what the index knows of them: their projects and their last entries.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use hoarder_domain::archive::{Catalog, CatalogKey};

use super::{
    project::{Project, as_name},
    with_index,
};
use crate::{
    Result,
    archive::{self, Listing, SessionFilter, SessionSummary},
    conversation::{self, Conversation},
    index::{Indexer, Titles, peek, ports::IndexedSession, settle_if_idle},
};

/// The sessions that pass `filter`, last active first. It waits for the index only to look up a
/// project's name. A session that the index lacks goes by its catalog and its file's time.
pub fn list(indexer: &Indexer, filter: &SessionFilter) -> Result<Listing> {
    let (archive, asked) = (&*indexer.archive, filter.project.as_deref());
    settle_if_idle(indexer);
    let indexed = match asked.and_then(as_name) {
        Some(_) => with_index(indexer, |index| index.sessions())?.0,
        None => peek(indexer, |index| index.sessions()),
    };
    let project = asked.map(|asked| Project::find(archive, &indexed, asked)).transpose()?;
    let folder = project.as_ref().and_then(|project| project.folder.as_deref());
    let is_filed = folder.map(|folder| archive::filed_under(archive, folder)).transpose()?;
    let is_wanted = |number| project.as_ref().is_some_and(|it| it.sessions.contains(number));
    let of_project = indexed.iter().filter(|(number, _)| is_wanted(number));
    let of_project: HashSet<_> = of_project.map(|(_, session)| &session.key).collect();

    let mut listing = archive::list(archive)?;
    listing.sessions.retain(|summary| {
        let is_in_project = || {
            of_project.contains(&summary.key)
                || is_filed.as_ref().is_some_and(|is_filed| is_filed(summary))
        };
        filter.provider.as_ref().is_none_or(|provider| *provider == summary.session.provider)
            && (project.is_none() || is_in_project())
    });
    describe(&mut listing.sessions, &indexed);
    listing.sessions.retain(|summary| {
        filter.since.is_none_or(|since| summary.active_at() >= since)
            && filter.until.is_none_or(|until| summary.active_at() < until)
    });
    Ok(listing)
}

/// The archived sessions of which no file is left, last active first.
pub fn lost(indexer: &Indexer) -> Result<Vec<SessionSummary>> {
    let mut sessions = archive::lost(&indexer.archive)?;
    describe(&mut sessions, &peek(indexer, |index| index.sessions()));
    Ok(sessions)
}

/// Reads a whole session, and gives it the project, the machine and the time that a list would.
pub fn load(indexer: &Indexer, catalog: &Catalog) -> Result<Conversation> {
    let mut session = conversation::load(&indexer.archive, catalog)?;
    complete(indexer, &mut session.summary);
    Ok(session)
}

/// The same without the session's text.
pub fn outline(indexer: &Indexer, catalog: &Catalog) -> Result<conversation::Outline> {
    let mut outline = conversation::outline(&indexer.archive, catalog)?;
    complete(indexer, &mut outline.conversation.summary);
    Ok(outline)
}

fn complete(indexer: &Indexer, summary: &mut SessionSummary) {
    let key = summary.key.clone();
    let indexed = peek(indexer, move |index| {
        let numbers = index.numbers(Some(&key), None, false)?.into_iter();
        numbers.map(|number| Ok((number, index.session(number)?))).collect::<Result<Vec<_>>>()
    });
    describe(std::slice::from_mut(summary), &indexed);
    summary.machine = indexer.archive.cache.origins().remove(&summary.key.to_string());
}

/// The archived session that this one was forked from, or whose subagent it is. It neither builds
/// the index nor waits for it.
pub fn parent(indexer: &Indexer, session: CatalogKey) -> Option<IndexedSession> {
    peek(indexer, move |index| {
        let own = index.numbers(Some(&session), None, false)?.into_iter().next();
        let own = own.map(|number| index.session(number)).transpose()?;
        let Some(IndexedSession { session: child, parent_id: Some(id), .. }) = own else {
            return Ok(None);
        };
        let titles = Titles::for_person(index)?;
        let named = index.with_id(&id, false)?.into_iter().map(|it| titles.session(index, it));
        let named = named.collect::<Result<Vec<_>>>()?.into_iter();
        // Several projects can have a session with that id.
        Ok(named
            .filter(|it| it.session.provider == child.provider)
            .max_by_key(|it| it.key.repository() == session.repository()))
    })
}

/// Adds what the index knows, and sorts by it.
pub(super) fn describe(sessions: &mut [SessionSummary], indexed: &[(i64, IndexedSession)]) {
    let indexed: HashMap<_, _> = indexed.iter().map(|(_, it)| (&it.key, it)).collect();
    for summary in &mut *sessions {
        let Some(session) = indexed.get(&summary.key) else { continue };
        summary.project = session.project.clone().or(summary.project.take());
        // An index that is behind does not have the last entry.
        summary.last_entry_at = session.updated_at.filter(|_| session.bytes == summary.bytes);
    }
    sessions.sort_by_cached_key(|summary| Reverse(summary.active_at()));
}
