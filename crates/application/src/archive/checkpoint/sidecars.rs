//! Archives a session's sidecars. An archived copy (a capture) is replaced only by a longer one.

use hoarder_domain::{
    Hasher,
    archive::{Catalog, CatalogKey, Content, FileName, Revision, Sidecar},
};

use super::Warning;
use crate::{
    Error, Result,
    archive::{Archive, input::Input, objects::Verified, small_sidecars},
    sources::{Captures, Refusal, SidecarRef, SmallSidecar},
};

/// The session whose sidecars are wanted.
pub struct Owner<'a> {
    pub key: &'a CatalogKey,
    pub catalog: Option<&'a Catalog>,
    /// The revision whose sidecars the next one will inherit.
    pub parent: Option<&'a Revision>,
    pub forked: bool,
}

/// What a checkpoint adds for sidecars.
#[derive(Default)]
pub struct Captured {
    pub sidecars: Vec<Sidecar>,
    pub objects: Vec<Verified>,
    /// Objects of earlier captures that had gone missing.
    pub stored_again: Vec<Verified>,
}

/// Archives the sidecars that are new or have grown. An earlier checkpoint has already handled, and
/// warned about, the first `seen` references.
pub fn capture(
    archive: &Archive,
    owner: &Owner<'_>,
    references: &[SidecarRef],
    seen: usize,
    warnings: &mut Vec<Warning>,
) -> Result<Captured> {
    let held = owner.catalog.zip(owner.parent).map(|(catalog, parent)| catalog.sidecars(parent));
    let held = Captures::of(held.unwrap_or_default());
    let of_any_line = Captures::of(owner.catalog.into_iter().flat_map(Catalog::captures));
    let mut captured = Captured::default();
    for (index, reference) in references.iter().enumerate() {
        let is_new = index >= seen;
        let own = held.best(reference);
        let inherited = match own {
            None if is_new => inherit(archive, owner, &of_any_line, reference)?,
            _ => None,
        };
        let known = own.or(inherited).map(|capture| &capture.content);

        let fresh = match read(archive, owner.key, reference, known, &mut captured) {
            Ok(Ok(fresh)) => fresh,
            Ok(Err(refusal)) => {
                if is_new && (known.is_none() || refusal == Refusal::TooLarge) {
                    warnings.push(Warning::Sidecar(reference.clone(), refusal));
                }
                None
            }
            Err(error @ (Error::Source { .. } | Error::SourceChanged(_))) => {
                let refusal = Refusal::Unreadable(error.to_string());
                warnings.push(Warning::Sidecar(reference.clone(), refusal));
                None
            }
            Err(error) => return Err(error),
        };
        let content = fresh.or_else(|| inherited.map(|capture| capture.content.clone()));
        captured.sidecars.extend(content.map(|content| Sidecar {
            name: Some(FileName::from_parts(reference.name().split('/'))),
            entry_id: reference.entry_id.clone(),
            line: Some(reference.line).filter(|line| *line > 0),
            field: reference.field,
            content,
        }));
    }
    Ok(captured)
}

/// Captures a small sidecar, if it has changed.
pub fn capture_small(
    archive: &Archive,
    owner: &Owner<'_>,
    small: &SmallSidecar,
    captured: &mut Captured,
) -> Result<()> {
    if small_sidecars::is_new(small, owner.catalog.zip(owner.parent)) {
        let (sidecar, objects) = small_sidecars::capture(archive, small)?;
        captured.sidecars.push(sidecar);
        captured.objects.extend(objects);
    } else if let Some(known) = owner.catalog.and_then(|it| small_sidecars::content_of(small, it)) {
        let is_lost = |segment| archive.objects.is_lost(owner.key, segment);
        captured
            .stored_again
            .extend(Input::small_sidecar(archive, small).store_again(known, is_lost)?);
    }
    Ok(())
}

/// Stores the file if it is longer than `known`, or else stores the lost objects of `known` again.
fn read(
    archive: &Archive,
    key: &CatalogKey,
    reference: &SidecarRef,
    known: Option<&Content>,
    captured: &mut Captured,
) -> Result<Result<Option<Content>, Refusal>> {
    let mut input = match Input::sidecar(archive, reference) {
        Ok(input) => input,
        Err(refusal) => return Ok(Err(refusal)),
    };
    if let Some(known) = known.filter(|known| known.bytes() >= input.length) {
        let objects = input.store_again(known, |segment| archive.objects.is_lost(key, segment))?;
        captured.stored_again.extend(objects);
        return Ok(Ok(None));
    }
    let mut hasher = Hasher::default();
    let objects = input.store_rest(&mut hasher)?;
    let segments = objects.iter().map(Verified::segment).collect();
    captured.objects.extend(objects);
    Ok(Ok(Some(Content { digest: hasher.digest(), segments })))
}

/// A capture from another version of this session or, for a fork, from an earlier session.
fn inherit<'a>(
    archive: &'a Archive,
    owner: &Owner<'_>,
    of_any_line: &Captures<'a>,
    reference: &SidecarRef,
) -> Result<Option<&'a Sidecar>> {
    let is_temp = reference.within.is_none();
    if is_temp && !archive.sources.is_spill_name(reference.name()) {
        return Ok(None);
    }
    // A Claude Code fork is not marked as a fork, but refers to its parent's files.
    let may_be_copied =
        if is_temp { owner.forked } else { archive.sources.sidecar_bytes(reference).is_err() };
    let others = if may_be_copied { archive.captures(reference)? } else { Vec::new() };
    // A temp file's name is unique across projects, but an unnamed capture's entry id may not be.
    let others = others.into_iter().filter(|(project, capture)| {
        (is_temp && capture.name.is_some()) || *project == owner.key.repository()
    });
    let own = of_any_line.best(reference).into_iter();
    match reference.best_of(own.chain(others.map(|(_, capture)| capture))) {
        // A purge may have erased the capture since this task read the parent's catalog.
        Some(capture) if archive.is_erased(owner.key, &capture.content)? => Ok(None),
        best => Ok(best),
    }
}
