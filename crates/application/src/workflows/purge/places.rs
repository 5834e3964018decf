//! Finds where else a session's text is, while its catalog, notes and index rows can still tell.

use std::{
    collections::{BTreeSet, HashSet},
    path::{Path, PathBuf},
};

use hoarder_domain::archive::{Catalog, CatalogKey, SessionId};

use crate::{
    Error, OrLog, Result,
    archive::{
        Ancestry,
        discover::{files_by_session, sidecars_of},
        ports::PurgeRecord,
        sidecar_folder,
    },
    index,
    workflows::App,
};

/// Adds the session's files and sidecars to `record`.
pub fn note_files(app: &App, record: &mut PurgeRecord) {
    let mut seen = files_by_session(&app.archive);
    let files: Vec<_> = record.catalogs.iter().filter_map(|it| seen.remove(it)).flatten().collect();
    for file in &files {
        // A session's text can name any path, and the user is about to be told to delete these.
        let spilled = sidecars_of(&app.archive, file).into_iter();
        let spilled = spilled
            .filter(|it| app.archive.sources.sidecar_bytes(it).is_ok())
            .map(|it| it.path.into());
        record.sidecars.extend(spilled.chain([recordable(&sidecar_folder(file))]));
    }
    // A restore into another folder puts them beside the file, where no agent looks for them.
    for catalog in record.catalogs.iter().filter_map(|key| app.archive.catalog(key).ok()) {
        let Ok(source) = app.archive.sources.named(&catalog.session().provider) else { continue };
        for name in catalog.captures().filter_map(|it| it.name.as_ref()) {
            let places = files.iter().filter_map(|file| source.layout().sidecar_place(file, name));
            record.sidecars.extend(
                places.filter(|it| app.archive.sources.exists(it)).map(|it| recordable(&it)),
            );
        }
    }
    record.files.extend(files.iter().map(|it| recordable(it)));
}

/// Adds its projects, forks and subagents. Gives the reason if there may be more forks.
pub fn note_relatives(
    app: &App,
    record: &mut PurgeRecord,
    catalogs: &[Catalog],
    folder: &Path,
) -> Result<Option<Error>> {
    let roots = projects(app, &record.catalogs, folder)?;
    record.projects.extend(roots.iter().map(|it| recordable(it)));
    if catalogs.is_empty() {
        return Ok(None);
    }
    match forks(app, catalogs) {
        Ok(forks) => {
            let dependents = forks.iter().filter(|fork| depends_on(app, fork, &record.catalogs));
            record.dependents.extend(dependents.cloned().collect::<Vec<_>>());
            record.forks.extend(forks);
            Ok(None)
        }
        Err(error) => app.task.cancel.check().map(|()| Some(error)),
    }
}

/// Every worktree of the session's project that is known, since the database of each has all of the
/// project's sessions.
fn projects(app: &App, own: &BTreeSet<CatalogKey>, here: &Path) -> Result<BTreeSet<PathBuf>> {
    let ids: HashSet<_> = own.iter().map(CatalogKey::repository).collect();
    let (mut folders, mut seen) = (BTreeSet::new(), HashSet::new());
    for key in app.archive.keys()?.iter().filter(|key| ids.contains(&key.repository())) {
        let Ok(catalog) = app.archive.catalog(key) else { continue };
        let cwd = catalog.source(catalog.current()).and_then(|it| it.cwd_digest);
        if own.contains(key) || cwd.is_none_or(|it| seen.insert(it)) {
            folders.extend(
                app.archive.cwd_of(&catalog)?.or_else(|| indexed_cwd(app, key)).map(PathBuf::from),
            );
        }
    }
    if app.archive.projects.ids(here)?.iter().any(|id| ids.contains(id)) {
        folders.insert(here.into());
    }
    Ok(folders
        .iter()
        .filter(|it| it.is_absolute())
        .map(|it| app.archive.projects.root_of(it))
        .collect())
}

/// Only the index still knows the working folder of a pruned session that has no file.
fn indexed_cwd(app: &App, key: &CatalogKey) -> Option<String> {
    let index = app.indexer.store.reader().or_log("open the index")??;
    let number = index.numbers(Some(key), None, false).ok()?.into_iter().next()?;
    index.session(number).ok()?.opening.cwd
}

fn forks(app: &App, catalogs: &[Catalog]) -> Result<Vec<CatalogKey>> {
    index::catch_up(&app.indexer)?;
    let mut forks = Vec::new();
    if let Some(index) = app.indexer.store.reader()? {
        let sessions = index.sessions()?;
        for catalog in catalogs {
            // A subagent has no entry in common with its parent, but may have been told anything.
            let SessionId { provider, id } = catalog.session();
            let children = sessions.iter().map(|(_, it)| it).filter(|it| {
                it.session.provider == *provider && it.opening.parent.as_ref() == Some(id)
            });
            forks.extend(children.map(|it| it.key.clone()));
            for number in index.numbers(Some(catalog.key()), None, false)? {
                forks.extend(index.relatives(number)?);
            }
        }
    }
    Ok(forks)
}

/// Whether a session reads its earlier turns from one of `own`. In doubt it does.
fn depends_on(app: &App, fork: &CatalogKey, own: &BTreeSet<CatalogKey>) -> bool {
    let reads_from_own = |ancestry: Ancestry| {
        ancestry.unreadable.is_some()
            || ancestry.ancestors.iter().any(|it| own.contains(it.catalog.key()))
    };
    !own.contains(fork)
        && app.archive.catalog(fork).map_or(true, |catalog| {
            catalog
                .ends()
                .into_iter()
                .any(|end| Ancestry::of(&app.archive, &catalog, end).map_or(true, reads_from_own))
        })
}

/// JSON cannot hold a path that is not UTF-8.
fn recordable(path: &Path) -> PathBuf {
    path.to_string_lossy().into_owned().into()
}
