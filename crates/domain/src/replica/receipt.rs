use std::collections::{HashMap, HashSet};

use super::{Layout, Location, Record, Target};
use crate::{
    Digest, Time,
    archive::{CatalogKey, Revision},
};

/// Proof that a revision's objects reached a target. Once written, it never changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    /// The target's name.
    pub target_id: String,
    /// The revision's number on this machine.
    pub revision: u32,
    /// The bucket and the id of the revision's record. pi-session-hoarder recorded neither.
    pub publication: Option<Publication>,
    /// The objects.
    pub objects: Vec<RemoteObject>,
    /// When the bucket acknowledged them.
    pub verified_at: Time,
}

/// A revision's record in a bucket.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Publication {
    /// The bucket.
    pub location: Location,
    /// The record's id.
    pub record: Digest,
    /// The record's key if the bucket is encrypted, where it does not follow from the id.
    pub key: Option<String>,
}

impl Publication {
    /// The record's key. `session` is the one that the receipt is filed under.
    pub fn record_key(&self, session: &CatalogKey) -> String {
        let plain = || Layout::new(&self.location.prefix, None).record_key(session, self.record);
        self.key.clone().unwrap_or_else(plain)
    }
}

/// An object as the bucket acknowledged it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RemoteObject {
    /// The object's name.
    pub digest: Digest,
    /// The object's key in the bucket, including the prefix.
    pub key: String,
    /// The length of what the bucket stores.
    pub stored_bytes: u64,
    /// The ETag that the bucket returned.
    pub etag: Option<String>,
}

impl RemoteObject {
    /// Whether an object with this length and ETag is still the one that was verified. False if
    /// either ETag is unknown.
    pub fn is_unchanged(&self, stored_bytes: u64, etag: Option<&str>) -> bool {
        let tags = self.etag.as_deref().zip(etag);
        self.stored_bytes == stored_bytes
            && tags.is_some_and(|(then, now)| then.trim_matches('"') == now.trim_matches('"'))
    }
}

impl Receipt {
    /// Whether the receipt is for `target`. pi-session-hoarder's match only by name and prefix.
    pub fn is_for(&self, target: &Target) -> bool {
        match &self.publication {
            Some(publication) => publication.location == target.location(),
            None => {
                let layout = target.plain_layout();
                let is_its = |it: &RemoteObject| match target.key_file {
                    Some(_) => layout.has_data_at(&it.key) && it.key.ends_with(".age"),
                    None => it.key == layout.object_key(it.digest),
                };
                self.target_id == target.id && self.objects.iter().all(is_its)
            }
        }
    }
}

/// What one bucket holds according to the receipts, minus what was later found missing or changed.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    records: HashSet<Digest>,
    verified: HashMap<Digest, RemoteObject>,
    adopted: HashMap<Digest, RemoteObject>,
    any: bool,
}

impl Ledger {
    /// Combines the `receipts` that are for `target`. For each object, the latest receipt wins.
    pub fn new(target: &Target, mut receipts: Vec<Receipt>, requeued: &HashSet<Digest>) -> Self {
        receipts.retain(|receipt| receipt.is_for(target));
        receipts.sort_by_key(|receipt| receipt.verified_at);
        let mut ledger = Self { any: !receipts.is_empty(), ..Self::default() };
        for Receipt { publication, objects, .. } in receipts {
            let list =
                if publication.is_some() { &mut ledger.verified } else { &mut ledger.adopted };
            let trusted = objects.into_iter().filter(|object| !requeued.contains(&object.digest));
            list.extend(trusted.map(|object| (object.digest, object)));
            let record = publication.map(|publication| publication.record);
            ledger.records.extend(record.filter(|id| !requeued.contains(id)));
        }
        ledger
    }

    /// Whether there is any receipt, trusted or not.
    pub fn has_receipts(&self) -> bool {
        self.any
    }

    /// Whether the bucket has a record.
    pub fn has_record(&self, id: Digest) -> bool {
        self.records.contains(&id)
    }

    /// Whether the bucket has a revision's record and every object that the revision adds.
    pub fn has(&self, record: &Record, revision: &Revision) -> bool {
        self.has_record(record.id)
            && revision.objects().all(|segment| self.verified(segment.digest).is_some())
    }

    /// The object, if it was verified at this same endpoint, bucket and prefix.
    pub fn verified(&self, digest: Digest) -> Option<&RemoteObject> {
        self.verified.get(&digest)
    }

    /// The object, if it was verified or pi-session-hoarder uploaded it to a target of this name.
    pub fn claimed(&self, digest: Digest) -> Option<&RemoteObject> {
        self.verified(digest).or_else(|| self.adopted.get(&digest))
    }

    /// Adds an object that has just been verified.
    pub fn add(&mut self, object: RemoteObject) {
        self.verified.insert(object.digest, object);
    }
}
