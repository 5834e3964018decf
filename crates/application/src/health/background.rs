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

use super::{KnownDamage, damage::REPAIR, known_damage, ports::BucketFindings, scrub::scrub};
use crate::{
    Result,
    archive::{self, Job, Policy, Run},
    replica,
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
pub async fn keep_checking(job: &Job, now: &Notify, mut tell: impl FnMut(Finding)) {
    let mut last_round = Time::from(SystemTime::now());
    now.notified().await;
    let (mut seen, mut asked, mut round_at, mut recheck_at) = (None, true, Instant::now(), None);
    loop {
        let clues = job.run(Clues::of).await.ok();
        let is_round = Instant::now() >= round_at;
        let heal = is_round || clues != seen;
        if heal || asked || recheck_at.is_some_and(|at| Instant::now() >= at) {
            seen = clues;
            if let Ok((healed, damage)) = job.run(move |run| look(run, heal)).await {
                recheck_at = (!damage.is_empty()).then(|| Instant::now() + RECHECK);
                healed.into_iter().map(Finding::Healed).for_each(&mut tell);
                tell(Finding::Damage(damage));
            }
        }
        if is_round {
            drop(round(job, last_round).await);
            (last_round, round_at, asked) =
                (SystemTime::now().into(), Instant::now() + ROUND, false);
        } else {
            asked = timeout(POLL, now.notified()).await.is_ok();
        }
    }
}

/// What changes whenever a command finds damage, and is quick to read.
#[derive(PartialEq)]
struct Clues {
    suspects: HashSet<Digest>,
    bucket: Option<(Arc<HashSet<Digest>>, BucketFindings)>,
    verified_at: Option<Time>,
}

impl Clues {
    fn of(run: &Run) -> Result<Self> {
        let mut bucket = None;
        if let Some(target) = run.settings.selected_target() {
            bucket = Some((run.requeued(target)?, run.findings.bucket(target.location().id())));
        }
        let verified_at = run.findings.coverage().and_then(|coverage| coverage.verified_at);
        Ok(Self { suspects: run.suspects(), bucket, verified_at })
    }
}

/// What was healed from the source files, if it may `heal`, and the damage that is left.
fn look(run: &Run, heal: bool) -> Result<(Vec<String>, Vec<KnownDamage>)> {
    let mut before = known_damage(run)?;
    let is_local = |damage: &KnownDamage| damage.command == REPAIR;
    if !heal || !before.iter().any(is_local) || Policy::check_global(&run.settings).is_err() {
        return Ok((Vec::new(), before));
    }
    before.retain(is_local);
    // A session that cannot be mended stays among the damage.
    archive::mend_all(run, before.iter().filter_map(|damage| damage.key.as_ref()))?;
    let after = known_damage(run)?;
    let left: HashSet<_> = after.iter().map(|damage| &damage.key).collect();
    let healed = before.iter().filter(|damage| !left.contains(&damage.key));
    Ok((
        healed.map(|damage| format!("{damage}. It was stored again from its file")).collect(),
        after,
    ))
}

/// One process at a time verifies what is due, here and in the bucket.
async fn round(job: &Job, last_round: Time) -> Result<()> {
    let turn = job.run(|run| {
        Policy::check_global(&run.settings)?;
        // Even the lock would make a folder for an archive that has nothing to hold.
        let turn = if run.keys()?.is_empty() { None } else { run.turns.try_take("check")? };
        turn.map(|turn| scrub(run).map(|()| turn)).transpose()
    });
    let Some(_turn) = turn.await? else { return Ok(()) };
    replica::sample(job, last_round).await
}
