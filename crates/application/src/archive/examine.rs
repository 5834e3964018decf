//! A quick check for missing objects. It reads only the suspects (objects that failed an earlier
//! check), and does not contact the bucket.

use std::{
    collections::{HashMap, HashSet},
    sync::{Mutex, PoisonError},
};

use hoarder_domain::{
    Digest,
    archive::{Catalog, CatalogKey, Segment},
};

use super::{Archive, Damage, KnownDamage, REPAIR, suspect_digest, verify::lost_catalogs_except};
use crate::{Error, Result, archive, locked};

/// All damage that can be found without a full verification, including unreadable catalogs.
pub fn known_damage(archive: &Archive) -> Result<Vec<KnownDamage>> {
    let (examination, keys) = (Examination::begin(archive)?, archive.keys()?);
    let unreadable = archive.task.each(&keys, |key| match archive.catalog(key) {
        Ok(catalog) => {
            examination.look_at(&catalog);
            None
        }
        Err(Error::UnknownSession(_)) => None,
        Err(error) => Some(KnownDamage::new(Some(key), &error, REPAIR)),
    })?;
    Ok(unreadable.into_iter().flatten().chain(examination.finish()?.damage).collect())
}

/// One quick check of the whole archive, for a caller that reads every catalog anyway.
pub struct Examination<'a> {
    archive: &'a Archive,
    /// The stored size of each local object when the check began.
    pub sizes: HashMap<Digest, u64>,
    found: Mutex<Found>,
}

#[derive(Default)]
pub struct Found {
    pub damage: Vec<KnownDamage>,
    /// The objects that are only in a bucket.
    pub remote: HashSet<Digest>,
    /// The suspects that belong to a damaged session and failed again.
    confirmed: HashSet<Digest>,
    /// The catalogs that were looked at.
    read: foldhash::HashSet<CatalogKey>,
}

impl<'a> Examination<'a> {
    pub fn begin(archive: &'a Archive) -> Result<Self> {
        Ok(Self { archive, sizes: archive.objects.sizes()?, found: Mutex::default() })
    }

    pub fn look_at(&self, catalog: &Catalog) {
        let (mut errors, mut own) = (Vec::new(), Found::default());
        let objects = catalog.objects();
        for segment in &objects {
            match self.check(*segment) {
                Ok(()) => {}
                Err(Error::ObjectRemote { digest, .. }) => drop(own.remote.insert(digest)),
                Err(error) => {
                    own.confirmed.insert(segment.digest);
                    errors.push(error);
                }
            }
        }

        let files = catalog.revisions().iter().map(|revision| revision.digest);
        let sidecars = catalog.captures().map(|sidecar| sidecar.content.digest);
        let suspects = files.chain(sidecars).chain([suspect_digest(catalog.key())]);
        let is_object = |digest: &Digest| objects.iter().any(|segment| segment.digest == *digest);
        let suspects: Vec<_> = suspects
            .filter(|digest| self.archive.objects.is_suspect(*digest) && !is_object(digest))
            .collect();
        if !suspects.is_empty() {
            if errors.is_empty() {
                errors = archive::verify_session(self.archive, catalog.key());
            }
            own.confirmed.extend(suspects.into_iter().filter(|_| !errors.is_empty()));
        }

        // A purge may have removed the objects since the catalog was read.
        if !errors.is_empty() && self.archive.purges.is_purged(catalog.key()).unwrap_or(false) {
            return;
        }
        let mut found = locked(&self.found);
        found.damage.extend(KnownDamage::of_session(catalog, &errors));
        found.read.insert(catalog.key().clone());
        found.remote.extend(own.remote);
        found.confirmed.extend(own.confirmed);
    }

    fn check(&self, segment: Segment) -> Result<()> {
        let (archive, digest) = (self.archive, segment.digest);
        if self.sizes.get(&digest).is_some_and(|size| *size > 0) || archive.objects.has(digest)? {
            let read = || archive.objects.check(segment);
            return if archive.objects.is_suspect(digest) { read() } else { Ok(()) };
        }
        Err(archive.objects.absence_error(digest))
    }

    /// Adds damage outside the sessions seen, and clears the suspects that are intact again.
    pub fn finish(self) -> Result<Found> {
        let archive = self.archive;
        archive.task.cancel.check()?;
        let mut found = self.found.into_inner().unwrap_or_else(PoisonError::into_inner);
        found.damage.sort_by(|a, b| a.key.cmp(&b.key));

        for digest in archive.objects.suspects().difference(&found.confirmed) {
            match archive::check_unnamed(archive, *digest) {
                Ok(_) | Err(Error::ObjectMissing(_)) => {
                    archive.objects.findings.set_suspect(*digest, false);
                }
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => found.damage.push(KnownDamage::of_unnamed(&error)),
            }
        }
        for Damage { error, affects } in lost_catalogs_except(archive, &found.read)? {
            let lost =
                affects.iter().map(|session| KnownDamage::of_lost_catalog(&session.key, &error));
            found.damage.extend(lost);
        }
        Ok(found)
    }
}
