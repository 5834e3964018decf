//! Finds the session to purge among the archived ones and those that were purged before.

use std::path::Path;

use hoarder_domain::archive::Catalog;
use itertools::Itertools;

use crate::{
    Error, Result,
    archive::{
        Candidate, find, is_named, lost_catalogs,
        ports::{Beginning, PurgeNotice, PurgeRecord},
    },
    git_catalog,
    workflows::App,
};

/// The record of the session that `query` names, with all of its catalogs.
///
/// The name of a purged session never resolves to another session whose id merely starts with it.
pub fn to_purge(app: &App, query: &str, path: &Path) -> Result<PurgeRecord> {
    let named = git_catalog::named_by(&app.git, path)?.map(|(catalog, _)| catalog);
    let records = records(app)?;
    let by_path = |record: &&PurgeRecord| record.files.contains(path);
    if let Some(record) = records.iter().find(by_path) {
        return Ok(record.clone());
    }
    let catalogs = match named {
        Some(catalog) => Ok(vec![catalog]),
        None => archived(app, query, path),
    };
    let is_exact = |it: &Catalog| is_named(query, it.key(), it.session(), false);
    let exact = matching(&records, query, false);
    let purged = if exact.is_empty() { matching(&records, query, true) } else { exact.clone() };
    match (catalogs, purged.as_slice()) {
        (Err(unknown @ Error::UnknownSession(_)), []) => {
            let notice = announced(app, query)?.map(|it| PurgeRecord {
                catalogs: it.catalogs.clone(),
                beginnings: it.beginnings.clone(),
                ..PurgeRecord::new(it.session())
            });
            of_lost_catalog(app, query)?.or(notice).ok_or(unknown)
        }
        (catalogs, []) => of_catalogs(app, query, &catalogs?),
        // Finish a half-done purge, even if another archived session has the same id.
        (_, [record]) if !record.finished && !exact.is_empty() => Ok((*record).clone()),
        (Ok(catalogs), _) if catalogs.iter().all(is_exact) => of_catalogs(app, query, &catalogs),
        (_, [record]) if !exact.is_empty() => Ok((*record).clone()),
        (Ok(catalogs), [record])
            if catalogs.iter().all(|catalog| record.catalogs.contains(catalog.key())) =>
        {
            Ok((*record).clone())
        }
        (Err(Error::UnknownSession(_) | Error::CatalogDamaged { .. }), [record]) => {
            Ok((*record).clone())
        }
        (catalogs, _) => {
            let archived = catalogs.iter().flatten().map(|catalog| &catalog.session().id);
            Err(ambiguous(query, purged.iter().map(|record| &record.session_id).chain(archived)))
        }
    }
}

/// The record of the purged session that `query` names.
pub fn purged(app: &App, query: &str, path: &Path) -> Result<PurgeRecord> {
    let records = records(app)?;
    let by_path = records.iter().filter(|record| record.files.contains(path)).collect();
    let ways = [by_path, matching(&records, query, false), matching(&records, query, true)];
    match ways.iter().find(|found| !found.is_empty()).map(Vec::as_slice) {
        None => Err(Error::Refused(format!("no purged session matches {query:?}"))),
        Some([record]) => Ok((*record).clone()),
        Some(all) => Err(ambiguous(query, all.iter().map(|record| &record.session_id))),
    }
}

/// The notice about the session that `query` names, if another machine has purged it.
pub fn announced<'a>(app: &'a App, query: &str) -> Result<Option<&'a PurgeNotice>> {
    let known = app.archive.purges.known()?;
    let named = |partly| {
        let fits = |it: &&PurgeNotice| {
            it.catalogs.iter().any(|key| is_named(query, key, &it.session(), partly))
        };
        let notices = known.iter().filter(|it| !it.unblocked_here).map(|it| &it.notice);
        notices.filter(fits).exactly_one().ok()
    };
    Ok(named(false).or_else(|| named(true)))
}

fn records(app: &App) -> Result<Vec<PurgeRecord>> {
    let records = &app.archive.purges.records;
    records.names()?.iter().filter_map(|name| records.read(name).transpose()).collect()
}

fn matching<'a>(records: &'a [PurgeRecord], query: &str, partly: bool) -> Vec<&'a PurgeRecord> {
    let fits = |it: &&PurgeRecord| {
        it.catalogs.iter().any(|key| is_named(query, key, &it.session(), partly))
    };
    records.iter().filter(fits).collect()
}

fn ambiguous<'a>(query: &str, ids: impl Iterator<Item = &'a String>) -> Error {
    let candidates = ids.map(|id| Candidate { name: id.clone(), project: None }).collect();
    Error::AmbiguousSession { query: query.into(), candidates }
}

/// The catalogs that `query` names. Several are accepted if they all belong to one session.
fn archived(app: &App, query: &str, path: &Path) -> Result<Vec<Catalog>> {
    match find(&app.archive, query, path) {
        Err(Error::AmbiguousSession { query, candidates }) => {
            let each = candidates.iter().map(|it| find(&app.archive, &it.name, Path::new("")).ok());
            let catalogs = each.collect::<Option<Vec<_>>>().filter(|all| {
                all.iter().all(|one| all.iter().all(|other| same_session(app, one, other)))
            });
            catalogs.ok_or(Error::AmbiguousSession { query, candidates })
        }
        found => Ok(vec![found?]),
    }
}

/// Whether two catalogs hold one session. pi-session-hoarder made a second if a project id changed.
fn same_session(app: &App, one: &Catalog, other: &Catalog) -> bool {
    let (ours, theirs) = (Beginning::all(&app.archive, one), Beginning::all(&app.archive, other));
    one.session() == other.session()
        && (ours.is_empty() || theirs.is_empty() || ours.iter().any(|it| theirs.contains(it)))
}

fn of_catalogs(app: &App, query: &str, catalogs: &[Catalog]) -> Result<PurgeRecord> {
    let named = catalogs.first().ok_or_else(|| Error::UnknownSession(query.into()))?;
    let session = named.session();
    let earlier = app.archive.purges.records.read(&session.safe_name())?;
    let mut record = earlier.unwrap_or_else(|| PurgeRecord::new(session.clone()));
    let same_id =
        app.archive.keys_of(session)?.into_iter().filter_map(|key| app.archive.catalog(&key).ok());
    for catalog in same_id.filter(|it| same_session(app, named, it)).chain(catalogs.to_vec()) {
        record.catalogs.insert(catalog.key().clone());
        record.beginnings.extend(Beginning::all(&app.archive, &catalog));
    }
    Ok(record)
}

/// The record of the session with exactly this id, if its catalog is gone.
fn of_lost_catalog(app: &App, query: &str) -> Result<Option<PurgeRecord>> {
    let mut lost = lost_catalogs(&app.archive)?.into_iter().flat_map(|damage| damage.affects);
    let lost = lost.find(|it| is_named(query, &it.key, &it.session, false));
    Ok(lost.map(|it| PurgeRecord { catalogs: [it.key].into(), ..PurgeRecord::new(it.session) }))
}
