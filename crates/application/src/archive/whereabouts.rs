//! Tells an object that was pruned from one that is lost, by the receipts alone.

use std::collections::{HashMap, HashSet};

use hoarder_domain::{
    Digest,
    archive::{CatalogKey, Segment},
    replica::{Ledger, Target},
};

use super::{
    Run,
    run::{Memo, Once},
};
use crate::{Error, Result};

/// What a job has read of the receipts. Nothing is read until an object is found missing.
#[derive(Default)]
pub(super) struct Whereabouts {
    sessions: Memo<CatalogKey, Ledger>,
    all: Once<HashMap<Digest, Place>>,
    requeued: Memo<Digest, HashSet<Digest>>,
}

/// Where a receipt says that an object is.
struct Place {
    target: String,
    address: String,
    /// It is the target that the settings name.
    configured: bool,
}

impl Run {
    /// What one session's receipts say about `target`.
    pub(crate) fn ledger(&self, target: &Target, key: &CatalogKey) -> Result<Ledger> {
        Ok(Ledger::new(target, self.receipts.of(key)?, &*self.requeued(target)?))
    }

    /// The objects and records that were found missing or changed in `target`.
    pub(crate) fn requeued(&self, target: &Target) -> Result<std::sync::Arc<HashSet<Digest>>> {
        let location = target.location().id();
        self.whereabouts.requeued.get(location, || self.receipts.requeued(location))
    }

    /// Whether an object is here. An empty file, as a disk repair can leave, is not one.
    pub(crate) fn has_object(&self, digest: Digest) -> Result<bool> {
        Ok(self.objects.stored_bytes(digest)?.is_some_and(|stored| stored > 0))
    }

    /// Whether an object of the session `key` is neither here nor in the configured bucket.
    pub(super) fn is_lost(&self, key: &CatalogKey, segment: Segment) -> Result<bool> {
        if self.has_object(segment.digest)? {
            return Ok(false);
        }
        let Some(target) = &self.settings.target else { return Ok(true) };
        let ledger = self.whereabouts.sessions.get(key.clone(), || self.ledger(target, key))?;
        // An object that two sessions share may have been pruned on the other one's receipt.
        Ok(ledger.claimed(segment.digest).is_none()
            && !self.places()?.get(&segment.digest).is_some_and(|place| place.configured))
    }

    /// Turns an error about a missing object into one that says where it is, if a receipt does.
    pub(crate) fn locate(&self, error: Error) -> Error {
        let Error::ObjectMissing(digest) = error else { return error };
        match self.places().map(|places| places.get(&digest)) {
            Ok(None) => error,
            Ok(Some(Place { target, address, .. })) => {
                Error::ObjectRemote { digest, target: target.clone(), place: address.clone() }
            }
            Err(other) => other,
        }
    }

    fn places(&self) -> Result<&HashMap<Digest, Place>> {
        self.whereabouts.all.get(|| {
            let mut places = HashMap::new();
            for receipt in self.receipts.all()? {
                let target = self.settings.target.as_ref().filter(|target| receipt.is_for(target));
                let location =
                    receipt.publication.map(|it| it.location).or(target.map(Target::location));
                let requeued = location
                    .as_ref()
                    .map(|it| it.id())
                    .map(|id| self.whereabouts.requeued.get(id, || self.receipts.requeued(id)));
                let requeued = requeued.transpose()?.unwrap_or_default();
                let bucket = location.map(|it| format!("s3://{}/", it.bucket)).unwrap_or_default();
                for object in receipt.objects.iter().filter(|it| !requeued.contains(&it.digest)) {
                    let (address, configured) =
                        (format!("{bucket}{}", object.key), target.is_some());
                    if configured || !places.contains_key(&object.digest) {
                        let target = receipt.target_id.clone();
                        places.insert(object.digest, Place { target, address, configured });
                    }
                }
            }
            Ok(places)
        })
    }
}
