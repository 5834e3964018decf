//! Gives back a session that came from a container, in the form that its agent can take.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use hoarder_domain::{
    Digest, Time,
    archive::{Catalog, FileName, Revision},
};

use super::{
    Placement,
    write::{Written, match_file, names, stream},
};
use crate::{
    Error, Result,
    archive::{Archive, delete::live_files, objects::read_all, stored_header},
};

/// The session's path in its agent's own container, if that is as new as the archive.
pub fn in_container(archive: &Archive, catalog: &Catalog) -> Result<Option<PathBuf>> {
    let is_current = |path: &PathBuf| {
        let stamp = archive.sources.stamp(path).ok().flatten();
        archive.sources.is_contained(path)
            && stamp.is_some_and(|stamp| stamp.modified_at() >= catalog.current().modified_at)
    };
    Ok(live_files(archive, catalog)?.into_iter().find(is_current))
}

/// The files that the agent takes the revision from, the main one last. There are none if the
/// revision is to be restored as it is: it is the agent's own file, has no other form, or is damaged.
pub fn files(
    archive: &Archive,
    catalog: &Catalog,
    revision: &Revision,
    place: &Path,
) -> Result<Vec<(FileName, Vec<u8>)>> {
    let container = archive.source_of(catalog)?.container();
    let is_log = |_: &_| stored_header(archive, catalog, revision).is_some_and(|it| it.is_log);
    let Some(container) = container.filter(is_log) else { return Ok(Vec::new()) };
    match read_all(|sink| stream(archive, &catalog.content(revision), sink)) {
        Err(error) if error.is_unavailable() => Ok(Vec::new()),
        log => Ok(container.export(place, &log?.into_boxed_slice())),
    }
}

/// Writes `bytes` at `own` or, if another file is there, under the name of a copy of the revision.
pub fn write(
    archive: &Archive,
    own: &Path,
    bytes: &[u8],
    revision: u32,
    modified_at: Time,
) -> Result<Written> {
    let (folder, content) = (own.parent().unwrap_or(own), (Digest::of(bytes), bytes.len() as u64));
    let mut file = archive.sources.files.create(folder)?;
    file.write_all(bytes).map_err(Error::io("write in", folder))?;
    for path in names(own.into(), own.into(), revision) {
        let placement = if file.publish(&path, modified_at)? {
            if path == own { Placement::Written } else { Placement::Beside(own.into()) }
        } else if match_file(archive, &path, content) == Some(Placement::Present) {
            Placement::Present
        } else {
            archive.task.cancel.check()?;
            continue;
        };
        return Ok(Written { path, placement, gaps: Vec::new() });
    }
    unreachable!("the names never run out")
}
