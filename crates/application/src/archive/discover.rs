//! Finds session files and their sidecars on this machine.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    path::{Path, PathBuf},
};

use hoarder_domain::archive::CatalogKey;

use super::{
    Archive, Input,
    checkpoint::{SessionFile, known_key, scan},
    ports::Scan,
};
use crate::{
    Error, OrLog,
    sources::{SessionFolder, SidecarRef, Source},
};

pub(crate) fn named_folder(path: &Path) -> SessionFolder {
    SessionFolder { path: path.into(), nested: true, live: false }
}

/// Where an import looks by default: the sources' folders, and the extra roots.
pub(crate) fn usual_folders(archive: &Archive) -> [Vec<SessionFolder>; 2] {
    let roots =
        archive.task.settings.search.extra_roots.iter().map(|root| named_folder(&root.path));
    [source_folders(archive), roots.filter(|root| !archive.sources.is_gone(&root.path)).collect()]
}

/// The sources' session folders and Pi's stray files, except those known to be gone.
pub(crate) fn source_folders(archive: &Archive) -> Vec<SessionFolder> {
    let sources = &archive.sources;
    let strays = if sources.collects(sources.pi()) { archive.cache.strays() } else { Vec::new() };
    let strays = strays.into_iter().map(|path| SessionFolder { path, nested: false, live: true });
    let folders = sources.collected().flat_map(Source::folders);
    folders.chain(strays).filter(|folder| !sources.is_gone(&folder.path)).collect()
}

/// Like [`discover`], but also records what cannot be read as a failure to archive.
pub(crate) fn collect(
    archive: &Archive,
    folders: &[SessionFolder],
    failures: &mut Vec<(PathBuf, Error)>,
) -> Vec<PathBuf> {
    let mut unread = Vec::new();
    let found = discover(archive, folders, &mut unread);
    archive.record_search(folders, &found, &unread);
    failures.append(&mut unread);
    found
}

/// The files in `folders`, each once and in order.
pub(crate) fn discover(
    archive: &Archive,
    folders: &[SessionFolder],
    failures: &mut Vec<(PathBuf, Error)>,
) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for folder in folders {
        for found in archive.sources.list(folder) {
            match found {
                Ok(path) if path != folder.path && is_sidecar(archive, &path) => {}
                Ok(path) => files.push(path),
                Err(error) => {
                    let path =
                        if let Error::Source { path, .. } = &error { path } else { &folder.path };
                    failures.push((path.clone(), error));
                }
            }
        }
    }
    // Bytes compare much faster than paths, and leave the second sort little to do.
    files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    files.sort();
    files.dedup();
    files
}

/// Whether `path` is a sidecar or another file of an agent's. No import reports those as skipped.
fn is_sidecar(archive: &Archive, path: &Path) -> bool {
    let is_restored = path.parent().and_then(Path::extension).is_some_and(|it| it == "sidecars");
    let is_among_others = is_restored || archive.sources.at(path).layout().shares_folders();
    (is_among_others && !archive.sources.may_be_session(path))
        || archive.sources.all().any(|source| source.layout().is_sidecar(path))
}

/// Each session's files, from the cache and from a search of the sources' folders.
pub(crate) fn files_by_session(archive: &Archive) -> BTreeMap<CatalogKey, BTreeSet<PathBuf>> {
    let mut files = BTreeMap::<_, BTreeSet<_>>::new();
    let mut cached_paths = HashSet::new();
    for cached in archive.cache.files() {
        if let Some(archived) = cached.archived {
            cached_paths.insert(cached.path.clone());
            files.entry(archived.key).or_default().insert(cached.path);
        }
    }
    for path in discover(archive, &source_folders(archive), &mut Vec::new()) {
        if !cached_paths.contains(&path)
            && archive.sources.may_be_session(&path)
            && let Ok(Ok(file)) = SessionFile::of(archive, &path, None)
            && let Ok(Some(key)) = known_key(archive, &file, None)
        {
            files.entry(key).or_default().insert(path);
        }
    }
    files
}

/// The sidecars that the file at `path` refers to now, or did at its last checkpoint.
pub(crate) fn sidecars_of(archive: &Archive, path: &Path) -> Vec<SidecarRef> {
    let last_saved = archive.cache.file(path).and_then(|cached| cached.archived);
    let sidecars = last_saved.map(|archived| archived.scan.sidecars).unwrap_or_default();
    let mut found = Scan { sidecars, ..Scan::default() };
    if let Ok(mut input) = Input::session(archive, path) {
        scan::extend(archive.sources.at(path), &mut input, &mut found, &mut Vec::new())
            .or_log("look for the sidecars of a session");
    }
    scan::all_sidecars(archive.sources.at(path), path, &found)
}
