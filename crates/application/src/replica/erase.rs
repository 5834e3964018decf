//! Deletes from the bucket what was purged or forgotten. No other code deletes a key.
//!
//! The other machines are told first, so that they do not upload it again. A session's records go
//! last, so that a second attempt still finds its objects.

use std::collections::{BTreeSet, HashSet};

use hoarder_domain::{Digest, Time, archive::SessionId, memory::Note, replica::Target};

use super::{
    Deleted, Remote, Replica,
    backlog::Plan,
    changes::{self, Wanted},
    notes,
    pull::survey,
    upload,
};
use crate::{
    Error, Job, Result,
    archive::ports::{BucketKey, PurgeRecord},
    notes::Records,
};

/// What was deleted from a bucket.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemotePurge {
    /// The bucket.
    pub target: Target,
    /// How many keys were deleted.
    pub deleted: usize,
    /// How many of the session's objects stay, because other sessions need them.
    pub shared: usize,
    /// The keys whose content the bucket keeps as an old version, which only the user can delete.
    pub old_versions: Vec<String>,
}

/// Deletes the keys of a session that has been purged here, with its notes.
pub(crate) async fn session(job: &Job<Replica>, mut record: PurgeRecord) -> Result<RemotePurge> {
    let remote = &Remote::selected(job).await?;
    changes::read(remote).await?;
    let session = record.session();
    let before = job.run(move |replica| cleaned_since(replica, &session)).await?;
    let Division { records, objects, needed } = divide(remote, &mut record, before).await?;

    let listed = remote.list(&remote.layout().objects_prefix()).await?;
    let listed: HashSet<_> = listed.into_iter().map(|it| it.key).collect();
    let keys_of = |objects: BTreeSet<_>| {
        let keys = objects.into_iter().map(|digest| remote.layout().object_key(digest));
        keys.filter(|key| listed.contains(key)).collect::<Vec<_>>()
    };
    let (shared, mut contents) = (keys_of(&objects & &needed), keys_of(&objects - &needed));
    let is_own = |note: &Note| {
        note.session.as_ref().is_some_and(|(key, _)| record.catalogs.contains(key))
            && before.is_none_or(|before| note.at < before)
    };
    contents.extend(note_keys(remote, |_, note| is_own(note)).await?);
    // These were deleted before, and the bucket may still have their old versions.
    let now: HashSet<_> = contents.iter().chain(&records).chain(&shared).collect();
    let earlier = record.bucket_keys.iter().filter(|key| key.is_in(&remote.target));
    let earlier = earlier.map(|it| it.key.clone()).filter(|key| !now.contains(key)).collect();

    let (deleted, name) = (contents.len() + records.len(), record.session().safe_name());
    if deleted > 0 {
        remote.run(move |replica, it| changes::notice_purge(replica, &record, Some(it))).await?;
        announce(remote).await?;
    }
    let old_versions = delete(remote, [contents, records, earlier]).await?;
    let versions = old_versions.clone();
    remote.run(move |replica, target| forget_keys(replica, target, &name, &versions)).await?;
    Ok(RemotePurge { target: remote.target.clone(), deleted, shared: shared.len(), old_versions })
}

/// The time of the purge that this one follows, if another machine has unblocked the session since.
/// What that machine has archived since then is not part of the purge.
fn cleaned_since(replica: &Replica, session: &SessionId) -> Result<Option<Time>> {
    let notice = replica.archive.purges.in_force()?.find(|it| it.session() == *session);
    Ok(notice.filter(|it| it.unblocked_at.is_some() && !it.kept).map(|it| it.at))
}

/// What belongs to the purged session, and what must stay.
struct Division {
    /// The keys of its records.
    records: Vec<String>,
    objects: BTreeSet<Digest>,
    /// The objects of all other revisions, here and in the bucket.
    needed: BTreeSet<Digest>,
}

/// Reads all records that are not here. Adds to `record` any other catalog of its session.
async fn divide(
    remote: &Remote,
    record: &mut PurgeRecord,
    before: Option<Time>,
) -> Result<Division> {
    let (all, mut unreadable) = survey(remote, &Wanted::all()).await?;
    let needed = remote.job.run(|replica| {
        let mut needed = BTreeSet::new();
        for key in replica.archive.keys()? {
            needed.extend(replica.archive.catalog(&key)?.objects().iter().map(|it| it.digest));
        }
        Ok(needed)
    });
    let (mut needed, mut objects, mut records) =
        (needed.await?, record.objects.clone(), Vec::new());
    for mut found in all {
        let has_begun = found.began().is_some_and(|began| record.beginnings.contains(&began));
        if record.catalogs.contains(&found.key) || (found.key.fits(&record.session()) && has_begun)
        {
            record.catalogs.insert(found.key.clone());
            let own = match before {
                Some(purged_at) => found.take_purged(purged_at),
                None => std::mem::take(&mut found.incoming),
            };
            objects.extend(own.iter().flat_map(|it| it.revision.objects()).map(|it| it.digest));
            match before {
                Some(_) => records.extend(own.into_iter().map(|it| it.key)),
                // This includes any that cannot be read.
                None => records.extend(found.records.drain()),
            }
        } else {
            unreadable.append(&mut found.failures);
        }
        needed.extend(found.objects().map(|it| it.digest));
    }
    match unreadable.pop() {
        Some(cause) => Err(Error::RemoteSharingUnknown(cause.into())),
        None => Ok(Division { records, objects, needed }),
    }
}

/// Deletes the keys of all notes that were forgotten.
pub async fn purge_forgotten(job: &Job<Replica>) -> Result<RemotePurge> {
    let remote = &Remote::selected(job).await?;
    let keys = note_keys(remote, |records, note| records.forgotten.covers_note(note)).await?;
    let deleted = keys.len();
    if deleted > 0 {
        announce(remote).await?;
    }
    let old_versions = delete(remote, [keys]).await?;
    Ok(RemotePurge { target: remote.target.clone(), deleted, shared: 0, old_versions })
}

/// The keys of those notes in the bucket that are `doomed`, given all records here and there.
async fn note_keys(
    remote: &Remote,
    doomed: impl Fn(&Records, &Note) -> bool,
) -> Result<Vec<String>> {
    let listed = notes::list(remote).await?;
    let (here, there, _) = notes::fetch_lacking(remote, listed.clone()).await?;
    let records = Records::of(&[here, there].concat());
    let notes = records.stored_notes().filter(|(_, note)| doomed(&records, note));
    let keys: HashSet<_> = notes.map(|(id, _)| remote.layout().memory_key(*id)).collect();
    Ok(listed.into_iter().filter(|key| keys.contains(key)).collect())
}

/// Makes sure that the bucket has this machine's purges and tombstones, and has announced them.
async fn announce(remote: &Remote) -> Result<()> {
    let plan = remote.run(|replica, target| {
        let mut plan = Plan::default().with_memory(replica, target, true)?;
        let tombstones = Records::of(&plan.memory).tombstones;
        plan.memory.retain(|(id, _)| tombstones.contains(id));
        Ok(plan)
    });
    upload(remote, plan.await?, || async {}).await?;
    changes::announce_forgetting(remote, true).await
}

/// Deletes one group of keys after the other. Returns those of which an old version stays.
async fn delete<const N: usize>(remote: &Remote, groups: [Vec<String>; N]) -> Result<Vec<String>> {
    let one = |key: String| async move {
        Ok((remote.delete(&key).await? == Deleted::VersionKept).then_some(key))
    };
    let mut old_versions = Vec::new();
    for keys in groups {
        old_versions.extend(remote.each(keys, one).await?.into_iter().flatten());
    }
    old_versions.sort();
    Ok(old_versions)
}

/// Of this bucket's keys, leaves only those with `old_versions` in the record of a purge.
fn forget_keys(
    replica: &Replica,
    target: &Target,
    name: &str,
    old_versions: &[String],
) -> Result<()> {
    let records = &replica.archive.purges.records;
    let Some(mut record) = records.read(name)? else { return Ok(()) };
    record.bucket_keys.retain(|key| !key.is_in(target));
    let location = target.location();
    let at = |key: &String| BucketKey::at(&target.id, Some(&location), key.clone(), None);
    record.bucket_keys.extend(old_versions.iter().map(at));
    records.write(&record)
}
