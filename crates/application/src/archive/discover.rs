//! Finds session files and their sidecars on this machine.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    path::{Path, PathBuf},
};

use hoarder_domain::archive::CatalogKey;

use super::{
    Input, Run,
    checkpoint::{Subject, known_key, scan},
    ports::{Agent, Scan, SessionFolder, SidecarRef},
};
use crate::Error;

/// A file or folder that the user has named.
pub(super) fn named_folder(path: &Path) -> SessionFolder {
    SessionFolder { path: path.into(), nested: true, live: false }
}

/// Where an import looks unless it is told: in the agents' folders, and in the extra roots.
pub(crate) fn usual_folders(run: &Run) -> [Vec<SessionFolder>; 2] {
    let roots = run.settings.search.extra_roots.iter().map(|root| named_folder(&root.path));
    [agent_folders(run), roots.filter(|root| !run.is_gone(&root.path)).collect()]
}

/// The sources' session folders and Pi's stray files that exist, or that cannot be shown not to.
pub(super) fn agent_folders(run: &Run) -> Vec<SessionFolder> {
    let strays = if run.collects(run.agents.pi()) { run.notes.strays() } else { Vec::new() };
    let strays = strays.into_iter().map(|path| SessionFolder { path, nested: false, live: true });
    let folders = run.agents.all().filter(|agent| run.collects(*agent)).flat_map(Agent::folders);
    folders.chain(strays).filter(|it| !run.is_gone(&it.path)).collect()
}

/// The same as [`discover`] for a caller that archives them, so what cannot be read is remembered.
pub(crate) fn collect(
    run: &Run,
    folders: &[SessionFolder],
    failures: &mut Vec<(PathBuf, Error)>,
) -> Vec<PathBuf> {
    let mut unread = Vec::new();
    let found = discover(run, folders, &mut unread);
    run.note_search(folders, &found, &unread);
    failures.append(&mut unread);
    found
}

/// The files in `folders`, each once and in order.
pub(super) fn discover(
    run: &Run,
    folders: &[SessionFolder],
    failures: &mut Vec<(PathBuf, Error)>,
) -> Vec<PathBuf> {
    let mut files = BTreeSet::new();
    for folder in folders {
        for found in run.files.walk(folder) {
            match found {
                Ok(path) if path != folder.path && is_sidecar(run, &path) => {}
                Ok(path) => drop(files.insert(path)),
                Err(error) => {
                    let path =
                        if let Error::Source { path, .. } = &error { path } else { &folder.path };
                    failures.push((path.clone(), error));
                }
            }
        }
    }
    files.into_iter().collect()
}

/// What an agent or a restore put beside a session is not worth reporting as skipped at every import.
fn is_sidecar(run: &Run, path: &Path) -> bool {
    let is_restored = path.parent().and_then(Path::extension).is_some_and(|it| it == "sidecars");
    (is_restored && !run.may_be_session(path)) || run.agents.all().any(|it| it.is_sidecar(path))
}

/// Where each session has been seen: in the notes, or in the agent's folders today.
pub(super) fn files_by_session(run: &Run) -> BTreeMap<CatalogKey, BTreeSet<PathBuf>> {
    let mut files = BTreeMap::<_, BTreeSet<_>>::new();
    let mut noted = HashSet::new();
    for note in run.notes.sources() {
        if let Some(archived) = note.archived {
            noted.insert(note.path.clone());
            files.entry(archived.key).or_default().insert(note.path);
        }
    }
    for path in discover(run, &agent_folders(run), &mut Vec::new()) {
        if !noted.contains(&path)
            && run.may_be_session(&path)
            && let Ok(Ok(subject)) = Subject::of(run, &path, None)
            && let Ok(Some(key)) = known_key(run, &subject, None)
        {
            files.entry(key).or_default().insert(path);
        }
    }
    files
}

/// The sidecars that the file at `path` names, or named at its last checkpoint.
pub(super) fn sidecars_of(run: &Run, path: &Path) -> Vec<SidecarRef> {
    let noted = run.notes.source(path).and_then(|note| note.archived);
    let sidecars = noted.map(|archived| archived.scan.sidecars).unwrap_or_default();
    let mut found = Scan { sidecars, ..Scan::default() };
    if let Ok(mut input) = Input::session(run, path) {
        drop(scan::extend(run.agent_at(path), &mut input, &mut found, &mut Vec::new()));
    }
    scan::all_sidecars(run.agent_at(path), path, &found)
}
