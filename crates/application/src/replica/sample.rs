//! The daily spot check of the bucket, which finds keys that a lifecycle rule or a person changed.

use std::{
    collections::{HashMap, HashSet},
    time::SystemTime,
};

use hoarder_domain::{
    Digest, Time,
    archive::CatalogKey,
    replica::{Layout, Receipt, Target},
};

use super::{
    Remote, Replica,
    audit::{Claim, Claims, check, foreign_records},
    changes::{self, Wanted},
    findings,
};
use crate::{Job, Result};

const INTERVAL_MILLIS: i64 = 24 * 60 * 60 * 1000;
/// How many pruned objects are downloaded, and how many other keys.
const SAMPLE: usize = 8;
/// The size limit of each of those two samples, before gzip.
const SAMPLE_BYTES: u64 = 16_000_000;

/// Compares a listing with the receipts, and downloads and checks a few keys, recording any damage.
/// Skipped if that was done within a day, or if everything was uploaded after `since`.
pub async fn sample(job: &Job<Replica>, since: Time) -> Result<()> {
    let remote = Remote::selected(job).await?;
    if !remote.run(move |replica, target| is_due(replica, target, since)).await? {
        return Ok(());
    }
    changes::read_if_allowed(&remote).await?;
    // Read the receipts before listing, because each is written after its keys.
    let layout = remote.layout().clone();
    let plan = remote.run(move |replica, target| Plan::of(replica, target, &layout)).await?;
    compare(&remote, plan).await?;
    findings::record_check(&remote).await
}

struct Plan {
    /// Everything that the bucket should have and is not already known to lack, by key.
    claims: HashMap<String, Claim>,
    /// The digests of the claims to download.
    chosen: HashSet<Digest>,
    local_records: Vec<(CatalogKey, Digest)>,
}

fn is_due(replica: &Replica, target: &Target, since: Time) -> Result<bool> {
    let now = Time::from(SystemTime::now());
    let found = replica.findings.bucket(target.location().id());
    let is_earlier = |receipt: &Receipt| receipt.is_for(target) && receipt.verified_at < since;
    Ok(match found.checked_at {
        _ if found.check_failure.is_some() => true,
        Some(last) => (now.millis() - last.millis()).abs() >= INTERVAL_MILLIS,
        None => replica.receipts().all()?.iter().any(is_earlier),
    })
}

impl Plan {
    fn of(replica: &Replica, target: &Target, layout: &Layout) -> Result<Self> {
        let now = Time::from(SystemTime::now());
        let requeued = replica.archive.objects.requeued(target)?;
        let Claims { claims, local_records, .. } = Claims::of(replica, target)?;
        let all = claims.into_values().map(|(claim, _)| claim);
        let mut all: Vec<_> = all.filter(|claim| !requeued.contains(&claim.digest())).collect();
        // Keys at risk come first, as they may be fixed by now. The rest are in random order.
        let risks = replica.archive.objects.risks()?;
        all.sort_by_cached_key(|claim| {
            (!risks.contains_key(&claim.digest()), Digest::of(format!("{now} {}", claim.digest())))
        });

        // Sample pruned objects separately, because the bucket has their only copy.
        let (mut chosen, mut room) = (HashSet::new(), [(SAMPLE, SAMPLE_BYTES); 2]);
        for claim in &all {
            let is_pruned = matches!(claim, Claim::Object(segment) if !replica.archive.objects.has(segment.digest)?);
            let (keys, bytes) = &mut room[usize::from(is_pruned)];
            if *keys > 0 && claim.bytes() <= *bytes {
                (*keys, *bytes) = (*keys - 1, *bytes - claim.bytes());
                chosen.insert(claim.digest());
            }
        }
        let claims = all.into_iter().map(|claim| (claim.key(layout), claim)).collect();
        Ok(Self { claims, chosen, local_records })
    }
}

async fn compare(remote: &Remote, Plan { mut claims, chosen, local_records }: Plan) -> Result<()> {
    let (mut keys, foreign) = foreign_records(remote, &local_records).await?;
    for prefix in [remote.layout().objects_prefix(), remote.layout().memory_prefix()] {
        keys.extend(remote.list(&prefix).await?.into_iter().map(|listed| listed.key));
    }
    for key in keys {
        if claims.get(&key).is_some_and(|claim| !chosen.contains(&claim.digest())) {
            claims.remove(&key);
        }
    }
    // An older Hoarder announces nothing, and a crash can lose an announcement.
    if foreign > 0 {
        remote.run(|replica, target| changes::want(replica, target, Wanted::all())).await?;
    }
    // Some services list a new key late, so each unlisted key is requested too.
    let work = |claim| check(remote, claim, Vec::new());
    remote.each(claims.into_values().collect(), work).await.map(drop)
}
