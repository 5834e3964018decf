//! Shows that a file needs no checkpoint, without opening it.

use hoarder_domain::archive::{Catalog, CatalogKey, Content, Revision, Segment};

use super::{Saved, scan};
use crate::{
    Result,
    archive::{
        Archive,
        ports::{Archived, CachedFile},
        small_sidecars,
    },
    sources::Captures,
};

/// The revision that still holds the cached file and its sidecars, if one does.
///
/// The cache alone is not trusted: the revision and its objects must also be in the archive.
pub fn unchanged(archive: &Archive, cached: &CachedFile) -> Result<Option<Saved>> {
    let Some(archived) = with_same_stamp(archive, cached)? else { return Ok(None) };
    let Ok(Some(catalog)) = archive.catalogs.read(&archived.key) else { return Ok(None) };
    let revision = holding(archive, cached, archived, &catalog)?;
    Ok(revision.map(|revision| {
        archive.note_head(&catalog);
        Saved::new(&catalog, revision)
    }))
}

/// The same test for a caller that has read the file's catalog.
pub fn is_unchanged_in(archive: &Archive, cached: &CachedFile, catalog: &Catalog) -> Result<bool> {
    let Some(archived) = with_same_stamp(archive, cached)? else { return Ok(false) };
    Ok(holding(archive, cached, archived, catalog)?.is_some())
}

fn with_same_stamp<'a>(archive: &Archive, cached: &'a CachedFile) -> Result<Option<&'a Archived>> {
    let Some(archived) = cached.archived.as_ref().filter(|archived| !archived.racy) else {
        return Ok(None);
    };
    Ok((archive.sources.stamp(&cached.path)? == Some(archived.stamp)).then_some(archived))
}

fn holding<'a>(
    archive: &Archive,
    cached: &CachedFile,
    archived: &Archived,
    catalog: &'a Catalog,
) -> Result<Option<&'a Revision>> {
    let Some(revision) = catalog.with_digest(archived.digest) else { return Ok(None) };
    let Ok(source) = archive.source_of(catalog) else { return Ok(None) };
    if !archived.salvaged && archived.scan.version < source.format().scan_version() {
        return Ok(None);
    }
    if !archived.salvaged && is_incomplete(archive, &archived.key, &catalog.content(revision))? {
        return Ok(None);
    }

    let furthest = catalog.furthest(revision);
    let small = archive.sources.small_sidecars(source, &cached.path, &archived.id);
    for small in small.iter().filter(|_| !archived.salvaged) {
        let Some(content) = small_sidecars::content_of(small, catalog) else { return Ok(None) };
        if small_sidecars::is_new(small, Some((catalog, furthest)))
            || is_incomplete(archive, &archived.key, content)?
        {
            return Ok(None);
        }
    }
    let captures = Captures::of(catalog.sidecars(furthest));
    for reference in &scan::all_sidecars(source, &cached.path, &archived.scan) {
        let Ok(bytes) = archive.sources.sidecar_bytes(reference) else { continue };
        let Some(capture) = captures.best(reference) else { return Ok(None) };
        let captured = capture.content.bytes();
        if bytes > captured
            || (bytes == captured && is_incomplete(archive, &archived.key, &capture.content)?)
        {
            return Ok(None);
        }
    }
    Ok(Some(revision))
}

fn is_incomplete(archive: &Archive, key: &CatalogKey, content: &Content) -> Result<bool> {
    let is_lost = |segment: &Segment| archive.objects.is_lost(key, *segment);
    content.segments.iter().try_fold(false, |lost, segment| Ok(lost || is_lost(segment)?))
}
