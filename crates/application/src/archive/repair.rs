//! Heals damage from the spare copies of catalogs and from the files that still exist.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    path::PathBuf,
};

use hoarder_domain::{
    Digest,
    archive::{Catalog, CatalogKey},
};

use super::{
    Damage, Run, Verification,
    checkpoint::{self, Subject, known_key, scan},
    import::{agent_folders, discover},
    input::Input,
    objects::Verified,
    ports::{Scan, SidecarRef},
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

    let sources = sources(run);
    let mut bad: HashSet<_> = before.damage.iter().filter_map(Damage::object).collect();
    let mut failures = Vec::new();
    for key in keys {
        let paths = sources.get(key).cloned().unwrap_or_default();
        failures.extend(mend(run, key, &paths, &mut bad).err());
        run.cancel.check()?;
    }

    let mut after = verify(run)?.after(before);
    after.unchecked.extend(failures);
    Ok(after)
}

/// Where each session has been seen: in the notes, or in the agent's folders today.
pub(super) fn sources(run: &Run) -> BTreeMap<CatalogKey, BTreeSet<PathBuf>> {
    let mut sources = BTreeMap::<_, BTreeSet<_>>::new();
    let mut noted = HashSet::new();
    for note in run.notes.sources() {
        if let Some(archived) = note.archived {
            noted.insert(note.path.clone());
            sources.entry(archived.key).or_default().insert(note.path);
        }
    }
    for path in discover(run, &agent_folders(run), &mut Vec::new()) {
        if !noted.contains(&path)
            && run.may_be_session(&path)
            && let Ok(Ok(subject)) = Subject::of(run, &path, None)
            && let Ok(Some(key)) = known_key(run, &subject, None)
        {
            sources.entry(key).or_default().insert(path);
        }
    }
    sources
}

fn mend(
    run: &Run,
    key: &CatalogKey,
    paths: &BTreeSet<PathBuf>,
    bad: &mut HashSet<Digest>,
) -> Result<()> {
    let _no_purge = run.hold_off_purges()?;
    let mut work = run.catalogs.begin(key, &*run.objects, &run.cancel)?;
    let Some(catalog) = work.found().catalog.clone() else {
        // No copy of the catalog is left, so the session starts again from its files.
        drop(work);
        let mut existing = paths.iter().filter(|path| run.exists(path));
        return existing.try_for_each(|path| checkpoint::checkpoint_named(run, path).map(drop));
    };

    let mut wanted = bad.clone();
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
        for reference in references(run, path) {
            let objects = sidecar_again(run, &catalog, &reference, &wanted);
            keep(objects, &mut wanted)?;
        }
    }
    work.commit(&catalog)?;
    *bad = wanted;
    Ok(())
}

/// The sidecars that the file at `path` names, or named at its last checkpoint.
pub(super) fn references(run: &Run, path: &std::path::Path) -> Vec<SidecarRef> {
    let noted = run.notes.source(path).and_then(|note| note.archived);
    let sidecars = noted.map(|archived| archived.scan.sidecars).unwrap_or_default();
    let mut found = Scan { sidecars, ..Scan::default() };
    if let Ok(mut input) = Input::session(run, path) {
        drop(scan::extend(run.agent_at(path), &mut input, &mut found, &mut Vec::new()));
    }
    found.sidecars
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
