//! Repairs damage from the history logs and from the session files that still exist.

use std::{
    collections::{BTreeSet, HashSet},
    path::PathBuf,
};

use hoarder_domain::archive::{CatalogKey, Content};

use super::{
    Archive, Input, Verification, checkpoint_named,
    discover::{files_by_session, sidecars_of},
    small_sidecars, verify,
};
use crate::{Error, OrLog, Result};

/// Verifies, repairs what it can, and verifies again.
pub fn repair(archive: &Archive) -> Result<Verification> {
    archive.objects.store.tidy().or_log("remove leftover temp files");
    let before = verify(archive)?;
    if before.objects > 0 {
        archive.objects.sync_found()?;
    }
    let affected = before.damage.iter().flat_map(|damage| &damage.affects);
    let keys: BTreeSet<_> = affected.map(|session| &session.key).chain(&before.behind).collect();
    if keys.is_empty() {
        return Ok(before);
    }

    let failures = repair_sessions(archive, keys)?;
    let mut after = verify(archive)?.after(before);
    let reported: HashSet<_> = after.unchecked.iter().map(Error::to_string).collect();
    after.unchecked.extend(failures.into_iter().filter(|it| !reported.contains(&it.to_string())));
    Ok(after)
}

/// Stores the missing and the suspect objects of these sessions again, and rewrites their catalogs.
/// A failure does not stop the other sessions, and all failures are returned.
pub fn repair_sessions<'a>(
    archive: &Archive,
    keys: impl IntoIterator<Item = &'a CatalogKey>,
) -> Result<Vec<Error>> {
    let (files, mut failures) = (files_by_session(archive), Vec::new());
    for key in keys {
        let paths = files.get(key).cloned().unwrap_or_default();
        failures.extend(repair_session(archive, key, &paths).err());
        archive.task.cancel.check()?;
    }
    Ok(failures)
}

fn repair_session(archive: &Archive, key: &CatalogKey, paths: &BTreeSet<PathBuf>) -> Result<()> {
    let _no_purge = archive.purges.lock_shared()?;
    let mut work = archive.begin(key)?;
    let Some(catalog) = work.found().catalog.clone() else {
        // No copy of the catalog is left, so the session starts again from its files.
        drop(work);
        let mut existing = paths.iter().filter(|path| archive.sources.exists(path));
        return existing.try_for_each(|path| checkpoint_named(archive, path).map(drop));
    };

    let mut lost = HashSet::new();
    for segment in catalog.objects() {
        lost.extend(archive.objects.is_lost(key, segment)?.then_some(segment.digest));
    }
    let mut store_again = |input: &mut Input<'_>, content: &Content| {
        let objects = match input.store_again(content, |segment| Ok(lost.contains(&segment.digest)))
        {
            Err(Error::Source { .. } | Error::SourceChanged(_)) => return Ok(()),
            objects => objects?,
        };
        for object in objects {
            lost.remove(&object.segment().digest);
            work.stage(object);
        }
        Ok::<_, Error>(())
    };
    for path in paths {
        if let Ok(mut input) = Input::session(archive, path) {
            for end in catalog.ends() {
                store_again(&mut input, &catalog.content(end))?;
            }
        }
        let source = archive.source_of(&catalog).into_iter();
        for small in
            source.flat_map(|it| archive.sources.small_sidecars(it, path, &catalog.session().id))
        {
            if let Some(content) = small_sidecars::content_of(&small, &catalog) {
                store_again(&mut Input::small_sidecar(archive, &small), content)?;
            }
        }
        for reference in sidecars_of(archive, path) {
            let Ok(mut input) = Input::sidecar(archive, &reference) else { continue };
            let (name, entry_id) = (reference.name(), reference.entry_id.as_deref());
            for capture in catalog.captures().filter(|capture| capture.captures(name, entry_id)) {
                store_again(&mut input, &capture.content)?;
            }
        }
    }
    work.commit(&catalog)
}
