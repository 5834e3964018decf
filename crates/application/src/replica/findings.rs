//! Remembers what commands have found wrong with the bucket.

use std::time::SystemTime;

use hoarder_domain::{
    Digest,
    archive::{CatalogKey, Revision},
    replica::{Receipt, Record, Target},
};

use super::{BucketFindings, Pull, Remote, Replica, Scope, audit::Claims, changes::Wanted, plan};
use crate::{
    Error, Result,
    archive::{KnownDamage, Risk, ports::KeyAtRisk},
};

const VERIFY: &str = "hoarder verify --remote";

/// The known damage in the selected bucket. This does not contact the bucket.
pub fn known_damage(replica: &Replica) -> Result<Vec<KnownDamage>> {
    let Some(target) = replica.task.settings.selected_target() else { return Ok(Vec::new()) };
    let (requeued, mut damage) = (replica.archive.objects.requeued(target)?, Vec::new());
    if !requeued.is_empty() {
        let is_lost = |digest: Digest| requeued.contains(&digest);
        let lacks = |(revision, record): &(Revision, Record)| {
            is_lost(record.id) || revision.objects().any(|segment| is_lost(segment.digest))
        };
        let waiting = plan(replica, target, &Scope::All)?.waiting;
        let affected = waiting.iter().filter(|session| session.revisions.iter().any(lacks));
        damage.extend(affected.map(|session| KnownDamage::of_lost_upload(&session.catalog)));
    }
    let risks = replica.archive.objects.risks()?;
    if !risks.is_empty() {
        for (digest, (_, sessions)) in Claims::of(replica, target)?.claims {
            // Skip expiry. It matters only for a pruned object, whose session reports it.
            let Some(KeyAtRisk { key, risk }) = risks.get(&digest).cloned() else { continue };
            let Some(error) = (risk != Risk::Expires).then(|| risk.error(key)) else { continue };
            damage.extend(sessions.iter().map(|key| KnownDamage::new(Some(key), &error, VERIFY)));
            damage.extend(sessions.is_empty().then(|| KnownDamage::new(None, &error, VERIFY)));
        }
    }
    let BucketFindings { check_failure, pull_failures, .. } =
        replica.findings.bucket(target.location().id());
    let purges = &replica.archive.purges;
    let is_purged =
        |key| purges.is_purged(key).unwrap_or(false) || purges.is_announced(key).unwrap_or(false);
    let pull_failures: Vec<_> = pull_failures
        .iter()
        .filter(|it| !it.key.as_ref().is_some_and(is_purged))
        .cloned()
        .collect();
    Ok(damage.into_iter().chain(pull_failures).chain(check_failure).collect())
}

/// Has the next sync upload again, or find in the bucket, all that these receipts claim of `target`.
pub(crate) fn distrust(replica: &Replica, target: &Target, receipts: Vec<Receipt>) -> Result<()> {
    for receipt in receipts.into_iter().filter(|receipt| receipt.is_for(target)) {
        let objects = receipt.objects.iter().map(|object| object.digest);
        for digest in objects.chain(receipt.publication.map(|it| it.record)) {
            replica.receipts().set_requeued(target.location().id(), digest, true)?;
        }
    }
    Ok(())
}

/// Forgets all that was uploaded to a prefix which has turned out to be empty.
pub(crate) fn start_over(replica: &Replica, target: &Target) -> Result<()> {
    let location = target.location().id();
    distrust(replica, target, replica.receipts().all()?)?;
    for id in replica.notes.sent(location)? {
        replica.notes.set_sent(location, id, false)?;
    }
    let records = &replica.archive.purges.records;
    for mut known in records.notices()? {
        if known.sent_to.remove(&location) {
            records.write_notice(&known)?;
        }
    }
    Ok(())
}

/// Records that the bucket has just been compared with the receipts.
pub(super) async fn record_check(remote: &Remote) -> Result<()> {
    change(remote, |findings| findings.checked_at = Some(SystemTime::now().into())).await
}

/// Records that the bucket can be read, or why it cannot.
pub(super) async fn record_readable(remote: &Remote, failure: Option<&Error>) -> Result<()> {
    let failure = failure.map(|error| KnownDamage::new(None, error, VERIFY));
    change(remote, move |findings| {
        // The bucket may have been recreated empty, so it needs a new check.
        if findings.check_failure.is_some() && failure.is_none() {
            findings.checked_at = None;
        }
        findings.check_failure = failure;
    })
    .await
}

/// A pull's failures replace the earlier ones of the part that it `tried`.
pub async fn record_pull(remote: &Remote, pull: &Pull, tried: Wanted) -> Result<()> {
    let of_sessions = pull.failures.iter().map(|(key, error)| (Some(key), error));
    let others = pull.memory.failures.iter().chain(&pull.unreadable).map(|error| (None, error));
    let all = of_sessions.chain(others);
    let all = all.map(|(key, error)| KnownDamage::new(key, error, "hoarder pull"));
    let all: Vec<_> = all.collect();
    let replace = move |findings: &mut BucketFindings| {
        let was_tried = |key: &CatalogKey| tried.sessions.contains(key);
        let stays = |it: &KnownDamage| !it.key.as_ref().is_some_and(was_tried) && !all.contains(it);
        findings.pull_failures.retain(|it| !tried.all && stays(it));
        findings.pull_failures.extend(all);
    };
    change(remote, replace).await
}

async fn change(
    remote: &Remote,
    edit: impl FnOnce(&mut BucketFindings) + Send + 'static,
) -> Result<()> {
    let store = remote.run(move |replica, target| {
        let location = target.location().id();
        let before = replica.findings.bucket(location);
        let mut after = before.clone();
        edit(&mut after);
        if after != before {
            replica.findings.set_bucket(location, &after);
        }
        Ok(())
    });
    store.await
}
