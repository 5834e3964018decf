//! The one way in which Hoarder removes an agent's file: on request, after a verified checkpoint.

use std::{
    io,
    path::{Path, PathBuf},
};

use hoarder_domain::archive::Catalog;

use super::{
    Input, Run, cat, checkpoint_named,
    ports::{Decision, Recognition},
};
use crate::{Error, Result};

/// A session's files that its agent works in, last written first.
fn live_files(run: &Run, catalog: &Catalog) -> Result<Vec<PathBuf>> {
    let (folders, strays) =
        (run.agents.named(&catalog.session().provider)?.folders(), run.notes.strays());
    let is_live = |path: &&PathBuf| {
        strays.contains(path) || folders.iter().any(|it| it.live && it.holds(path))
    };
    let paths = run.notes_of(catalog.key())?.iter().map(|note| &note.path).filter(is_live);
    Ok(paths.filter(|path| run.exists(path)).cloned().collect())
}

/// The file in which the agent can resume a session right now, if there is one.
pub fn live_file(run: &Run, catalog: &Catalog) -> Result<Option<PathBuf>> {
    let agent = run.agents.named(&catalog.session().provider)?;
    let opens = |path: &PathBuf| {
        let start = Input::session(run, path).and_then(|mut input| input.recognise(agent));
        matches!(start, Ok(Recognition::Session(header)) if agent.id_at(path, &header) == catalog.session().id)
    };
    Ok(live_files(run, catalog)?.into_iter().find(opens))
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
