//! Verifies and repairs the archive using the bucket, and checks the bucket itself.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use hoarder_domain::{
    Digest,
    archive::{CatalogKey, Provider, Segment},
    replica::{Layout, Ledger, Record, Target},
};

use super::{
    Consent, Remote, Replica,
    backlog::plan_all,
    changes, findings, notes,
    retrieve::Needed,
    stays_local,
    upload::{self, checked_gzip},
};
use crate::{
    Error, Job, OrLog, Result,
    archive::{self, Affected, BucketAudit, Damage, Verification},
};

/// Something that a receipt says is in the bucket, or that an upload found damaged there.
#[derive(Clone)]
pub(super) enum Claim {
    Object(Segment),
    Record(CatalogKey, Record),
    Memory(notes::Stored),
}

/// Checks the archive, then downloads and checks everything that the receipts say is in the bucket.
/// Whatever is missing or corrupt there is queued for the next sync.
pub async fn verify(job: &Job<Replica>) -> Result<Verification> {
    let remote = Remote::selected(job).await?;
    let (audit, faults) = audit(&remote).await?;
    let mut report = job.run(|replica| archive::verify(&replica.archive)).await?;
    report.bucket = Some(audit);
    report.damage.extend(faults.into_iter().map(|(_, damage)| damage));
    Ok(report)
}

/// Repairs the archive from the session files and then from the bucket, if one is selected.
///
/// If `bucket` is true, repairs the bucket too. This is the only code that overwrites a key, and it
/// does so only after downloading the key and finding it corrupt.
pub async fn repair(job: &Job<Replica>, bucket: bool, confirmed: bool) -> Result<Verification> {
    let remote = if bucket { Some(Remote::selected(job).await?) } else { None };
    let mut faults = match &remote {
        Some(remote) => audit(remote).await?.1,
        None => Vec::new(),
    };
    let mut report = repair_archive(job, confirmed).await?;
    let Some(remote) = remote else { return Ok(report) };

    // Repeat, because a repair lets more revisions upload, which may reveal more damaged keys.
    let (mut tried, mut local) = (0, BTreeSet::new());
    let (audit, left) = loop {
        local.extend(repair_bucket(&remote, &faults[tried..]).await?);
        tried = faults.len();
        let (audit, left) = audit(&remote).await?;
        let known: HashSet<_> = faults.iter().map(|(claim, _)| claim.digest()).collect();
        let is_new = |(claim, _): &(Claim, Damage)| !known.contains(&claim.digest());
        if !left.iter().any(is_new) {
            break (audit, left);
        }
        faults.extend(left.into_iter().filter(is_new));
    };
    let still: HashSet<_> = left.iter().map(|(claim, _)| claim.digest()).collect();
    let healed = faults.into_iter().filter(|(claim, _)| !still.contains(&claim.digest()));
    report.repaired.extend(healed.map(|(_, damage)| damage));
    report.damage.extend(left.into_iter().map(|(_, damage)| damage));
    report.bucket = Some(audit);
    for source in local {
        let why = job.run(move |replica| {
            Ok(stays_local(&replica.archive.sources.title_of(&source), &source))
        });
        let refusal = format!("some damage in the bucket was not repaired. {}", why.await?);
        report.unchecked.push(Error::Refused(refusal));
    }
    Ok(report)
}

/// Overwrites corrupt keys with good copies, and uploads what the affected sessions lack. Returns
/// the sources that it skipped for lack of consent.
async fn repair_bucket(remote: &Remote, faults: &[(Claim, Damage)]) -> Result<Vec<Provider>> {
    let (mut sessions, mut local) = (HashSet::new(), Vec::new());
    for (claim, damage) in faults {
        let keys: Vec<_> = damage.affects.iter().map(|affected| affected.key.clone()).collect();
        sessions.extend(keys.clone());
        let owned = claim.clone();
        let blocking =
            remote.run(move |replica, target| owned.blocking_source(replica, target, &keys));
        if let Some(source) = blocking.await? {
            local.push(source);
            continue;
        }
        if let Error::RemoteCorrupt { key, .. } = &damage.error {
            let good = match claim.clone() {
                Claim::Object(segment) => {
                    checked_gzip(remote, segment).await.or_log("read the local copy of an object")
                }
                Claim::Record(_, record) => Some(record.json),
                Claim::Memory((_, json)) => Some(json),
            };
            if let Some(bytes) = good {
                remote.overwrite(key, bytes).await?;
            }
        }
    }
    let mut plan = remote.run(plan_all).await?;
    plan.memory.retain(|(id, _)| faults.iter().any(|(claim, _)| claim.digest() == *id));
    plan.waiting.retain(|waiting| sessions.contains(waiting.catalog.key()));
    upload::upload(remote, plan, || async {}).await.map(|_| local)
}

async fn repair_archive(job: &Job<Replica>, confirmed: bool) -> Result<Verification> {
    let report = job.run(|replica| archive::repair(&replica.archive)).await?;
    let damaged =
        report.damage.iter().filter_map(|it| Some((it.object()?, it.affects.first()?.key.clone())));
    let damaged: Vec<_> = damaged.collect();
    let needed = job.run(move |replica| {
        if !replica.task.settings.s3_selected || damaged.is_empty() {
            return Ok(None);
        }
        let mut needed = Needed::default();
        for (digest, key) in &damaged {
            let catalog = replica.archive.catalog(key)?;
            let segments: Vec<_> =
                catalog.objects().into_iter().filter(|segment| segment.digest == *digest).collect();
            needed.want(replica, &catalog, &segments)?;
        }
        Ok(Some(needed))
    });
    let Some(needed) = needed.await? else { return Ok(report) };
    let unfetched = match needed.fetch(job, confirmed).await {
        Err(ask @ Error::LargeDownload { .. }) => return Err(ask),
        fetched => fetched.err().filter(|error| !error.is_damage()),
    };
    let mut report = job.run(|replica| archive::verify(&replica.archive)).await?.after(report);
    report.unchecked.extend(unfetched);
    Ok(report)
}

async fn audit(remote: &Remote) -> Result<(BucketAudit, Vec<(Claim, Damage)>)> {
    // What another machine has purged is not missed.
    changes::read_if_allowed(remote).await?;
    let Claims { claims, local_records, waiting } = remote.run(Claims::of).await?;
    let foreign = foreign_records(remote, &local_records).await?.1;

    let mut audit = BucketAudit { waiting, foreign, ..BucketAudit::default() };
    let mut faults = Vec::new();
    let work = |(claim, sessions)| check(remote, claim, sessions);
    for (claim, damage) in remote.each(claims.into_values().collect(), work).await? {
        match (damage, &claim) {
            (Some(damage), _) => faults.push((claim, damage)),
            (None, Claim::Object(_)) => audit.objects += 1,
            (None, Claim::Record(..) | Claim::Memory(_)) => audit.records += 1,
        }
    }
    findings::record_check(remote).await?;
    Ok((audit, faults))
}

/// The keys of all records in the bucket, and how many of them a pull would add to the `local` ones.
pub(super) async fn foreign_records(
    remote: &Remote,
    local: &[(CatalogKey, Digest)],
) -> Result<(Vec<String>, usize)> {
    let layout = remote.layout();
    let listed = remote.list(&layout.records_prefix()).await?.into_iter().map(|it| it.key);
    let keys: Vec<_> = listed.filter(|key| layout.folder_at(key).is_some()).collect();
    let local: HashSet<_> = local.iter().map(|(key, id)| layout.record_key(key, *id)).collect();
    let purged = remote.job.run(|replica| replica.archive.purges.announced()).await?;
    let purged: HashSet<_> = purged.iter().map(|key| layout.folder(key)).collect();
    let is_purged = |key| layout.folder_at(key).is_some_and(|folder| purged.contains(folder));
    let foreign = keys.iter().filter(|key| !local.contains(*key) && !is_purged(key)).count();
    Ok((keys, foreign))
}

pub(super) async fn check(
    remote: &Remote,
    claim: Claim,
    sessions: Vec<CatalogKey>,
) -> Result<(Claim, Option<Damage>)> {
    let fetched = match &claim {
        Claim::Object(segment) => remote.check_object(*segment).await,
        Claim::Record(key, record) => remote.check_record(key, record.id).await,
        Claim::Memory(_) => remote.fetch_memory(&claim.key(remote.layout())).await.map(drop),
    };
    let digest = claim.digest();
    let Err(error) = remote.record_damage(digest, fetched).await? else { return Ok((claim, None)) };
    let affected = move |replica: &Replica| {
        sessions
            .iter()
            .map(|key| Ok(Affected::by_object(&replica.archive.catalog(key)?, digest)))
            .collect()
    };
    Ok((claim, Some(Damage { error, affects: remote.job.run(affected).await? })))
}

impl Claim {
    /// The source whose lack of consent blocks uploading this again. `None` if any of `sessions`
    /// may be uploaded.
    fn blocking_source(
        &self,
        replica: &Replica,
        target: &Target,
        sessions: &[CatalogKey],
    ) -> Result<Option<Provider>> {
        let consent = Consent::of(replica, target)?;
        if let Self::Memory(record) = self {
            return notes::blocking_source(replica, target, &consent, record);
        }
        let source = |key| Ok(replica.archive.catalog(key)?.session().provider.clone());
        let mut sources = sessions.iter().map(source).collect::<Result<Vec<_>>>()?;
        Ok(if sources.iter().any(|source| consent.permits(source)) { None } else { sources.pop() })
    }

    pub fn key(&self, layout: &Layout) -> String {
        match self {
            Self::Object(segment) => layout.object_key(segment.digest),
            Self::Record(session, record) => layout.record_key(session, record.id),
            Self::Memory((id, _)) => layout.memory_key(*id),
        }
    }

    /// The length before gzip.
    pub fn bytes(&self) -> u64 {
        match self {
            Self::Object(segment) => segment.bytes,
            Self::Record(_, Record { json, .. }) | Self::Memory((_, json)) => json.len() as u64,
        }
    }

    pub fn digest(&self) -> Digest {
        match self {
            Self::Object(segment) => segment.digest,
            Self::Record(_, record) => record.id,
            Self::Memory((id, _)) => *id,
        }
    }
}

#[derive(Default)]
pub(super) struct Claims {
    /// Each claim, with the sessions that need it.
    pub claims: BTreeMap<Digest, (Claim, Vec<CatalogKey>)>,
    /// The records of all revisions here.
    pub local_records: Vec<(CatalogKey, Digest)>,
    waiting: usize,
}

impl Claims {
    /// Collects all claims, even requeued ones, so that damage is reported until it is repaired.
    pub fn of(replica: &Replica, target: &Target) -> Result<Self> {
        let (mut all, requeued) = (Self::default(), replica.archive.objects.requeued(target)?);
        for catalog in replica.archive.readable_catalogs()? {
            let key = catalog.key();
            if replica.archive.purges.is_announced(key)? {
                continue;
            }
            let ledger = Ledger::new(target, replica.receipts().of(key)?, &HashSet::new());
            let is_claimed =
                |digest| ledger.claimed(digest).is_some() || requeued.contains(&digest);
            let objects = catalog.objects().into_iter().filter(|it| is_claimed(it.digest));
            let mut claims: Vec<_> = objects.map(Claim::Object).collect();
            for record in catalog.revisions().iter().map(|it| Record::of(&catalog, it)) {
                all.local_records.push((key.clone(), record.id));
                match ledger.has_record(record.id) || requeued.contains(&record.id) {
                    true => claims.push(Claim::Record(key.clone(), record)),
                    false => all.waiting += 1,
                }
            }
            for claim in claims {
                all.claims.entry(claim.digest()).or_insert((claim, Vec::new())).1.push(key.clone());
            }
        }
        for record in notes::claimed(replica, target)? {
            all.claims.insert(record.0, (Claim::Memory(record), Vec::new()));
        }
        Ok(all)
    }
}
