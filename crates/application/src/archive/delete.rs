//! The one way in which Hoarder removes an agent's file: on request, after a verified checkpoint.

use std::{
    io,
    path::{Path, PathBuf},
};

use hoarder_domain::archive::Catalog;

use super::{
    Input, Run, cat, checkpoint_named,
    ports::{Decision, Header, Recognition},
};
use crate::{Error, Result};

/// A session's files that its agent works in, last written first.
pub(super) fn live_files(run: &Run, catalog: &Catalog) -> Result<Vec<PathBuf>> {
    let (folders, strays) =
        (run.agents.named(&catalog.session().provider)?.folders(), run.notes.strays());
    let is_live = |path: &&PathBuf| {
        strays.contains(path) || folders.iter().any(|it| it.live && it.holds(path))
    };
    let paths = run.notes_of(catalog.key())?.iter().map(|note| &note.path).filter(is_live);
    Ok(paths.filter(|path| run.exists(path)).cloned().collect())
}

/// Another session whose file here goes on from one of `paths`.
fn dependent(run: &Run, catalog: &Catalog, paths: &[PathBuf]) -> Result<Option<String>> {
    let agent = run.agents.named(&catalog.session().provider)?;
    let id_of = |path: &Path| agent.file_id(&agent.file_name(path)).map(str::to_owned);
    let own: Vec<_> = paths.iter().filter_map(|path| id_of(path)).collect();
    let folders = if own.is_empty() { Vec::new() } else { agent.folders() };
    let mut others = folders.iter().flat_map(|folder| run.files.walk(folder)).flatten();
    Ok(others.find_map(|path| {
        let start = Input::start_of(run, &path).and_then(|mut input| input.recognise(agent));
        let Ok(Recognition::Session(Header { id, base: Some(base), .. })) = start else {
            return None;
        };
        (id != catalog.session().id && own.contains(&base.file_id)).then_some(id)
    }))
}

/// Deletes a session's files, unless one is `open`, and gives their paths. The session then leaves
/// searches and `restore --all`, until it is restored by name.
pub fn delete(run: &Run, catalog: &Catalog, open: Option<&Path>) -> Result<Vec<PathBuf>> {
    let (paths, id) = (live_files(run, catalog)?, &catalog.session().id);
    if open.is_some_and(|open| {
        run.notes_of(catalog.key()).is_ok_and(|it| it.iter().any(|note| note.path == open))
    }) {
        return Err(Error::Refused(format!(
            "session {id} is the one that is open, and cannot be deleted"
        )));
    }
    if let Some(other) = dependent(run, catalog, &paths)? {
        return Err(Error::Refused(format!(
            "session {other} goes on from {id}, and could not be resumed without it; delete that first"
        )));
    }
    let mut stamps = Vec::new();
    for path in &paths {
        stamps.push(run.files.stamp(path)?);
        let checkpoint = checkpoint_named(run, path)?;
        let saved = checkpoint.saved().filter(|saved| saved.key == *catalog.key());
        let saved = saved.ok_or_else(|| {
            Error::Refused(format!("{} is not archived as it is now, so it stays", path.display()))
        })?;
        cat(run, &run.catalog(&saved.key)?, Some(saved.revision), &mut io::sink())?;
    }
    for (path, stamp) in paths.iter().zip(stamps) {
        if run.files.stamp(path)? != stamp {
            return Err(Error::SourceChanged(path.clone()));
        }
        run.files.delete(path)?;
    }
    run.decisions.set(&Decision::Deleted(catalog.key().clone()), true)?;
    Ok(paths)
}
