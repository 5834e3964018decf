//! The steps of a purge. Each can be repeated.

use std::path::PathBuf;

use hoarder_domain::replica::{Receipt, Target};

use super::{Purge, SessionObjects};
use crate::{
    Error, Result,
    archive::{Archive, Objects, ports::PurgeRecord},
    decisions::Decision,
    memory,
    replica::changes::notice_purge,
    workflows::App,
};

/// Erases the session of a `record` that is already stored.
pub fn all(app: &App, record: &mut PurgeRecord) -> Result<Purge> {
    // Checkpoints wait for this part, so it must not wait for any database.
    let lock = app.archive.purges.lock_out_others(record)?;
    let stored = SessionObjects::of(app, record)?;
    let mut purge = Purge::of(app, record, &stored)?;
    app.archive.purges.records.write(record)?;
    erase_archived(&app.archive, record, &stored)?;
    // Other machines can have only what has been in a bucket.
    if !record.bucket_keys.is_empty() {
        let has_had_it = |target: &&Target| record.bucket_keys.iter().any(|key| key.is_in(target));
        notice_purge(&app.replica, record, app.task.settings.target.as_ref().filter(has_had_it))?;
    }
    drop(lock);

    erase_cached(&app.archive, record)?;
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

fn erase_archived(archive: &Archive, record: &PurgeRecord, stored: &SessionObjects) -> Result<()> {
    let Objects { store, receipts, .. } = &archive.objects;
    record.catalogs.iter().try_for_each(|key| archive.begin(key)?.erase())?;
    stored.unshared.iter().try_for_each(|digest| store.remove(*digest))?;
    store.sync()?;
    store.tidy()?;

    for receipt in &stored.receipts {
        transfer_receipt(&archive.objects, receipt, stored)?;
        let Some(publication) = &receipt.publication else { continue };
        let objects = receipt.objects.iter().map(|object| object.digest);
        let unshared = objects.filter(|digest| stored.unshared.contains(digest));
        for digest in unshared.chain([publication.record]) {
            receipts.set_requeued(publication.location.id(), digest, false)?;
        }
    }
    record.catalogs.iter().try_for_each(|key| receipts.erase(key))
}

/// Copies the receipts of pruned, shared objects to another session, or they would count as lost.
fn transfer_receipt(objects: &Objects, receipt: &Receipt, stored: &SessionObjects) -> Result<()> {
    for object in &receipt.objects {
        if let Some(owner) = stored.shared.get(&object.digest).and_then(|keys| keys.first())
            && !objects.has(object.digest)?
            && !objects.receipts.of(owner)?.iter().any(|it| it.objects.contains(object))
        {
            let copy =
                Receipt { publication: None, objects: vec![object.clone()], ..receipt.clone() };
            objects.receipts.add(owner, &copy)?;
        }
    }
    Ok(())
}

fn erase_cached(archive: &Archive, record: &PurgeRecord) -> Result<()> {
    let mut own = archive.cache.files();
    own.retain(|file| file.archived.as_ref().is_some_and(|it| record.catalogs.contains(&it.key)));
    for path in own.iter().map(|cached| &cached.path).chain(&record.files) {
        archive.cache.forget(path)?;
    }
    for (key, revision) in archive.new_revisions.all() {
        if record.catalogs.contains(&key) {
            archive.new_revisions.set(&key, revision, false);
        }
    }
    let mut deletions = record.catalogs.iter().cloned().map(Decision::Deleted);
    deletions.try_for_each(|deletion| archive.decisions.set(&deletion, false))
}

/// Erases the session from project databases, and returns those where that failed.
fn erase_from_databases(app: &App, record: &PurgeRecord) -> Result<Vec<(PathBuf, Error)>> {
    let mut left = Vec::new();
    for root in &record.projects {
        // Hoarder never writes a database whose path leads out of the worktree, so skip it.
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
