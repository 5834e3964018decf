//! The task that checks and repairs the archive while Pi or a watcher runs.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, SystemTime},
};

use hoarder_domain::{Digest, Time};
use tokio::{
    sync::Notify,
    time::{Instant, timeout},
};

use super::{App, Jobs};
use crate::{
    OrLog, Result,
    archive::{self, KnownDamage, REPAIR, scrub},
    notes::Records,
    replica::{self, BucketFindings},
};

/// How often to poll for damage that another command has found or repaired.
const POLL: Duration = Duration::from_secs(5);
/// How often to recheck known damage, since nothing signals that a user has put an object back.
const RECHECK: Duration = Duration::from_secs(60);
/// How often the sessions that are due are verified.
const VERIFY_INTERVAL: Duration = Duration::from_secs(3600);

pub enum Finding {
    /// All damage that is known now. What the bucket has lost is queued for upload.
    Damage(Vec<KnownDamage>),
    /// A sentence about damage that has just been repaired.
    Healed(String),
}

/// Starts when `now` is first notified, checks again at each later notification, and never ends.
///
/// Failures are only logged: they mean that the archive is unreadable, which checkpoints report.
pub async fn keep_checking(job: &Jobs, now: &Notify, mut report: impl FnMut(Finding)) {
    let mut last_verify = Time::from(SystemTime::now());
    now.notified().await;
    let (mut seen, mut asked, mut verify_at, mut recheck_at) = (None, true, Instant::now(), None);
    loop {
        let signs = job.run(DamageSigns::of).await.ok();
        let is_verify_due = Instant::now() >= verify_at;
        let heal = is_verify_due || signs != seen;
        if heal || asked || recheck_at.is_some_and(|at| Instant::now() >= at) {
            seen = signs;
            if let Some((healed, damage)) =
                job.run(move |app| check_damage(app, heal)).await.or_log("look for damage")
            {
                recheck_at = (!damage.is_empty()).then(|| Instant::now() + RECHECK);
                healed.into_iter().map(Finding::Healed).for_each(&mut report);
                report(Finding::Damage(damage));
            }
        }
        if is_verify_due {
            match verify_due(job, last_verify).await {
                Err(error) if !replica::is_off(&error) => error.log("finish the background check"),
                _ => {}
            }
            (last_verify, verify_at, asked) =
                (SystemTime::now().into(), Instant::now() + VERIFY_INTERVAL, false);
        } else {
            asked = timeout(POLL, now.notified()).await.is_ok();
        }
    }
}

/// All damage that is known without verifying: in the archive, the notes and the bucket.
pub fn known_damage(app: &App) -> Result<Vec<KnownDamage>> {
    with_other_damage(app, archive::known_damage(&app.archive)?)
}

/// Adds the damage in the notes and the bucket to the archive's. Each session is listed once.
pub fn with_other_damage(app: &App, mut damage: Vec<KnownDamage>) -> Result<Vec<KnownDamage>> {
    let records = Records::of(&app.memories.notes.records()?).unreadable;
    damage.extend(records.iter().map(|(_, error)| KnownDamage::new(None, error, "hoarder verify")));
    let mut named: HashSet<_> = damage.iter().filter_map(|damage| damage.key.clone()).collect();
    let is_new = |damage: &KnownDamage| damage.key.clone().is_none_or(|key| named.insert(key));
    damage.extend(replica::known_damage(&app.replica)?.into_iter().filter(is_new));
    Ok(damage)
}

/// Cheap-to-read state that changes whenever a command finds damage.
#[derive(PartialEq)]
struct DamageSigns {
    suspects: HashSet<Digest>,
    bucket: Option<(Arc<HashSet<Digest>>, BucketFindings)>,
    verified_at: Option<Time>,
}

impl DamageSigns {
    fn of(app: &App) -> Result<Self> {
        let mut bucket = None;
        if let Some(target) = app.task.settings.selected_target() {
            let requeued = app.archive.objects.requeued(target)?;
            bucket = Some((requeued, app.replica.findings.bucket(target.location().id())));
        }
        let verified_at = app.archive.objects.verified_at();
        Ok(Self { suspects: app.archive.objects.suspects(), bucket, verified_at })
    }
}

/// Repairs from session files if `heal` is set. Returns what was repaired, and the damage left.
fn check_damage(app: &App, heal: bool) -> Result<(Vec<String>, Vec<KnownDamage>)> {
    let mut before = known_damage(app)?;
    let is_local = |damage: &KnownDamage| damage.command == REPAIR;
    if !heal || !before.iter().any(is_local) || app.archive.projects.check_enabled().is_err() {
        return Ok((Vec::new(), before));
    }
    before.retain(is_local);
    // A session that cannot be repaired stays in the list of damage.
    archive::repair_sessions(&app.archive, before.iter().filter_map(|damage| damage.key.as_ref()))?;
    let after = known_damage(app)?;
    let left: HashSet<_> = after.iter().map(|damage| &damage.key).collect();
    let healed = before.iter().filter(|damage| !left.contains(&damage.key));
    let healed =
        healed.map(|damage| format!("{damage}. The session was archived again from its file"));
    Ok((healed.collect(), after))
}

/// Verifies what is due, locally and in the bucket, unless another process is doing so.
async fn verify_due(job: &Jobs, last_verify: Time) -> Result<()> {
    let lock = job.run(|app| {
        app.archive.projects.check_enabled()?;
        // Do not take the lock for an empty archive, as that would create its folder.
        let lock =
            if app.archive.keys()?.is_empty() { None } else { app.locks.try_lock("check")? };
        lock.map(|lock| scrub(&app.archive).map(|()| lock)).transpose()
    });
    let Some(_lock) = lock.await? else { return Ok(()) };
    replica::sample(&job.replica(), last_verify).await
}
