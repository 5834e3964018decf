//! Finds the other places that hold a session's text, before its catalog and index rows are erased.

use std::{
    collections::{BTreeSet, HashSet},
    path::{Path, PathBuf},
};

use hoarder_domain::archive::{Catalog, CatalogKey, SessionId};

use crate::{
    Error, Result,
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
pub fn add_files(app: &App, record: &mut PurgeRecord) {
    let mut seen = files_by_session(&app.archive);
    let files: Vec<_> = record.catalogs.iter().filter_map(|it| seen.remove(it)).flatten().collect();
    for file in &files {
        // List only real sidecars: a session can name any path, and the user may delete these.
        let spilled = sidecars_of(&app.archive, file).into_iter();
        let spilled = spilled
            .filter(|sidecar| app.archive.sources.sidecar_bytes(sidecar).is_ok())
            .map(|sidecar| sidecar.path.into());
        record.sidecars.extend(spilled.chain([recordable(&sidecar_folder(file))]));
    }
    // A restore into another folder puts sidecars beside the file, where no agent looks for them.
    for catalog in record.catalogs.iter().filter_map(|key| app.archive.catalog(key).ok()) {
        let Ok(source) = app.archive.source_of(&catalog) else { continue };
        for name in catalog.captures().filter_map(|capture| capture.name.as_ref()) {
            let places = files.iter().filter_map(|file| source.layout().sidecar_place(file, name));
            let places = places.filter(|place| app.archive.sources.exists(place));
            record.sidecars.extend(places.map(|place| recordable(&place)));
        }
    }
    record.files.extend(files.iter().map(|path| recordable(path)));
}

/// Adds the session's projects, forks and subagents. Returns the error if forks may be missing.
pub fn add_relatives(
    app: &App,
    record: &mut PurgeRecord,
    catalogs: &[Catalog],
    folder: &Path,
) -> Result<Option<Error>> {
    let roots = projects(app, &record.catalogs, folder)?;
    record.projects.extend(roots.iter().map(|path| recordable(path)));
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

/// Every known worktree of the session's project. Any of their databases may hold the session.
fn projects(app: &App, own: &BTreeSet<CatalogKey>, here: &Path) -> Result<BTreeSet<PathBuf>> {
    let ids: HashSet<_> = own.iter().map(CatalogKey::repository).collect();
    let (mut folders, mut seen) = (BTreeSet::new(), HashSet::new());
    for key in app.archive.keys()?.iter().filter(|key| ids.contains(&key.repository())) {
        let Ok(catalog) = app.archive.catalog(key) else { continue };
        let cwd = catalog.source(catalog.current()).and_then(|file| file.cwd_digest);
        if own.contains(key) || cwd.is_none_or(|cwd| seen.insert(cwd)) {
            folders.extend(app.indexer.cwd_of(&catalog)?.map(PathBuf::from));
        }
    }
    if app.archive.projects.ids(here)?.iter().any(|id| ids.contains(id)) {
        folders.insert(here.into());
    }
    folders.retain(|folder| folder.is_absolute());
    Ok(folders.iter().map(|folder| app.archive.projects.root_of(folder)).collect())
}

fn forks(app: &App, catalogs: &[Catalog]) -> Result<Vec<CatalogKey>> {
    index::catch_up(&app.indexer)?;
    let mut forks = Vec::new();
    if let Some(index) = app.indexer.store.reader()? {
        let sessions = index.sessions()?;
        for catalog in catalogs {
            // A subagent shares no entry with its parent, but its prompt may quote the parent.
            let SessionId { provider, id } = catalog.session();
            let children = sessions.iter().map(|(_, session)| session).filter(|session| {
                session.session.provider == *provider && session.opening.parent.as_ref() == Some(id)
            });
            forks.extend(children.map(|child| child.key.clone()));
            for number in index.numbers(Some(catalog.key()), None, false)? {
                forks.extend(index.relatives(number)?);
            }
        }
    }
    Ok(forks)
}

/// Whether a fork reads its earlier turns from one of `own`. Assumes so when in doubt.
fn depends_on(app: &App, fork: &CatalogKey, own: &BTreeSet<CatalogKey>) -> bool {
    let reads_from_own = |ancestry: Ancestry| {
        ancestry.unreadable.is_some()
            || ancestry.ancestors.iter().any(|ancestor| own.contains(ancestor.catalog.key()))
    };
    let depends = |catalog: Catalog| {
        let mut all =
            catalog.ends().into_iter().map(|end| Ancestry::of(&app.archive, &catalog, end));
        all.any(|ancestry| ancestry.map_or(true, reads_from_own))
    };
    !own.contains(fork) && app.archive.catalog(fork).map_or(true, depends)
}

/// Converts a path lossily to UTF-8, because JSON cannot hold any other.
fn recordable(path: &Path) -> PathBuf {
    path.to_string_lossy().into_owned().into()
}
