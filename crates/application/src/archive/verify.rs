//! Re-hashes everything in the archive, without trusting the cache.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    time::SystemTime,
};

use hoarder_domain::{
    Digest, Hasher,
    archive::{Catalog, CatalogKey, Content, SessionId},
};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Archive,
    ports::{Coverage, Flaw},
    suspect_digest,
};
use crate::{Error, Result};

/// The result of checking the archive.
#[derive(Debug, Default)]
pub struct Verification {
    /// How many sessions were checked.
    pub sessions: usize,
    /// How many revisions they have.
    pub revisions: usize,
    /// How many objects are here and intact.
    pub objects: usize,
    /// The total length of those objects before gzip.
    pub bytes: u64,
    /// How many objects were not checked because, according to the receipts, they are only in S3.
    pub remote_objects: usize,
    /// How many of the intact objects no catalog refers to.
    pub unnamed_objects: usize,
    /// What was checked in the bucket, if a bucket check was requested.
    pub bucket: Option<BucketAudit>,
    /// What is damaged.
    pub damage: Vec<Damage>,
    /// The damage that the repair fixed.
    pub repaired: Vec<Damage>,
    /// What could not be checked, such as a catalog from a newer Hoarder.
    pub unchecked: Vec<Error>,
    /// The catalogs whose history log lacks the newest revisions after a crash.
    pub(super) behind: Vec<CatalogKey>,
}

impl Verification {
    /// Whether everything was checked and found intact.
    pub fn is_sound(&self) -> bool {
        self.damage.is_empty() && self.unchecked.is_empty()
    }

    /// Lists as repaired whatever was damaged in `before` and is not damaged in this report.
    pub(crate) fn after(mut self, before: Self) -> Self {
        let remaining: HashSet<_> = self.damage.iter().map(|it| it.error.to_string()).collect();
        let repaired =
            before.damage.into_iter().filter(|it| !remaining.contains(&it.error.to_string()));
        self.repaired = before.repaired.into_iter().chain(repaired).collect();
        self
    }
}

/// What was downloaded from the bucket and found intact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct BucketAudit {
    /// How many objects.
    pub objects: usize,
    /// How many records of revisions, notes and tombstones.
    pub records: usize,
    /// How many revisions here have not been uploaded.
    pub waiting: usize,
    /// How many revisions in the bucket are not here, and so were not checked.
    pub foreign: usize,
}

/// A damaged object, file, record or catalog.
#[derive(Debug)]
pub struct Damage {
    /// What is wrong. Always an error for which [`Error::is_damage`] holds.
    pub error: Error,
    /// The sessions that the damage affects.
    pub affects: Vec<Affected>,
}

impl Damage {
    fn of_catalog(key: CatalogKey, session: SessionId, reason: String) -> Self {
        let error = Error::CatalogDamaged { key: key.clone(), reason };
        Self { error, affects: vec![Affected { key, session, revisions: vec![], sidecar: false }] }
    }

    /// The damaged object, if the damage is to an object.
    pub fn object(&self) -> Option<Digest> {
        match self.error {
            Error::ObjectMissing(digest) | Error::ObjectCorrupt { digest, .. } => Some(digest),
            _ => None,
        }
    }
}

/// What one session loses because of one [`Damage`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Affected {
    /// The key of the session's catalog.
    pub key: CatalogKey,
    /// The session's id.
    pub session: SessionId,
    /// The revisions that cannot be restored.
    pub revisions: Vec<u32>,
    /// Whether one of the session's sidecars cannot be restored.
    pub sidecar: bool,
}

impl Affected {
    pub(crate) fn session(catalog: &Catalog) -> Self {
        let (key, session) = (catalog.key().clone(), catalog.session().clone());
        Self { key, session, revisions: Vec::new(), sidecar: false }
    }

    /// What a session loses without one object.
    pub(crate) fn by_object(catalog: &Catalog, object: Digest) -> Self {
        let sidecar =
            catalog.captures().flat_map(|it| &it.content.segments).any(|it| it.digest == object);
        Self { revisions: revisions_needing(catalog, object), sidecar, ..Self::session(catalog) }
    }
}

/// What is wrong with the objects and digests of a catalog, which need not be stored yet.
pub fn damage_in(archive: &Archive, catalog: &Catalog) -> Result<Vec<Damage>> {
    let mut audit = Audit::default();
    audit.check(archive, catalog)?;
    Ok(audit.damage.into_iter().chain(audit.bad.into_values()).collect())
}

/// Verifies one session, and returns its damage or the error that stopped the check.
pub(crate) fn verify_session(archive: &Archive, key: &CatalogKey) -> Vec<Error> {
    match Audit::of(archive, key) {
        Ok(Audit { damage, bad, .. }) => {
            damage.into_iter().chain(bad.into_values()).map(|damage| damage.error).collect()
        }
        Err(error) => vec![error],
    }
}

/// The sessions that this machine has archived, but whose catalog and history log are both gone.
pub(crate) fn lost_catalogs(archive: &Archive) -> Result<Vec<Damage>> {
    lost_catalogs_except(archive, &Default::default())
}

/// The same for a caller that has `read` some catalogs.
pub(super) fn lost_catalogs_except(
    archive: &Archive,
    read: &foldhash::HashSet<CatalogKey>,
) -> Result<Vec<Damage>> {
    // A checkpoint writes the cache after the catalog, so read the cache first to avoid a race.
    let others = archive.files_by_key()?.iter().filter(|(key, _)| !read.contains(key));
    let last_saved = others.filter_map(|(_, files)| files[0].archived.clone());
    let mut last_saved: BTreeMap<_, _> =
        last_saved.map(|archived| (archived.key, archived.id)).collect();
    if !last_saved.is_empty() {
        archive.catalogs.keys()?.iter().for_each(|key| drop(last_saved.remove(key)));
    }
    last_saved.retain(|key, _| !archive.purges.is_purged(key).unwrap_or(false));
    let lost = |(key, id): (CatalogKey, String)| {
        let session = SessionId { provider: archive.sources.filed_under(&key, &id)?.name(), id };
        Some(Damage::of_catalog(key, session, "both it and its history log are missing".into()))
    };
    Ok(last_saved.into_iter().filter_map(lost).collect())
}

/// Checks an object that no catalog refers to, and returns its length.
pub(crate) fn check_unnamed(archive: &Archive, digest: Digest) -> Result<u64> {
    archive.objects.check_gzip(archive.objects.store.open(digest)?, digest, None)
}

/// Checks every catalog, every object and the digest of every revision.
pub fn verify(archive: &Archive) -> Result<Verification> {
    let _span = tracing::debug_span!("verify").entered();
    let began = SystemTime::now().into();
    let mut intact = HashMap::new();
    let mut remote = HashSet::new();
    let mut bad = BTreeMap::<Digest, Damage>::new();

    // Catalogs are read before objects are listed, the reverse of the order of writing.
    let audits = archive.task.each(&archive.keys()?, |key| Audit::of(archive, key))?;
    let (audits, unchecked): (Vec<_>, _) = audits.into_iter().partition_result();
    let mut report = Verification { unchecked, ..Verification::default() };
    for audit in audits {
        report.sessions += 1;
        report.revisions += audit.revisions;
        report.damage.extend(audit.damage);
        report.behind.extend(audit.behind);
        intact.extend(audit.intact);
        remote.extend(audit.remote);
        for (digest, Damage { error, affects }) in audit.bad {
            bad.entry(digest).or_insert(Damage { error, affects: vec![] }).affects.extend(affects);
        }
    }

    report.damage.extend(lost_catalogs(archive)?);
    let mut unnamed = archive.objects.store.list()?;
    unnamed.retain(|digest| !intact.contains_key(digest) && !bad.contains_key(digest));
    let check = |digest: &Digest| check_unnamed(archive, *digest);
    for (digest, result) in unnamed.iter().zip(archive.task.each(&unnamed, check)?) {
        match result {
            Ok(bytes) => {
                intact.insert(*digest, bytes);
                report.unnamed_objects += 1;
            }
            Err(Error::ObjectMissing(_)) => {}
            Err(error) if error.is_damage() => {
                archive.objects.add_suspect(*digest);
                bad.insert(*digest, Damage { error, affects: Vec::new() });
            }
            Err(error) => report.unchecked.push(error),
        }
    }
    report.damage.extend(bad.into_values());
    report.objects = intact.len();
    report.bytes = intact.values().sum();
    report.remote_objects = remote.len();
    if report.sessions > 0 && report.unchecked.is_empty() {
        archive.objects.findings.set_coverage(&Coverage::after_pass(began));
    }
    Ok(report)
}

/// The findings for one session.
#[derive(Default)]
struct Audit {
    revisions: usize,
    intact: HashMap<Digest, u64>,
    remote: HashSet<Digest>,
    bad: HashMap<Digest, Damage>,
    damage: Vec<Damage>,
    behind: Option<CatalogKey>,
}

impl Audit {
    /// Checks one session. Corrupt objects become suspects as they are read, and any other fault
    /// makes the whole session a suspect.
    fn of(archive: &Archive, key: &CatalogKey) -> Result<Self> {
        let audit = Self::of_stored(archive, key);
        archive.task.cancel.check()?;
        if !audit.as_ref().is_ok_and(|audit| audit.damage.is_empty()) {
            archive.objects.add_suspect(suspect_digest(key));
        }
        audit
    }

    fn of_stored(archive: &Archive, key: &CatalogKey) -> Result<Self> {
        let mut audit = Self::default();
        let inspection = archive.catalogs.inspect(key)?;
        let catalog = inspection.catalog.as_ref();
        match inspection.flaw.clone() {
            Some(Flaw::Damaged(reason)) => {
                let known = catalog.map(|it| it.session().clone()).or_else(|| key.hashed_session());
                let session = known.unwrap_or_else(|| SessionId::pi(key.name()));
                audit.damage.push(Damage::of_catalog(key.clone(), session, reason));
            }
            Some(Flaw::SpareBehind) => audit.behind = Some(key.clone()),
            None => {}
        }
        if let Some(catalog) = catalog {
            audit.check(archive, catalog)?;
        }
        Ok(audit)
    }

    fn check(&mut self, archive: &Archive, catalog: &Catalog) -> Result<()> {
        self.revisions = catalog.revisions().len();
        let mismatch = |digest, revisions, sidecar| Damage {
            error: Error::ContentMismatch(digest),
            affects: vec![Affected { revisions, sidecar, ..Affected::session(catalog) }],
        };
        for end in catalog.ends() {
            let Some(digests) = self.read(archive, &catalog.content(end))? else { continue };
            let wrong =
                catalog.prefixes(end).filter(|it| digests.get(&it.bytes) != Some(&it.digest));
            self.damage
                .extend(wrong.map(|prefix| mismatch(prefix.digest, vec![prefix.number], false)));
        }
        for content in catalog.captures().map(|sidecar| &sidecar.content) {
            let digests = self.read(archive, content)?;
            if digests.is_some_and(|it| it.get(&content.bytes()) != Some(&content.digest)) {
                self.damage.push(mismatch(content.digest, Vec::new(), true));
            }
        }

        for (digest, damage) in &mut self.bad {
            damage.affects = vec![Affected::by_object(catalog, *digest)];
        }
        Ok(())
    }

    /// Checks each object of a file. If all are present and intact, returns a map from each
    /// object's end offset to the digest of the file up to that offset.
    fn read(
        &mut self,
        archive: &Archive,
        content: &Content,
    ) -> Result<Option<HashMap<u64, Digest>>> {
        let mut hasher = Hasher::default();
        let mut digests = HashMap::from([(0, hasher.digest())]);
        let mut whole = true;
        for segment in &content.segments {
            let result = archive.objects.read(*segment, &mut |bytes| {
                hasher.update(bytes);
                Ok(())
            });
            whole &= result.is_ok();
            digests.insert(hasher.bytes(), hasher.digest());
            match result.map_err(|error| archive.objects.locate(error)) {
                Ok(()) => drop(self.intact.insert(segment.digest, segment.bytes)),
                Err(Error::ObjectRemote { digest, .. }) => drop(self.remote.insert(digest)),
                Err(error) if error.is_damage() => {
                    self.bad.insert(segment.digest, Damage { error, affects: Vec::new() });
                }
                Err(error) => return Err(error),
            }
        }
        Ok(whole.then_some(digests))
    }
}

/// The revisions whose session file has this object in it.
fn revisions_needing(catalog: &Catalog, object: Digest) -> Vec<u32> {
    let mut numbers = Vec::new();
    for revision in catalog.revisions() {
        let inherits = catalog
            .appended_to(revision)
            .is_some_and(|parent| numbers.binary_search(&parent.number).is_ok());
        if inherits || revision.segments.iter().any(|segment| segment.digest == object) {
            numbers.push(revision.number);
        }
    }
    numbers
}
