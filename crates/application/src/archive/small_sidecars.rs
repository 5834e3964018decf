//! Archives and restores small sidecars, such as a session's line in its agent's list of titles.

use std::{io::Read, path::Path};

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
    sources::{MAX_TITLE_LINE_BYTES, SmallSidecar},
};

/// Whether a checkpoint that builds on `parent` should capture `small`.
pub fn is_new(small: &SmallSidecar, parent: Option<(&Catalog, &Revision)>) -> bool {
    let Some((catalog, parent)) = parent else { return true };
    let held = catalog.sidecars(parent).into_iter().find(|held| held.label() == small.name);
    held.is_none_or(|held| held.content.digest != digest(small) && !is_older(small, held, catalog))
}

/// Whether `small` was archived before `capture`, as on a machine that has missed a renaming.
fn is_older(small: &SmallSidecar, capture: &Sidecar, catalog: &Catalog) -> bool {
    let first = |digest| catalog.captures().position(|each| each.content.digest == digest);
    first(digest(small)).is_some_and(|small| Some(small) < first(capture.content.digest))
}

fn digest(small: &SmallSidecar) -> Digest {
    Digest::of(&*small.text)
}

/// Stores `small`, and returns its capture with its objects.
pub fn capture(archive: &Archive, small: &SmallSidecar) -> Result<(Sidecar, Vec<Verified>)> {
    let objects = Input::small_sidecar(archive, small).store_rest(&mut Hasher::default())?;
    let segments = objects.iter().map(Verified::segment).collect();
    let sidecar = Sidecar {
        name: Some(FileName::from_parts([small.name])),
        entry_id: None,
        line: None,
        field: SidecarField::TruncationNotice,
        content: Content { digest: digest(small), segments },
    };
    Ok((sidecar, objects))
}

/// The archived copy of `small`, if there is one.
pub fn content_of<'a>(small: &SmallSidecar, catalog: &'a Catalog) -> Option<&'a Content> {
    let digest = digest(small);
    catalog.captures().map(|capture| &capture.content).find(|content| content.digest == digest)
}

/// The archived working folder of a session whose file does not give one.
pub fn working_folder(archive: &Archive, catalog: &Catalog, revision: &Revision) -> Option<String> {
    let mut captures = catalog.sidecars(catalog.furthest(revision)).into_iter();
    let content = &captures.find(|it| it.label() == SmallSidecar::WORKING_FOLDER)?.content;
    let mut folder = String::new();
    archive
        .objects
        .peek(&content.segments)
        .take(MAX_TITLE_LINE_BYTES)
        .read_to_string(&mut folder)
        .ok()?;
    Some(folder)
}

/// Appends the title in `capture` to the list for the session at `path`. It does nothing if the list
/// has that title, or one that may be newer.
pub fn restore_title(
    archive: &Archive,
    catalog: &Catalog,
    capture: &Sidecar,
    path: &Path,
) -> Result<()> {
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
