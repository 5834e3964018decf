//! Uploads and pulls notes and tombstones. Each is one small record under its own digest.

use std::collections::{BTreeSet, HashMap, HashSet};

use hoarder_domain::{
    Digest,
    archive::Provider,
    format,
    memory::{MemoryRecord, Note, Tombstone},
    replica::{Layout, Target},
};
use itertools::Itertools;

use super::{Consent, Remote, Replica};
use crate::{Error, Result, decisions::Decision, notes::Records};

/// A record's id and its bytes.
pub type Stored = (Digest, Vec<u8>);

/// What an upload or a pull did with notes and tombstones.
#[derive(Debug, Default)]
pub struct MemoryTransfer {
    /// How many records were uploaded, or newly downloaded.
    pub records: usize,
    /// The errors for damaged records in the bucket. None of them stopped the other records.
    pub failures: Vec<Error>,
}

/// The records that the bucket lacks, tombstones first. The caller must still check each one's
/// [`blocking_source`].
///
/// Unless the user has `asked` for everything or confirmed the bucket, a note is uploaded only if
/// its session is, and a tombstone only if the bucket already has some of our data.
pub fn waiting(
    replica: &Replica,
    target: &Target,
    consent: &Consent,
    asked: bool,
) -> Result<Vec<Stored>> {
    let (mut stored, location) = (replica.notes.records()?, target.location().id());
    if stored.is_empty() {
        return Ok(stored);
    }
    let sent = in_bucket(replica, location)?;
    if stored.iter().all(|(id, _)| sent.contains(id)) {
        return Ok(Vec::new());
    }
    let Records { notes, mut tombstones, .. } = Records::of(&stored);
    let all_agreed = asked || consent.confirmed;
    tombstones.retain(|id| !sent.contains(id));
    if !all_agreed && !tombstones.is_empty() && sent.is_empty() {
        let in_use = replica.receipts().all()?.iter().any(|receipt| receipt.target_id == target.id);
        tombstones.retain(|_| in_use);
    }
    let mut wanted: HashSet<_> = tombstones.iter().copied().collect();
    for (id, note) in notes.iter().filter(|(id, _)| !sent.contains(id)) {
        let withheld = !replica.archive.projects.policy(Some(&note.folder))?.collects()
            || is_purged(replica, note);
        if !withheld && (all_agreed || goes_with_its_session(replica, target, consent, note)?) {
            wanted.insert(*id);
        }
    }
    stored.retain(|(id, _)| wanted.contains(id));
    stored.sort_by_key(|(id, _)| !tombstones.contains(id));
    Ok(stored)
}

/// The source of the record's session, if the user has not agreed to upload that source.
///
/// A tombstone is not blocked if the bucket already has its session: it reveals nothing new, and
/// other machines need it in order to forget.
pub fn blocking_source(
    replica: &Replica,
    target: &Target,
    consent: &Consent,
    (id, json): &Stored,
) -> Result<Option<Provider>> {
    let source = match format::memory::decode(*id, json) {
        Ok(MemoryRecord::Note(note)) => note.session.map(|(_, session)| session.provider),
        Ok(MemoryRecord::Tombstone(Tombstone { session: Some(key), .. }))
            if !replica.archive.objects.ledger(target, &key)?.has_receipts() =>
        {
            let archived = || Some(replica.archive.catalog(&key).ok()?.session().clone());
            Some(key.hashed_session().or_else(archived).map_or_else(Provider::pi, |it| it.provider))
        }
        _ => None,
    };
    Ok(source.filter(|source| !consent.permits(source)))
}

/// Whether the note's session was purged, on any machine. True if the purge record cannot be read.
fn is_purged(replica: &Replica, note: &Note) -> bool {
    let is_blocked = |key| replica.archive.stays_out(key, None).unwrap_or(true);
    note.session.as_ref().is_some_and(|(key, _)| is_blocked(key))
}

fn in_bucket(replica: &Replica, location: Digest) -> Result<HashSet<Digest>> {
    Ok(&replica.notes.sent(location)? - &replica.receipts().requeued(location)?)
}

fn goes_with_its_session(
    replica: &Replica,
    target: &Target,
    consent: &Consent,
    note: &Note,
) -> Result<bool> {
    let Some((key, session)) = &note.session else { return Ok(false) };
    let opened = Decision::Upload(target.location().id(), key.clone());
    Ok(consent.allowed.contains(&session.provider)
        || replica.archive.decisions.holds(&opened)?
        || replica.archive.objects.ledger(target, key)?.has_receipts())
}

/// The intact local records that were uploaded, or that an upload found damaged in the bucket.
pub fn claimed(replica: &Replica, target: &Target) -> Result<Vec<Stored>> {
    let location = target.location().id();
    let claimed = &replica.notes.sent(location)? | &replica.receipts().requeued(location)?;
    let mut stored = replica.notes.records()?;
    stored.retain(|(id, json)| claimed.contains(id) && Digest::of(json) == *id);
    without_withdrawn(replica, stored)
}

/// `records` without the notes that are now forgotten, or whose session is now purged.
pub fn without_withdrawn(replica: &Replica, mut records: Vec<Stored>) -> Result<Vec<Stored>> {
    if !records.is_empty() {
        let Records { notes, tombstones, .. } = Records::of(&replica.notes.records()?);
        let notes = notes.into_iter().filter(|(_, note)| !is_purged(replica, note));
        let current: HashSet<_> = notes.map(|(id, _)| id).chain(tombstones).collect();
        records.retain(|(id, _)| current.contains(id));
    }
    Ok(records)
}

/// The tombstones that the bucket has.
pub fn uploaded_tombstones(replica: &Replica, target: &Target) -> Result<BTreeSet<Digest>> {
    let sent = in_bucket(replica, target.location().id())?;
    let tombstones = Records::of(&replica.notes.records()?).tombstones;
    Ok(tombstones.into_iter().filter(|id| sent.contains(id)).collect())
}

pub async fn send(remote: &Remote, records: Vec<Stored>) -> Result<MemoryTransfer> {
    let one = |record: Stored| async move {
        // The user may have withdrawn their consent since the plan was made.
        let allowed = remote.run(move |replica, target| {
            let blocked =
                blocking_source(replica, target, &Consent::of(replica, target)?, &record)?;
            Ok(blocked.is_none().then_some(record))
        });
        let Some((id, json)) = allowed.await? else { return Ok(None) };
        let key = remote.layout().memory_key(id);
        let published = match remote.create(&key, json).await? {
            Some(_) => Ok(()),
            None => remote.fetch_memory(&key).await.map(drop),
        };
        let published = remote.record_damage(id, published).await?;
        if published.is_ok() {
            remote.run(move |replica, target| mark_uploaded(replica, target, id)).await?;
        }
        Ok(Some(published))
    };
    let results = remote.each(records, one).await?.into_iter().flatten();
    let (published, failures): (Vec<()>, _) = results.partition_result();
    Ok(MemoryTransfer { records: published.len(), failures })
}

fn mark_uploaded(replica: &Replica, target: &Target, id: Digest) -> Result<()> {
    let location = target.location().id();
    replica.notes.set_sent(location, id, true)?;
    replica.receipts().set_requeued(location, id, false)
}

/// The keys of the bucket's notes and tombstones.
pub async fn list(remote: &Remote) -> Result<Vec<String>> {
    let listed = remote.list(&remote.layout().memory_prefix()).await?.into_iter();
    Ok(listed.map(|it| it.key).filter(|key| remote.layout().memory_at(key).is_some()).collect())
}

/// Downloads every record that is missing or damaged here, except forgotten notes.
pub async fn pull(remote: &Remote) -> Result<MemoryTransfer> {
    pull_keys(remote, list(remote).await?).await
}

/// Like [`pull`], for only these keys.
pub async fn pull_keys(remote: &Remote, keys: Vec<String>) -> Result<MemoryTransfer> {
    let (here, incoming, failures) = fetch_lacking(remote, keys).await?;
    let (transfer, layout) = (MemoryTransfer { records: 0, failures }, remote.layout().clone());
    let store = move |replica: &_, target: &_| {
        store_pulled(replica, target, &layout, &here, &incoming, transfer)
    };
    remote.run(store).await
}

/// The intact records here, those at `keys` that are not among them, and the damage found there.
pub async fn fetch_lacking(
    remote: &Remote,
    mut keys: Vec<String>,
) -> Result<(Vec<Stored>, Vec<Stored>, Vec<Error>)> {
    let mut here = remote.job.run(|replica| replica.notes.records()).await?;
    here.retain(|(id, json)| Digest::of(json) == *id);
    let held: HashSet<_> = here.iter().map(|(id, _)| remote.layout().memory_key(*id)).collect();
    keys.retain(|key| !held.contains(key));
    let fetch = |key: String| async move { remote.fetch_memory(&key).await };
    let (incoming, failures) = remote.each_past_damage(keys, fetch).await?;
    Ok((here, incoming, failures))
}

fn store_pulled(
    replica: &Replica,
    target: &Target,
    layout: &Layout,
    here: &[Stored],
    incoming: &[Stored],
    mut transfer: MemoryTransfer,
) -> Result<MemoryTransfer> {
    let Records { notes, tombstones, unreadable, .. } = Records::of(&[here, incoming].concat());
    let incoming: HashMap<_, _> = incoming.iter().map(|(id, json)| (*id, json)).collect();
    let new = |id: Digest| incoming.get_key_value(&id);
    for (id, error) in unreadable.into_iter().filter(|(id, _)| new(*id).is_some()) {
        transfer.failures.push(match error {
            Error::MemoryDamaged { reason, .. } => {
                Error::RemoteCorrupt { key: layout.memory_key(id), reason }
            }
            error => error,
        });
    }
    let notes = notes.into_iter().filter(|(_, note)| !is_purged(replica, note));
    let wanted = tombstones.into_iter().chain(notes.map(|(id, _)| id));
    for (id, json) in wanted.filter_map(new) {
        replica.notes.add_record(json)?;
        mark_uploaded(replica, target, *id)?;
        transfer.records += 1;
    }
    Records::erase_forgotten(&*replica.notes).map(|()| transfer)
}
