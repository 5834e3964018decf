//! The watcher's uploads, apart from its checkpoints so that no server can delay one.

use std::time::Duration;

use hoarder_domain::Backoff;
use tokio::{sync::Notify, time::sleep};

use super::{Teller, WatchEvent};
use crate::{
    Error, Result,
    archive::{Job, Policy},
    replica::{self, Remote, Scope, Upload},
};

pub async fn run(job: &Job, now: &Notify, teller: &mut Teller) {
    let mut backoff = Backoff::new(Duration::from_secs(2), Duration::from_secs(300));
    loop {
        now.notified().await;
        while !once(job, teller).await {
            sleep(backoff.fail()).await;
        }
        backoff.reset();
    }
}

/// Uploads what the user has agreed to, and says whether that is done.
pub async fn once(job: &Job, teller: &mut Teller) -> bool {
    let (upload, unagreed) = match agreed(job).await {
        Ok(done) => done,
        // The checkpoints tell what the settings stop.
        Err(error) if replica::is_off(&error) => return true,
        Err(Error::Busy(_)) => return false,
        Err(error) => {
            teller.troubles([error.explained()]);
            return false;
        }
    };
    if upload.revisions > 0 {
        (teller.on_event)(WatchEvent::Uploaded(upload.revisions));
    }
    let held_back = unagreed.then(|| {
        "some sessions are not uploaded until you agree to it with `hoarder storage s3`".to_owned()
    });
    teller.troubles(upload.failure().map(Error::explained).into_iter().chain(held_back));
    upload.failure().is_none()
}

async fn agreed(job: &Job) -> Result<(Upload, bool)> {
    let remote = Remote::selected(job).await?;
    let target = remote.target.clone();
    let plan = job.run(move |run| {
        Policy::check_global(&run.settings)?;
        let turn = run.turns.try_take("upload")?.ok_or(Error::Busy("the uploads".into()))?;
        Ok((
            turn,
            replica::plan(run, &target, &Scope::Agreed(None))?.with_memory(run, &target, false)?,
        ))
    });
    let (_turn, plan) = plan.await?;
    let unagreed = !plan.unagreed.is_empty();
    Ok((replica::upload(&remote, plan, || async {}).await?, unagreed))
}
