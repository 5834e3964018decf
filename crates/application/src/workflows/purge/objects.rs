//! Works out which objects belong to a session, and which of them other sessions need.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use hoarder_domain::{
    Digest,
    archive::{Catalog, CatalogKey},
    replica::{Receipt, Target},
};

use super::unnamed;
use crate::{
    Error, Result,
    archive::ports::{BucketKey, Flaw, Inspection, PurgeRecord},
    memory::{self, Erasable},
    replica::Format,
    workflows::App,
};

/// What the archive has of one session.
#[derive(Default)]
pub struct SessionObjects {
    /// The session's catalogs that still exist.
    pub catalogs: Vec<Catalog>,
    pub receipts: Vec<Receipt>,
    /// How many memories were learned from the session or stored in it as notes.
    pub memories: usize,
    /// The session's objects that no other catalog refers to.
    pub unshared: BTreeSet<Digest>,
    /// The session's other objects, each with the catalogs that also refer to it.
    pub shared: BTreeMap<Digest, Vec<CatalogKey>>,
    /// Objects that no catalog refers to and whose session is unknown.
    pub unnamed: Vec<Digest>,
    /// All other sessions.
    pub others: BTreeSet<CatalogKey>,
}

impl SessionObjects {
    /// Reads every catalog, and adds the session's objects and bucket keys to `record`.
    pub fn of(app: &App, record: &mut PurgeRecord) -> Result<Self> {
        let mut objects = Self::default();
        let mut named = HashMap::<_, Vec<_>>::new();
        for key in app.archive.keys()? {
            app.task.cancel.check()?;
            if record.catalogs.contains(&key) {
                objects.catalogs.extend(app.archive.catalogs.inspect(&key)?.catalog);
                continue;
            }
            let catalog =
                intact_catalog(app, &key).map_err(|error| Error::SharingUnknown(error.into()))?;
            for segment in catalog.iter().flat_map(Catalog::objects) {
                named.entry(segment.digest).or_default().push(key.clone());
            }
            objects.others.insert(key);
        }
        let own = objects.catalogs.iter().flat_map(Catalog::objects);
        record.objects.extend(own.map(|segment| segment.digest));

        // Receipts also list old revisions' objects, which pi-session-hoarder's catalog omits.
        for key in &record.catalogs {
            for receipt in app.archive.objects.receipts.of(key)? {
                record.objects.extend(receipt.objects.iter().map(|object| object.digest));
                record.bucket_keys.extend(bucket_keys(app, key, &receipt));
                objects.receipts.push(receipt);
            }
            let Erasable { learned, notes, uploaded } = memory::erasable(&app.memories, key)?;
            objects.memories += learned + notes;
            // Without the recovery key the notes' keys are unknown, which must not stop a purge.
            if let Some(target) = &app.task.settings.target
                && let Ok(Format { layout, .. }) = Format::of(&app.replica, target)
            {
                let location = target.location();
                let at =
                    |id| BucketKey::at(&target.id, Some(&location), layout.memory_key(id), None);
                record.bucket_keys.extend(uploaded.into_iter().map(at));
            }
        }
        let mut loose = app.archive.objects.store.list()?;
        loose.retain(|digest| !named.contains_key(digest) && !record.objects.contains(digest));
        loose.sort();
        objects.unnamed = unnamed::claim(app, record, &objects.catalogs, loose)?;

        for digest in &record.objects {
            match named.remove(digest) {
                Some(keys) => drop(objects.shared.insert(*digest, keys)),
                None => drop(objects.unshared.insert(*digest)),
            }
        }
        Ok(objects)
    }

    /// The keys in buckets that no other session needs.
    pub fn unshared_keys<'a>(
        &self,
        record: &'a PurgeRecord,
    ) -> impl Iterator<Item = &'a BucketKey> {
        let is_unshared = |digest| self.unshared.contains(&digest);
        record.bucket_keys.iter().filter(move |key| key.object.is_none_or(is_unshared))
    }
}

/// Refuses a damaged catalog, since its spare copy may lack the last revision.
fn intact_catalog(app: &App, key: &CatalogKey) -> Result<Option<Catalog>> {
    match app.archive.catalogs.inspect(key)? {
        Inspection { flaw: Some(Flaw::Damaged(reason)), .. } => {
            Err(Error::CatalogDamaged { key: key.clone(), reason })
        }
        Inspection { catalog, .. } => Ok(catalog),
    }
}

fn bucket_keys(app: &App, session: &CatalogKey, receipt: &Receipt) -> Vec<BucketKey> {
    let configured = app.task.settings.target.as_ref().filter(|target| receipt.is_for(target));
    let published = receipt.publication.as_ref();
    let location = published.map(|it| it.location.clone()).or(configured.map(Target::location));
    let at = |key, object| BucketKey::at(&receipt.target_id, location.as_ref(), key, object);
    let record = published.map(|it| at(it.record_key(session), None));
    receipt.objects.iter().map(|it| at(it.key.clone(), Some(it.digest))).chain(record).collect()
}
