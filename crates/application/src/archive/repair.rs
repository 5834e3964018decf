//! Heals damage from the spare copies of catalogs and from the files that still exist.

use std::{
    collections::{BTreeSet, HashSet},
    path::PathBuf,
};

use hoarder_domain::{
    Digest,
    archive::{Catalog, CatalogKey},
};

use super::{
    Run, Verification, checkpoint_named,
    discover::{files_by_session, sidecars_of},
    input::Input,
    objects::Verified,
    ports::SidecarRef,
    verify,
};
use crate::{Error, Result};

/// Verifies, mends what it can, and verifies again.
pub fn repair(run: &Run) -> Result<Verification> {
    drop(run.objects.tidy());
    let before = verify(run)?;
    if before.objects > 0 {
        run.sync_found_objects()?;
    }
    let affected = before.damage.iter().flat_map(|damage| &damage.affects);
    let keys: BTreeSet<_> = affected.map(|it| &it.key).chain(&before.behind).collect();
    if keys.is_empty() {
        return Ok(before);
    }

    let failures = mend_all(run, keys)?;
    let mut after = verify(run)?.after(before);
    let told: HashSet<_> = after.unchecked.iter().map(Error::to_string).collect();
    after.unchecked.extend(failures.into_iter().filter(|it| !told.contains(&it.to_string())));
    Ok(after)
}

/// Stores the missing and the suspect objects of these sessions again, and rewrites their catalogs.
/// Gives the errors, none of which stopped the others.
pub fn mend_all<'a>(
    run: &Run,
    keys: impl IntoIterator<Item = &'a CatalogKey>,
) -> Result<Vec<Error>> {
    let (files, mut failures) = (files_by_session(run), Vec::new());
    for key in keys {
        failures.extend(mend(run, key, &files.get(key).cloned().unwrap_or_default()).err());
        run.cancel.check()?;
    }
    Ok(failures)
}

fn mend(run: &Run, key: &CatalogKey, paths: &BTreeSet<PathBuf>) -> Result<()> {
    let _no_purge = run.hold_off_purges()?;
    let mut work = run.catalogs.begin(key, &*run.objects, &run.cancel)?;
    let Some(catalog) = work.found().catalog.clone() else {
        // No copy of the catalog is left, so the session starts again from its files.
        drop(work);
        let mut existing = paths.iter().filter(|path| run.exists(path));
        return existing.try_for_each(|path| checkpoint_named(run, path).map(drop));
    };

    let mut wanted = HashSet::new();
    for segment in catalog.objects() {
        wanted.extend(run.is_lost(key, segment)?.then_some(segment.digest));
    }
    let mut keep = |objects: Result<Vec<Verified>>, wanted: &mut HashSet<Digest>| match objects {
        Ok(objects) => {
            for object in objects {
                wanted.remove(&object.segment().digest);
                work.stage(object);
            }
            Ok(())
        }
        Err(Error::Source { .. } | Error::SourceChanged(_)) => Ok(()),
        Err(error) => Err(error),
    };
    for path in paths {
        if let Ok(mut input) = Input::session(run, path) {
            for end in catalog.ends() {
                let content = catalog.content(end);
                keep(
                    input.store_again(&content, |it| Ok(wanted.contains(&it.digest))),
                    &mut wanted,
                )?;
            }
        }
        for reference in sidecars_of(run, path) {
            let objects = sidecar_again(run, &catalog, &reference, &wanted);
            keep(objects, &mut wanted)?;
        }
    }
    work.commit(&catalog)
}

fn sidecar_again(
    run: &Run,
    catalog: &Catalog,
    reference: &SidecarRef,
    wanted: &HashSet<Digest>,
) -> Result<Vec<Verified>> {
    let Ok(mut input) = Input::sidecar(run, reference) else { return Ok(Vec::new()) };
    let (name, entry_id) = (reference.name(), reference.entry_id.as_deref());
    let mut objects = Vec::new();
    for capture in catalog.captures().filter(|it| it.captures(name, entry_id)) {
        objects.extend(input.store_again(&capture.content, |it| Ok(wanted.contains(&it.digest)))?);
    }
    Ok(objects)
}
