//! Keeps `.pi/archive.db` up to date with the archive, reading only the bytes that are new.

pub(crate) mod error;
pub mod ports;

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use hoarder_domain::{
    Digest,
    archive::{Catalog, CatalogKey, Provider},
    conversation::Opening,
};
use serde::{Deserialize, Serialize};

use self::ports::{ProjectDatabase, ProjectDatabases};
use crate::{
    Error, Result, Task,
    archive::{self, Archive},
    conversation::{Bytes, Cursor, read_from},
    git_catalog::Worktrees,
    index::{Indexer, PARSER},
    sources::Item,
};
pub use error::DatabaseError;

/// The ports through which one task writes projects' databases.
pub struct Databases {
    pub(crate) task: Arc<Task>,
    pub(crate) archive: Arc<Archive>,
    pub(crate) indexer: Arc<Indexer>,
    pub(crate) store: Arc<dyn ProjectDatabases>,
    pub(crate) worktrees: Arc<dyn Worktrees>,
}

/// What writing a project's database did.
#[derive(Debug, Default)]
pub struct ProjectReport {
    /// The database's path.
    pub path: PathBuf,
    /// How many of the project's sessions are up to date in the database.
    pub sessions: usize,
    /// How many entries were added.
    pub added: u64,
    /// The sessions that could not be read, and why.
    pub unread: Vec<(CatalogKey, Error)>,
}

/// How far a session has been written.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    parser: u32,
    digest: Option<Digest>,
    cursor: Cursor,
    opening: Opening,
    last: Option<String>,
}

/// Writes the database of the project that the absolute `folder` belongs to.
pub fn write(cx: &Databases, folder: &Path) -> Result<ProjectReport> {
    cx.archive.projects.check_enabled()?;
    if !cx.archive.projects.folders.exists(folder) {
        return Err(Error::source(folder)(std::io::ErrorKind::NotFound.into()));
    }
    let policy = cx.archive.projects.policy(folder.to_str())?;
    if let Some(folder) = &policy.opted_out {
        return Err(Error::OptedOut(folder.clone()));
    }
    policy.check()?;
    update(cx, &cx.archive.projects.root_of(folder), None)
}

/// If the settings ask for it, adds these files' sessions to their projects' databases. Returns the
/// errors, which do not fail a checkpoint.
pub(crate) fn keep_current<'a>(
    cx: &Databases,
    files: impl IntoIterator<Item = &'a Path>,
) -> Vec<Error> {
    if !cx.task.settings.project_database {
        return Vec::new();
    }
    let mut by_folder = BTreeMap::<_, Vec<_>>::new();
    for cached in files.into_iter().filter_map(|file| cx.archive.cache.file(file)) {
        if let Some((cwd, archived)) = cached.cwd.zip(cached.archived)
            && cx.archive.catalog(&archived.key).is_ok_and(|catalog| belongs(&catalog))
        {
            by_folder.entry(cwd).or_default().push(archived.key);
        }
    }
    let mut by_root = BTreeMap::<_, Vec<_>>::new();
    for (cwd, keys) in by_folder {
        let folder = Path::new(&cwd);
        if folder.is_absolute()
            && cx.archive.projects.folders.exists(folder)
            && cx.archive.projects.is_trusted(folder) != Some(false)
            && cx.archive.projects.collects(Some(&cwd))
        {
            by_root.entry(cx.archive.projects.root_of(folder)).or_default().extend(keys);
        }
    }
    let failures =
        by_root.into_iter().filter_map(|(root, keys)| update(cx, &root, Some(keys)).err());
    failures.inspect(|error| error.log("update a project database")).collect()
}

/// Only the user's own Pi sessions belong, as pi-archive's layout has no provider column.
fn belongs(catalog: &Catalog) -> bool {
    catalog.extra_root().is_none() && catalog.session().provider == Provider::pi()
}

/// Writes the sessions in `only`. Writes all sessions if that is `None` or the database is new.
fn update(cx: &Databases, root: &Path, only: Option<Vec<CatalogKey>>) -> Result<ProjectReport> {
    let path = cx.worktrees.database_path(root)?;
    let database = cx.store.open(&path, &cx.task.cancel, &|| cx.worktrees.ignore_database(root))?;
    let keys = match only {
        Some(keys) if database.is_filled()? => keys,
        only => {
            let is_its = archive::filed_under(&cx.archive, root)?;
            let listed =
                archive::list(&cx.archive)?.sessions.into_iter().filter(is_its).map(|it| it.key);
            listed.chain(only.into_iter().flatten()).collect()
        }
    };

    let (mut report, mut ids) = (ProjectReport { path, ..Default::default() }, HashSet::new());
    for key in keys {
        cx.task.cancel.check()?;
        let written = cx.archive.catalog(&key).and_then(|catalog| {
            let wanted = belongs(&catalog)
                && cx.indexer.is_collected(&catalog)
                && ids.insert(catalog.session().id.clone());
            wanted.then(|| write_session(cx, &*database, &catalog)).transpose()
        });
        match written {
            Ok(added) => {
                report.sessions += usize::from(added.is_some());
                report.added += added.unwrap_or(0);
            }
            Err(error @ (Error::ProjectDatabase { .. } | Error::Cancelled)) => return Err(error),
            Err(error) => report.unread.push((key, error)),
        }
    }
    database.set_filled()?;
    Ok(report)
}

/// Updates a session's rows to match its last archived file, and counts the new rows.
fn write_session(cx: &Databases, database: &dyn ProjectDatabase, catalog: &Catalog) -> Result<u64> {
    let Some(_no_purge) = cx.archive.purges.unless_purged(catalog.key())? else { return Ok(0) };
    let revision = catalog.furthest(catalog.current());
    let rows = database.session(&catalog.session().id)?;
    let stored = rows.progress()?.and_then(|json| serde_json::from_str::<Progress>(&json).ok());
    let grew_from = |digest| catalog.prefixes(revision).any(|prefix| Some(prefix.digest) == digest);
    let is_rewritten = stored.as_ref().is_some_and(|stored| !grew_from(stored.digest));
    let continues = |stored: &Progress| stored.parser == PARSER && grew_from(stored.digest);
    let mut progress = stored.filter(continues).unwrap_or_default();
    match progress.digest {
        Some(digest) if digest == revision.digest => return Ok(0),
        Some(_) => {}
        None => rows.clear()?,
    }

    let (mut added, mut outcome) = (0, Ok(()));
    let mut take = |item: Item<'_>, _| match item {
        Item::Opening(opening) => progress.opening = opening,
        Item::Entry(entry, raw) if outcome.is_ok() => {
            let parent = entry.parent.parent(progress.last.as_deref());
            match rows.add(&entry, parent, raw) {
                Ok(true) => (added, progress.last) = (added + 1, Some(entry.id)),
                result => outcome = result.map(drop),
            }
        }
        _ => {}
    };
    let bytes = Bytes::of(&cx.archive, catalog, revision, progress.cursor.offset)?;
    let cursor = read_from(&cx.archive, &bytes, &progress.cursor, &mut take)?;
    outcome?;

    let progress = Progress { parser: PARSER, digest: Some(revision.digest), cursor, ..progress };
    let seen = cx.archive.files_of(catalog.key())?.first().map(|it| it.path.to_string_lossy());
    let named = catalog.source(revision).map(|source| source.file.as_str().into());
    let (file, state) = (seen.or(named).unwrap_or_default(), serde_json::json!(progress));
    rows.commit(&progress.opening, &file, revision.bytes, &state.to_string())?;
    if is_rewritten {
        database.scrub()?;
    }
    Ok(added)
}
