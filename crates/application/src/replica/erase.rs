//! Deletes from the bucket what was purged or forgotten. No other code deletes a key.
//!
//! The other machines are told first, so that they do not upload it again. A session's records go
//! last, so that a second attempt still finds its objects.

use std::collections::{BTreeSet, HashSet};

use hoarder_domain::{archive::Catalog, memory::Note, replica::Target};

use super::{
    Deleted, Remote, Replica,
    backlog::Plan,
    changes::{self, Wanted},
    notes,
    pull::{Found, survey},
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
pub(crate) async fn session(job: &Job<Replica>, record: PurgeRecord) -> Result<RemotePurge> {
    let remote = &Remote::selected(job).await?;
    changes::read(remote).await?;
    let (found, mut unreadable) = survey(remote, &Wanted::all()).await?;
    let is_own = |found: &Found| {
        record.catalogs.contains(&found.key)
            || (found.key.fits(&record.session())
                && found.began().is_some_and(|began| record.beginnings.contains(&began)))
    };
    let (own, mut others): (Vec<_>, Vec<_>) = found.into_iter().partition(is_own);
    unreadable.extend(others.iter_mut().flat_map(|other| other.failures.drain(..)));
    if let Some(cause) = unreadable.pop() {
        return Err(Error::RemoteSharingUnknown(cause.into()));
    }

    let objects_of = |all: &[Found]| {
        let revisions = all.iter().flat_map(|found| &found.incoming);
        revisions.flat_map(|(_, it)| it.objects()).map(|it| it.digest).collect::<BTreeSet<_>>()
    };
    let needed_here = remote.job.run(|replica| {
        let keys = replica.archive.keys()?.into_iter();
        let catalogs = keys.map(|key| replica.archive.catalog(&key)).collect::<Result<Vec<_>>>()?;
        Ok(catalogs.iter().flat_map(Catalog::objects).map(|it| it.digest).collect::<BTreeSet<_>>())
    });
    let needed = &needed_here.await? | &objects_of(&others);
    let objects = &record.objects | &objects_of(&own);
    let listed = remote.list(&remote.layout().objects_prefix()).await?;
    let listed: HashSet<_> = listed.into_iter().map(|it| it.key).collect();
    let keys_of =
        |objects: BTreeSet<_>| objects.into_iter().map(|it| remote.layout().object_key(it));
    let shared: HashSet<_> = keys_of(&objects & &needed).filter(|it| listed.contains(it)).collect();
    let mut contents: Vec<_> =
        keys_of(&objects - &needed).filter(|it| listed.contains(it)).collect();

    let catalogs = &record.catalogs | &own.iter().map(|found| found.key.clone()).collect();
    let is_of_session =
        |note: &Note| note.session.as_ref().is_some_and(|it| catalogs.contains(&it.0));
    contents.extend(note_keys(remote, |_, note| is_of_session(note)).await?);
    let records: Vec<_> = own.into_iter().flat_map(|found| found.records).collect();
    // These were deleted before, and the bucket may still have their old versions.
    let now: HashSet<_> = contents.iter().chain(&records).chain(&shared).collect();
    let earlier = record.bucket_keys.iter().filter(|key| key.is_in(&remote.target));
    let earlier = earlier.map(|it| it.key.clone()).filter(|key| !now.contains(key)).collect();

    let deleted = contents.len() + records.len();
    if deleted > 0 {
        let (record, location) =
            (PurgeRecord { catalogs, ..record.clone() }, remote.target.location());
        job.run(move |replica| changes::notice_purge(replica, &record, location.id())).await?;
        announce(remote).await?;
    }
    let old_versions = delete(remote, [contents, records, earlier]).await?;
    let (name, versions) = (record.session().safe_name(), old_versions.clone());
    remote.run(move |replica, target| forget_keys(replica, target, &name, &versions)).await?;
    Ok(RemotePurge { target: remote.target.clone(), deleted, shared: shared.len(), old_versions })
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
