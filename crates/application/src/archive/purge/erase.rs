//! The steps of a purge. Each can be repeated.

use std::path::PathBuf;

use hoarder_domain::replica::Receipt;

use super::{
    Holdings, Purge,
    block::{TURN, turn_of},
};
use crate::{
    Error, Result,
    archive::{
        Run,
        ports::{Decision, PurgeRecord},
    },
    memory,
};

/// Erases the session of a `record` that is already stored.
pub fn all(run: &Run, record: &mut PurgeRecord) -> Result<Purge> {
    for key in &record.catalogs {
        drop(run.turns.take(&turn_of(key), &run.cancel)?);
    }
    // Checkpoints wait for this part, so it waits for no database.
    let alone = run.turns.take(TURN, &run.cancel)?;
    let holdings = Holdings::of(run, record)?;
    let mut purge = Purge::of(run, record, &holdings)?;
    run.purges.write(record)?;
    archived(run, record, &holdings)?;
    drop(alone);

    notes(run, record)?;
    record.catalogs.iter().try_for_each(|key| memory::erase(run, key))?;
    // What these took from the session is in their rows and memories too, which are made again.
    record.dependents.iter().try_for_each(|key| run.memories.set_learned(key, None))?;
    purge.remains.databases = project_databases(run, record)?;
    index(run, record)?;
    record.bucket_keys = holdings.unshared_keys(record).cloned().collect();
    record.finished = true;
    run.purges.write(record)?;
    Ok(purge)
}

fn archived(run: &Run, record: &PurgeRecord, holdings: &Holdings) -> Result<()> {
    for key in &record.catalogs {
        run.catalogs.begin(key, &*run.objects, &run.cancel)?.erase()?;
    }
    holdings.unshared.iter().try_for_each(|digest| run.objects.remove(*digest))?;
    run.objects.sync()?;
    run.objects.tidy()?;

    for receipt in &holdings.receipts {
        hand_over(run, receipt, holdings)?;
        let Some(publication) = &receipt.publication else { continue };
        let objects = receipt.objects.iter().map(|it| it.digest);
        for digest in
            objects.filter(|it| holdings.unshared.contains(it)).chain([publication.record])
        {
            run.receipts.set_requeued(publication.location.id(), digest, false)?;
        }
    }
    record.catalogs.iter().try_for_each(|key| run.receipts.erase(key))
}

/// A shared object may have been pruned on this receipt alone. It would count as lost without it.
fn hand_over(run: &Run, receipt: &Receipt, holdings: &Holdings) -> Result<()> {
    for object in &receipt.objects {
        let Some(heir) = holdings.shared.get(&object.digest).and_then(|it| it.first()) else {
            continue;
        };
        if !run.has_object(object.digest)?
            && !run.receipts.of(heir)?.iter().any(|it| it.objects.contains(object))
        {
            let objects = vec![object.clone()];
            run.receipts.add(heir, &Receipt { publication: None, objects, ..receipt.clone() })?;
        }
    }
    Ok(())
}

fn notes(run: &Run, record: &PurgeRecord) -> Result<()> {
    let noted = run.notes.sources().into_iter();
    let own =
        noted.filter(|it| it.archived.as_ref().is_some_and(|it| record.catalogs.contains(&it.key)));
    for path in own.map(|note| note.path).chain(record.files.iter().cloned()) {
        run.notes.forget(&path);
    }
    for (key, revision) in run.notes.unindexed() {
        if record.catalogs.contains(&key) {
            run.notes.set_unindexed(&key, revision, false);
        }
    }
    record
        .catalogs
        .iter()
        .try_for_each(|it| run.decisions.set(&Decision::Deleted(it.clone()), false))
}

/// Gives those that may still have the session.
fn project_databases(run: &Run, record: &PurgeRecord) -> Result<Vec<(PathBuf, Error)>> {
    let mut left = Vec::new();
    for root in &record.projects {
        // Hoarder writes no database where the path leads out of the worktree.
        let Ok(path) = run.worktrees.database_path(root) else { continue };
        if let Err(error) = run.project_databases.erase(&path, &record.session_id, &run.cancel) {
            run.cancel.check()?;
            left.push((path, error));
        }
    }
    Ok(left)
}

fn index(run: &Run, record: &PurgeRecord) -> Result<()> {
    let keys: Vec<_> = record.catalogs.union(&record.dependents).cloned().collect();
    if !record.dependents.is_empty() {
        run.notes.set_index_behind(true);
    }
    match run.index.erase(&keys, &run.cancel) {
        Err(Error::IndexCorrupt(_)) => {
            run.notes.set_index_behind(true);
            run.index.reset()?;
            run.index.erase(&keys, &run.cancel)
        }
        erased => erased,
    }
}
