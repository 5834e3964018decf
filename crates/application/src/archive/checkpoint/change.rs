//! Compares a file with its catalog. A file counts as new unless hashes match it to a revision.

use std::collections::HashSet;

use hoarder_domain::{
    Hasher,
    archive::{Catalog, Revision},
};

use crate::{
    Result,
    archive::{Archive, Input, ancestors::hash_prefix},
};

pub enum Comparison<'a> {
    /// The file is this revision, or begins with it. The hasher has seen those bytes.
    Continues(&'a Revision, Box<Hasher>),
    /// The file is another copy that holds only the first part of this revision.
    PartOf(&'a Revision),
    /// The file used to match this revision, but no longer begins with it.
    Replaces(&'a Revision),
    /// The file starts a new version of the session.
    New,
}

/// Compares the file with `last`, the revision that it last matched, and with all later revisions.
/// Earlier revisions are ignored, because a file that reverted to one of them has changed.
///
/// A file that its agent has superseded never continues the session's main file, or vice versa.
pub fn compare<'a>(
    archive: &Archive,
    input: &mut Input<'_>,
    catalog: &'a Catalog,
    last: Option<&'a Revision>,
    is_superseded: bool,
) -> Result<Comparison<'a>> {
    let length = input.length;
    let superseded = superseded_revisions(catalog);
    let from = last.map_or(0, |last| last.number);
    let (mut within, longer): (Vec<_>, Vec<_>) = catalog
        .revisions()
        .iter()
        .filter(|each| each.number >= from && (each.bytes > 0 || each.number == from))
        .filter(|each| match is_superseded {
            true => superseded.contains(&each.number) || each.bytes >= length,
            false => !superseded.contains(&each.number) || each.number == from,
        })
        .partition(|each| each.bytes <= length);

    within.sort_by_key(|each| each.bytes);
    let mut hasher = Hasher::default();
    let mut longest = None;
    for revision in within {
        input.hash_to(revision.bytes, &mut hasher)?;
        if hasher.digest() == revision.digest {
            longest = Some((revision, Box::new(hasher.clone())));
        }
    }

    match (&longest, last) {
        (None, Some(last)) => return Ok(Comparison::Replaces(last)),
        (Some((revision, _)), _) if revision.bytes == length => {}
        _ if longer.is_empty() => {}
        _ => {
            input.hash_to(length, &mut hasher)?;
            for end in catalog.ends().into_iter().rev().filter(|end| longer.contains(end)) {
                let start = hash_prefix(archive, catalog, end, length);
                archive.task.cancel.check()?;
                if start.is_some_and(|(start, _)| start.digest() == hasher.digest()) {
                    return Ok(Comparison::PartOf(end));
                }
            }
        }
    }
    Ok(longest
        .map_or(Comparison::New, |(revision, hasher)| Comparison::Continues(revision, hasher)))
}

fn superseded_revisions(catalog: &Catalog) -> HashSet<u32> {
    let mut numbers = HashSet::new();
    for revision in catalog.revisions() {
        let of_parent = || catalog.parent(revision).is_some_and(|it| numbers.contains(&it.number));
        if revision.source.as_ref().map_or_else(of_parent, |source| source.file.is_superseded()) {
            numbers.insert(revision.number);
        }
    }
    numbers
}
