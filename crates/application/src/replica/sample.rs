//! The daily spot check of the bucket, which finds keys that a lifecycle rule or a person changed.

use std::{
    collections::{HashMap, HashSet},
    time::SystemTime,
};

use hoarder_domain::{
    Digest, Time,
    replica::{Receipt, Target},
};

use super::{
    Remote, Replica,
    audit::{Claim, Claims, check},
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
    // Read the receipts before listing, because each is written after its keys.
    let Some(plan) = remote.run(move |replica, target| Plan::of(replica, target, since)).await?
    else {
        return Ok(());
    };
    compare(&remote, plan).await?;
    findings::record_check(&remote).await
}

struct Plan {
    /// Everything that the bucket should have and is not already known to lack, by key.
    claims: HashMap<String, Claim>,
    /// The digests of the claims to download.
    chosen: HashSet<Digest>,
}

impl Plan {
    fn of(replica: &Replica, target: &Target, since: Time) -> Result<Option<Self>> {
        let now = Time::from(SystemTime::now());
        let found = replica.findings.bucket(target.location().id());
        let is_earlier = |receipt: &Receipt| receipt.is_for(target) && receipt.verified_at < since;
        let is_due = match found.checked_at {
            _ if found.check_failure.is_some() => true,
            Some(last) => (now.millis() - last.millis()).abs() >= INTERVAL_MILLIS,
            None => replica.receipts().all()?.iter().any(is_earlier),
        };
        if !is_due {
            return Ok(None);
        }
        let requeued = replica.archive.objects.requeued(target)?;
        let all = Claims::of(replica, target)?.claims.into_values().map(|(claim, _)| claim);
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
        let claims = all.into_iter().map(|claim| (claim.key(target), claim)).collect();
        Ok(Some(Self { claims, chosen }))
    }
}

async fn compare(remote: &Remote, Plan { mut claims, chosen }: Plan) -> Result<()> {
    let target = &remote.target;
    for prefix in [target.objects_prefix(), target.records_prefix(), target.memory_prefix()] {
        for listed in remote.list(&prefix).await? {
            if claims.get(&listed.key).is_some_and(|claim| !chosen.contains(&claim.digest())) {
                claims.remove(&listed.key);
            }
        }
    }
    // Some services list a new key late, so each unlisted key is requested too.
    let work = |claim| check(remote, claim, Vec::new());
    remote.each(claims.into_values().collect(), work).await.map(drop)
}
