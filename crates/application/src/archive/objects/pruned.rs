//! Uses the receipts to distinguish a pruned object from a lost one.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex},
};

use hoarder_domain::{
    Digest,
    archive::{CatalogKey, Segment},
    replica::{Ledger, Target},
};

use super::Objects;
use crate::{
    Error, OrLog, Result,
    archive::ports::KeyAtRisk,
    locked,
    memo::{Memo, Once},
};

/// What a task has read of the receipts. Nothing is read until an object is found missing.
#[derive(Default)]
pub(super) struct ReceiptCache {
    sessions: Memo<CatalogKey, Ledger>,
    all: Mutex<Places>,
    requeued: Memo<Digest, HashSet<Digest>>,
    risks: Once<HashMap<Digest, KeyAtRisk>>,
}

#[derive(Default)]
struct Places {
    by_digest: HashMap<Digest, Place>,
    /// Set once an object is found lost. Many may be lost, so the receipts are not reread for each.
    is_final: bool,
}

/// Where a receipt says that an object is.
#[derive(Clone)]
struct Place {
    target: String,
    address: String,
    /// Whether `target` is the one in the current settings.
    configured: bool,
}

impl Objects {
    /// What one session's receipts say about `target`.
    pub(crate) fn ledger(&self, target: &Target, key: &CatalogKey) -> Result<Ledger> {
        Ok(Ledger::new(target, self.receipts.of(key)?, &*self.requeued(target)?))
    }

    /// The objects and records that were found missing or changed in `target`.
    pub(crate) fn requeued(&self, target: &Target) -> Result<Arc<HashSet<Digest>>> {
        self.requeued_at(target.location().id())
    }

    fn requeued_at(&self, location: Digest) -> Result<Arc<HashSet<Digest>>> {
        self.pruned.requeued.get(location, || self.receipts.requeued(location))
    }

    /// Whether an object is stored locally. An empty file, as after a disk repair, does not count.
    pub(crate) fn has(&self, digest: Digest) -> Result<bool> {
        Ok(self.store.stored_bytes(digest)?.is_some_and(|stored| stored > 0))
    }

    /// Whether an object of the session `key` is neither here nor in the configured bucket, or is
    /// here and known to be corrupt.
    pub(crate) fn is_lost(&self, key: &CatalogKey, segment: Segment) -> Result<bool> {
        if self.has(segment.digest)? {
            return Ok(self.is_suspect(segment.digest) && self.is_corrupt(segment)?);
        }
        Ok(!self.is_pruned(key, segment.digest)?)
    }

    /// Reads an object, and says whether it is here and corrupt.
    pub(crate) fn is_corrupt(&self, segment: Segment) -> Result<bool> {
        match self.check(segment) {
            Ok(()) | Err(Error::ObjectMissing(_)) => Ok(false),
            // A file that cannot be opened is replaced like one that is corrupt.
            Err(Error::ObjectCorrupt { .. } | Error::Io { .. }) => {
                self.add_suspect(segment.digest);
                Ok(true)
            }
            Err(error) => Err(error),
        }
    }

    /// Whether the configured bucket has an object that is not here.
    fn is_pruned(&self, key: &CatalogKey, digest: Digest) -> Result<bool> {
        let Some(target) = &self.task.settings.target else { return Ok(false) };
        let ledger = self.pruned.sessions.get(key.clone(), || self.ledger(target, key))?;
        // A shared object may have been pruned because of another session's receipt.
        Ok(ledger.claimed(digest).is_some() || self.place(digest)?.is_some_and(|it| it.configured))
    }

    /// The keys in the configured bucket that are in cold storage, denied or about to expire.
    pub(crate) fn risks(&self) -> Result<&HashMap<Digest, KeyAtRisk>> {
        let location = self.task.settings.target.as_ref().map(|target| target.location().id());
        self.pruned.risks.get(|| Ok(location.map(|id| self.findings.risks(id)).unwrap_or_default()))
    }

    /// The error for an object that is not stored locally. A risk to the bucket's copy comes first.
    pub(crate) fn absence_error(&self, digest: Digest) -> Error {
        let risks = self.risks().or_log("read what is at risk in the bucket");
        match risks.and_then(|risks| risks.get(&digest).cloned()) {
            Some(KeyAtRisk { key, risk }) => risk.error(key),
            None => self.locate(Error::ObjectMissing(digest)),
        }
    }

    /// Like [`Self::locate`], but also marks `digest` as a suspect after an I/O error, since such
    /// an error does not say which object failed.
    pub(crate) fn locate_object(&self, digest: Digest, error: Error) -> Error {
        if matches!(error, Error::Io { .. }) {
            self.add_suspect(digest);
        }
        self.locate(error)
    }

    /// Refines an error from reading an object. A corrupt object becomes a suspect, and a missing
    /// one is reported with its place in the bucket if a receipt has that.
    pub(crate) fn locate(&self, error: Error) -> Error {
        if let Error::ObjectCorrupt { digest, .. } | Error::ContentMismatch(digest) = error {
            self.add_suspect(digest);
        }
        let Error::ObjectMissing(digest) = error else { return error };
        match self.place(digest) {
            Ok(None) => error,
            Ok(Some(Place { target, address, .. })) => {
                Error::ObjectRemote { digest, target, place: address }
            }
            Err(other) => other,
        }
    }

    /// Where the receipts say that an object is. They are reread on a miss, because another process
    /// may have uploaded and pruned the object since.
    fn place(&self, digest: Digest) -> Result<Option<Place>> {
        let mut places = locked(&self.pruned.all);
        if !places.is_final && !places.by_digest.contains_key(&digest) {
            let by_digest = self.read_places()?;
            *places = Places { is_final: !by_digest.contains_key(&digest), by_digest };
        }
        Ok(places.by_digest.get(&digest).cloned())
    }

    fn read_places(&self) -> Result<HashMap<Digest, Place>> {
        let mut places = HashMap::new();
        for receipt in self.receipts.all()? {
            let target = self.task.settings.target.as_ref().filter(|target| receipt.is_for(target));
            let location =
                receipt.publication.map(|it| it.location).or(target.map(Target::location));
            let requeued = location.as_ref().map(|location| self.requeued_at(location.id()));
            let requeued = requeued.transpose()?.unwrap_or_default();
            let bucket = location.map(|it| format!("s3://{}/", it.bucket)).unwrap_or_default();
            for object in receipt.objects.iter().filter(|it| !requeued.contains(&it.digest)) {
                let (address, configured) = (format!("{bucket}{}", object.key), target.is_some());
                if configured || !places.contains_key(&object.digest) {
                    let target = receipt.target_id.clone();
                    places.insert(object.digest, Place { target, address, configured });
                }
            }
        }
        Ok(places)
    }
}
