//! The task that checks and heals beside a running Pi or watcher.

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

/// How often it looks whether another command has found or mended something.
const POLL: Duration = Duration::from_secs(5);
/// How often known damage is looked at again. An object that is put back by hand leaves no clue.
const RECHECK: Duration = Duration::from_secs(60);
/// How often the sessions that are due are verified.
const ROUND: Duration = Duration::from_secs(3600);

/// What the task has to say.
pub enum Finding {
    /// This is all the damage that is known now. What the bucket has lost waits to be uploaded.
    Damage(Vec<KnownDamage>),
    /// A sentence about damage that it has just healed.
    Healed(String),
}

/// Starts at the first call of `now`, looks again at each later one, and never ends.
///
/// A failure here is one of reading the archive at all, which the checkpoints report.
pub async fn keep_checking(job: &Jobs, now: &Notify, mut tell: impl FnMut(Finding)) {
    let mut last_round = Time::from(SystemTime::now());
    now.notified().await;
    let (mut seen, mut asked, mut round_at, mut recheck_at) = (None, true, Instant::now(), None);
    loop {
        let signs = job.run(DamageSigns::of).await.ok();
        let is_round = Instant::now() >= round_at;
        let heal = is_round || signs != seen;
        if heal || asked || recheck_at.is_some_and(|at| Instant::now() >= at) {
            seen = signs;
            if let Some((healed, damage)) =
                job.run(move |app| look(app, heal)).await.or_log("look for damage")
            {
                recheck_at = (!damage.is_empty()).then(|| Instant::now() + RECHECK);
                healed.into_iter().map(Finding::Healed).for_each(&mut tell);
                tell(Finding::Damage(damage));
            }
        }
        if is_round {
            match round(job, last_round).await {
                Err(error) if !replica::is_off(&error) => error.log("finish the background check"),
                _ => {}
            }
            (last_round, round_at, asked) =
                (SystemTime::now().into(), Instant::now() + ROUND, false);
        } else {
            asked = timeout(POLL, now.notified()).await.is_ok();
        }
    }
}

/// All damage that is known without verifying: in the archive, the notes and the bucket.
pub fn known_damage(app: &App) -> Result<Vec<KnownDamage>> {
    with_other_damage(app, archive::known_damage(&app.archive)?)
}

/// Adds the damage of the notes and the bucket to that of the archive. A session is named once.
pub fn with_other_damage(app: &App, mut damage: Vec<KnownDamage>) -> Result<Vec<KnownDamage>> {
    let records = Records::of(&app.memories.notes.records()?).unreadable;
    damage.extend(records.iter().map(|(_, error)| KnownDamage::new(None, error, "hoarder verify")));
    let mut named: HashSet<_> = damage.iter().filter_map(|damage| damage.key.clone()).collect();
    let is_new = |damage: &KnownDamage| damage.key.clone().is_none_or(|key| named.insert(key));
    damage.extend(replica::known_damage(&app.replica)?.into_iter().filter(is_new));
    Ok(damage)
}

/// What changes whenever a command finds damage, and is quick to read.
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
            bucket = Some((
                app.archive.objects.requeued(target)?,
                app.replica.findings.bucket(target.location().id()),
            ));
        }
        let verified_at =
            app.archive.objects.findings.coverage().and_then(|coverage| coverage.verified_at);
        Ok(Self { suspects: app.archive.objects.suspects(), bucket, verified_at })
    }
}

/// What was healed from the source files, if it may `heal`, and the damage that is left.
fn look(app: &App, heal: bool) -> Result<(Vec<String>, Vec<KnownDamage>)> {
    let mut before = known_damage(app)?;
    let is_local = |damage: &KnownDamage| damage.command == REPAIR;
    if !heal || !before.iter().any(is_local) || app.archive.projects.check_enabled().is_err() {
        return Ok((Vec::new(), before));
    }
    before.retain(is_local);
    // A session that cannot be mended stays among the damage.
    archive::mend_all(&app.archive, before.iter().filter_map(|damage| damage.key.as_ref()))?;
    let after = known_damage(app)?;
    let left: HashSet<_> = after.iter().map(|damage| &damage.key).collect();
    let healed = before.iter().filter(|damage| !left.contains(&damage.key));
    Ok((
        healed.map(|damage| format!("{damage}. It was stored again from its file")).collect(),
        after,
    ))
}

/// One process at a time verifies what is due, here and in the bucket.
async fn round(job: &Jobs, last_round: Time) -> Result<()> {
    let turn = job.run(|app| {
        app.archive.projects.check_enabled()?;
        // Even the lock would make a folder for an archive that has nothing to hold.
        let turn =
            if app.archive.keys()?.is_empty() { None } else { app.locks.try_lock("check")? };
        turn.map(|turn| scrub(&app.archive).map(|()| turn)).transpose()
    });
    let Some(_lock) = turn.await? else { return Ok(()) };
    replica::sample(&job.replica(), last_round).await
}
