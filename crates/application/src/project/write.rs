//! Keeps `.pi/archive.db` in step with the archive, reading only the bytes that are new.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use hoarder_domain::{
    Digest,
    archive::{Catalog, CatalogKey, Provider},
    conversation::{Link, Opening},
};
use serde::{Deserialize, Serialize};

use super::{is_collected, is_session_collected, ports::ProjectDatabase};
use crate::{
    Error, Result,
    archive::{self, Policy, Run, SessionFilter},
    conversation::{Bytes, Cursor, Item, read_from},
    index::PARSER,
};

/// What writing a project's database did.
#[derive(Debug, Default)]
pub struct ProjectReport {
    /// The database.
    pub path: PathBuf,
    /// How many of the project's sessions are current in it.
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
pub fn write(run: &Run, folder: &Path) -> Result<ProjectReport> {
    Policy::check_global(&run.settings)?;
    if !run.projects.exists(folder) {
        return Err(Error::source(folder)(std::io::ErrorKind::NotFound.into()));
    }
    let policy = run.policy(folder.to_str())?;
    if let Some(folder) = &policy.opted_out {
        return Err(Error::OptedOut(folder.clone()));
    }
    policy.check()?;
    update(run, &root_of(run, folder), None)
}

/// If the settings ask for it, adds these files' sessions to their projects' databases. Gives what
/// went wrong, which is no failure of a checkpoint.
pub fn keep_current<'a>(run: &Run, files: impl IntoIterator<Item = &'a Path>) -> Vec<Error> {
    if !run.settings.project_database {
        return Vec::new();
    }
    let mut by_folder = BTreeMap::<_, Vec<_>>::new();
    for note in files.into_iter().filter_map(|file| run.notes.source(file)) {
        if let Some((cwd, archived)) = note.cwd.zip(note.archived)
            && run.catalog(&archived.key).is_ok_and(|it| belongs(&it))
        {
            by_folder.entry(cwd).or_default().push(archived.key);
        }
    }
    let mut by_root = BTreeMap::<_, Vec<_>>::new();
    for (cwd, keys) in by_folder {
        let folder = Path::new(&cwd);
        if folder.is_absolute()
            && run.projects.exists(folder)
            && run.host.trusts(&run.projects.real_path(folder)) != Some(false)
            && is_collected(run, Some(&cwd))
        {
            by_root.entry(root_of(run, folder)).or_default().extend(keys);
        }
    }
    by_root.into_iter().filter_map(|(root, keys)| update(run, &root, Some(keys)).err()).collect()
}

/// Keeps the databases of these files' projects current, unless pi-archive may have one open in
/// this process: with two copies of SQLite, even reading its header would drop the other's locks.
pub fn keep_current_inside_agent<'a>(
    run: &Run,
    files: impl IntoIterator<Item = &'a Path>,
) -> Vec<Error> {
    let shared = || run.host.replaced_tools().iter().any(|tool| tool.name == "pi-archive");
    if run.settings.project_database && !shared() { keep_current(run, files) } else { Vec::new() }
}

pub(crate) fn root_of(run: &Run, folder: &Path) -> PathBuf {
    let folder = run.projects.real_path(folder);
    run.projects.worktree_root(&folder).unwrap_or(folder)
}

/// The layout is pi-archive's, whose rows are the user's own Pi entries and have no provider.
fn belongs(catalog: &Catalog) -> bool {
    catalog.extra_root().is_none() && catalog.session().provider == Provider::pi()
}

/// A database that has had all sessions once needs `only` those that have changed.
fn update(run: &Run, root: &Path, only: Option<Vec<CatalogKey>>) -> Result<ProjectReport> {
    let path = run.worktrees.database_path(root)?;
    let database =
        run.project_databases.open(&path, &run.cancel, &|| run.worktrees.ignore_database(root))?;
    let keys = match only {
        Some(keys) if database.is_filled()? => keys,
        only => {
            let filter = SessionFilter { project: Some(root.into()), ..SessionFilter::default() };
            let listed = archive::list(run, &filter)?.sessions.into_iter().map(|it| it.key);
            listed.chain(only.into_iter().flatten()).collect()
        }
    };

    let (mut report, mut ids) = (ProjectReport { path, ..Default::default() }, HashSet::new());
    for key in keys {
        run.cancel.check()?;
        let written = run.catalog(&key).and_then(|catalog| {
            let wanted = belongs(&catalog)
                && is_session_collected(run, &catalog)
                && ids.insert(catalog.session().id.clone());
            wanted.then(|| session(run, &*database, &catalog)).transpose()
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

/// Makes a session's rows those of its file as it was last archived, and counts the new ones.
fn session(run: &Run, database: &dyn ProjectDatabase, catalog: &Catalog) -> Result<u64> {
    let Some(_no_purge) = run.unless_purged(catalog.key())? else { return Ok(0) };
    let revision = catalog.furthest(catalog.current());
    let rows = database.session(&catalog.session().id)?;
    let stored = rows.progress()?.and_then(|it| serde_json::from_str::<Progress>(&it).ok());
    let grew_from = |digest| catalog.prefixes(revision).any(|it| Some(it.digest) == digest);
    let is_rewritten = stored.as_ref().is_some_and(|it| !grew_from(it.digest));
    let continues = |it: &Progress| it.parser == PARSER && grew_from(it.digest);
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
            let parent = match &entry.parent {
                Link::Root => None,
                Link::Id(id) => Some(id.as_str()),
                Link::Previous => progress.last.as_deref(),
            };
            match rows.add(&entry, parent, raw) {
                Ok(true) => (added, progress.last) = (added + 1, Some(entry.id)),
                result => outcome = result.map(drop),
            }
        }
        _ => {}
    };
    let bytes = Bytes::of(run, catalog, revision, progress.cursor.offset)?;
    let cursor = read_from(run, &bytes, &progress.cursor, &mut take)?;
    outcome?;

    let progress = Progress { parser: PARSER, digest: Some(revision.digest), cursor, ..progress };
    let seen = run.notes_of(catalog.key())?.first().map(|it| it.path.to_string_lossy());
    let named = catalog.source(revision).map(|source| source.file.as_str().into());
    let (file, state) = (seen.or(named).unwrap_or_default(), serde_json::json!(progress));
    rows.commit(&progress.opening, &file, revision.bytes, &state.to_string())?;
    if is_rewritten {
        database.scrub()?;
    }
    Ok(added)
}
