//! Remembers what commands have found wrong with the bucket.

use std::time::SystemTime;

use hoarder_domain::{Digest, archive::Revision, replica::Record};

use super::{BucketFindings, Pull, Remote, Replica, Scope, audit::Claims, plan};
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
    let BucketFindings { check_failure, mut pull_failures, .. } =
        replica.findings.bucket(target.location().id());
    pull_failures.retain(|it| {
        it.key.as_ref().is_none_or(|key| !replica.archive.purges.is_purged(key).unwrap_or(false))
    });
    Ok(damage.into_iter().chain(pull_failures).chain(check_failure).collect())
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

/// A pull tries everything, so its failures replace those of the previous pull.
pub async fn record_pull(remote: &Remote, pull: &Pull) -> Result<()> {
    let of_sessions = pull.failures.iter().map(|(key, error)| (Some(key), error));
    let others = pull.memory.failures.iter().chain(&pull.unreadable).map(|error| (None, error));
    let all = of_sessions.chain(others);
    let all = all.map(|(key, error)| KnownDamage::new(key, error, "hoarder pull")).collect();
    change(remote, move |findings| findings.pull_failures = all).await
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
