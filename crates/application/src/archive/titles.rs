//! Archives and restores a session's line in its agent's list of titles.

use std::path::Path;

use hoarder_domain::{
    Digest, Hasher,
    archive::{Catalog, Content, FileName, Revision, Sidecar, SidecarField},
};

use super::{
    Archive, Input,
    objects::{Verified, read_all},
    restore::write::stream,
};
use crate::{
    Result,
    sources::{MAX_TITLE_LINE_BYTES, TitleLine},
};

/// Whether a checkpoint that builds on `parent` should capture `line`.
pub fn is_new(line: &TitleLine, parent: Option<(&Catalog, &Revision)>) -> bool {
    let Some((catalog, parent)) = parent else { return true };
    let held = catalog.sidecars(parent).into_iter().find(|held| held.label() == line.sidecar_name);
    held.is_none_or(|held| held.content.digest != digest(line) && !is_older(line, held, catalog))
}

/// Whether `line` was archived before `capture`, as on a machine that has missed a renaming.
fn is_older(line: &TitleLine, capture: &Sidecar, catalog: &Catalog) -> bool {
    let first = |digest| catalog.captures().position(|each| each.content.digest == digest);
    first(digest(line)).is_some_and(|line| Some(line) < first(capture.content.digest))
}

fn digest(line: &TitleLine) -> Digest {
    Digest::of(&*line.text)
}

/// Makes a sidecar of `line`, and returns it with its objects.
pub fn capture(archive: &Archive, line: &TitleLine) -> Result<(Sidecar, Vec<Verified>)> {
    let objects = Input::of_title(archive, line).store_rest(&mut Hasher::default())?;
    let segments = objects.iter().map(Verified::segment).collect();
    let sidecar = Sidecar {
        name: Some(FileName::from_parts([line.sidecar_name])),
        entry_id: None,
        line: None,
        field: SidecarField::TruncationNotice,
        content: Content { digest: digest(line), segments },
    };
    Ok((sidecar, objects))
}

/// The archived copy of `line`, if there is one.
pub fn content_of<'a>(line: &TitleLine, catalog: &'a Catalog) -> Option<&'a Content> {
    let digest = digest(line);
    catalog.captures().map(|capture| &capture.content).find(|content| content.digest == digest)
}

/// Appends the title in `capture` to the list for the session at `path`. It does nothing if the list
/// has that title, or one that may be newer.
pub fn restore(archive: &Archive, catalog: &Catalog, capture: &Sidecar, path: &Path) -> Result<()> {
    let (source, id) = (archive.source_of(catalog)?, &catalog.session().id);
    let Some((list, file)) = source.titles().and_then(|list| Some((list, list.path_for(path)?)))
    else {
        return Ok(());
    };
    let listed = archive.sources.title_line(source, path, id);
    if listed.is_some_and(|listed| !is_older(&listed, capture, catalog))
        || capture.content.bytes() > MAX_TITLE_LINE_BYTES + 1
    {
        return Ok(());
    }
    let bytes = read_all(|sink| stream(archive, &capture.content, sink))?;
    // It may come from a bucket, and must not name any other session.
    let text = String::from_utf8_lossy(&bytes);
    match text.lines().next().filter(|line| list.parse(line).is_some_and(|(of, _)| of == *id)) {
        Some(line) => archive.sources.append_title(&file, &format!("{line}\n")),
        None => Ok(()),
    }
}
