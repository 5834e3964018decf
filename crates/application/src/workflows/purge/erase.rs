//! The steps of a purge. Each can be repeated.

use std::path::PathBuf;

use hoarder_domain::replica::Receipt;

use super::{Purge, SessionObjects};
use crate::{
    Error, Result, archive::ports::PurgeRecord, decisions::Decision, memory, workflows::App,
};

/// Erases the session of a `record` that is already stored.
pub fn all(app: &App, record: &mut PurgeRecord) -> Result<Purge> {
    // Checkpoints wait for this part, so it must not wait for any database.
    let lock = app.archive.purges.lock_out_others(record)?;
    let stored = SessionObjects::of(app, record)?;
    let mut purge = Purge::of(app, record, &stored)?;
    app.archive.purges.records.write(record)?;
    erase_archived(app, record, &stored)?;
    drop(lock);

    erase_cached(app, record)?;
    record.catalogs.iter().try_for_each(|key| memory::erase(&app.memories, key))?;
    // Dependents' index rows and memories hold the session's text too, so they are rebuilt.
    record.dependents.iter().try_for_each(|key| app.memories.learned.set_learned(key, None))?;
    purge.remains.databases = erase_from_databases(app, record)?;
    erase_from_index(app, record)?;
    record.bucket_keys = stored.unshared_keys(record).cloned().collect();
    record.finished = true;
    app.archive.purges.records.write(record)?;
    Ok(purge)
}

fn erase_archived(app: &App, record: &PurgeRecord, stored: &SessionObjects) -> Result<()> {
    for key in &record.catalogs {
        app.archive.catalogs.begin(key, &*app.archive.objects.store, &app.task.cancel)?.erase()?;
    }
    stored.unshared.iter().try_for_each(|digest| app.archive.objects.store.remove(*digest))?;
    app.archive.objects.store.sync()?;
    app.archive.objects.store.tidy()?;

    for receipt in &stored.receipts {
        transfer_receipt(app, receipt, stored)?;
        let Some(publication) = &receipt.publication else { continue };
        let objects = receipt.objects.iter().map(|it| it.digest);
        for digest in
            objects.filter(|digest| stored.unshared.contains(digest)).chain([publication.record])
        {
            app.archive.objects.receipts.set_requeued(publication.location.id(), digest, false)?;
        }
    }
    record.catalogs.iter().try_for_each(|key| app.archive.objects.receipts.erase(key))
}

/// Copies the receipts of pruned, shared objects to another session, or they would count as lost.
fn transfer_receipt(app: &App, receipt: &Receipt, stored: &SessionObjects) -> Result<()> {
    for object in &receipt.objects {
        let Some(owner) = stored.shared.get(&object.digest).and_then(|keys| keys.first()) else {
            continue;
        };
        if !app.archive.objects.has(object.digest)?
            && !app.archive.objects.receipts.of(owner)?.iter().any(|it| it.objects.contains(object))
        {
            let objects = vec![object.clone()];
            app.archive
                .objects
                .receipts
                .add(owner, &Receipt { publication: None, objects, ..receipt.clone() })?;
        }
    }
    Ok(())
}

fn erase_cached(app: &App, record: &PurgeRecord) -> Result<()> {
    let last_saved = app.archive.cache.files().into_iter();
    let own = last_saved
        .filter(|it| it.archived.as_ref().is_some_and(|it| record.catalogs.contains(&it.key)));
    for path in own.map(|cached| cached.path).chain(record.files.iter().cloned()) {
        app.archive.cache.forget(&path);
    }
    for (key, revision) in app.archive.new_revisions.all() {
        if record.catalogs.contains(&key) {
            app.archive.new_revisions.set(&key, revision, false);
        }
    }
    record
        .catalogs
        .iter()
        .try_for_each(|key| app.archive.decisions.set(&Decision::Deleted(key.clone()), false))
}

/// Returns the databases that may still have the session.
fn erase_from_databases(app: &App, record: &PurgeRecord) -> Result<Vec<(PathBuf, Error)>> {
    let mut left = Vec::new();
    for root in &record.projects {
        // Hoarder writes no database where the path leads out of the worktree.
        let Ok(path) = app.git.worktrees.database_path(root) else { continue };
        if let Err(error) = app.databases.store.erase(&path, &record.session_id, &app.task.cancel) {
            app.task.cancel.check()?;
            left.push((path, error));
        }
    }
    Ok(left)
}

fn erase_from_index(app: &App, record: &PurgeRecord) -> Result<()> {
    let keys: Vec<_> = record.catalogs.union(&record.dependents).cloned().collect();
    if !record.dependents.is_empty() {
        app.indexer.store.set_behind(true);
    }
    match app.indexer.store.erase(&keys, &app.task.cancel) {
        Err(Error::IndexCorrupt(_)) => {
            app.indexer.store.set_behind(true);
            app.indexer.store.reset()?;
            app.indexer.store.erase(&keys, &app.task.cancel)
        }
        erased => erased,
    }
}
