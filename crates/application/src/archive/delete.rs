//! The only place where Hoarder deletes a source's file: on request, after a verified checkpoint.

use std::{
    io,
    path::{Path, PathBuf},
};

use hoarder_domain::archive::Catalog;

use super::{Archive, Input, ancestors::file_id_at, cat, checkpoint_named};
use crate::{Error, Result, decisions::Decision, sources::Header};

/// The session's files that its agent still manages, last written first.
pub(super) fn live_files(archive: &Archive, catalog: &Catalog) -> Result<Vec<PathBuf>> {
    let (folders, strays) = (archive.source_of(catalog)?.folders(), archive.cache.strays());
    let is_live = |path: &&PathBuf| {
        strays.contains(path)
            || folders.iter().any(|folder| folder.live && archive.sources.is_in(folder, path))
    };
    let paths = archive.files_of(catalog.key())?.iter().map(|cached| &cached.path).filter(is_live);
    Ok(paths.filter(|path| archive.sources.exists(path)).cloned().collect())
}

/// The id of another session on this machine that has one of `paths` as an ancestor.
fn dependent(archive: &Archive, catalog: &Catalog, paths: &[PathBuf]) -> Result<Option<String>> {
    let source = archive.source_of(catalog)?;
    let own: Vec<_> = paths.iter().filter_map(|path| file_id_at(source, path)).collect();
    if own.is_empty() {
        return Ok(None);
    }
    Ok(archive.sources.files_in(source).find_map(|path| {
        let Header { id, base, .. } = Input::header(archive, source, &path)?;
        (id != catalog.session().id && own.contains(&base?.file_id)).then_some(id)
    }))
}

/// Deletes a session's files, unless one is `open`, and returns their paths. Searches and `restore
/// --all` then skip the session, until it is restored by name.
pub fn delete(archive: &Archive, catalog: &Catalog, open: Option<&Path>) -> Result<Vec<PathBuf>> {
    let (paths, id) = (live_files(archive, catalog)?, &catalog.session().id);
    let cached_files = archive.files_of(catalog.key())?;
    if cached_files.iter().any(|cached| Some(&*cached.path) == open) {
        return Err(Error::Refused(format!("session {id} is open, so it cannot be deleted")));
    }
    if let Some(path) = paths.iter().find(|path| archive.sources.is_contained(path)) {
        return Err(Error::Refused(format!(
            "session {id} is inside {}, which Hoarder never changes; delete it in its own program",
            path.parent().unwrap_or(path).display()
        )));
    }
    if let Some(other) = dependent(archive, catalog, &paths)? {
        return Err(Error::Refused(format!(
            "session {other} continues {id} and cannot be resumed without it; delete {other} first"
        )));
    }
    let mut stamps = Vec::new();
    for path in &paths {
        stamps.push(archive.sources.stamp(path)?);
        let checkpoint = checkpoint_named(archive, path)?;
        let saved = checkpoint.saved().filter(|saved| saved.key == *catalog.key());
        let saved = saved.ok_or_else(|| {
            Error::Refused(format!("{} is not fully archived, so it was kept", path.display()))
        })?;
        cat(archive, &archive.catalog(&saved.key)?, Some(saved.revision), &mut io::sink())?;
    }
    for (path, stamp) in paths.iter().zip(stamps) {
        if archive.sources.stamp(path)? != stamp {
            return Err(Error::SourceChanged(path.clone()));
        }
        archive.sources.files.delete(path)?;
    }
    archive.decisions.set(&Decision::Deleted(catalog.key().clone()), true)?;
    Ok(paths)
}
