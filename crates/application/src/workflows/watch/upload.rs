//! The watcher's uploads. They run in their own task, so that no server can delay a checkpoint.

use tokio::{sync::Notify, time::sleep};

use super::{Reporter, WatchEvent};
use crate::{
    Error, Result,
    replica::{self, BACKOFF, Remote, Upload},
    workflows::Jobs,
};

pub async fn run(job: &Jobs, now: &Notify, reporter: &mut Reporter) {
    let mut backoff = BACKOFF;
    loop {
        now.notified().await;
        while !once(job, reporter).await {
            sleep(backoff.fail()).await;
        }
        backoff.reset();
    }
}

/// Uploads what the user has agreed to, and returns whether it finished.
pub async fn once(job: &Jobs, reporter: &mut Reporter) -> bool {
    let (upload, unconfirmed) = match agreed(job).await {
        Ok(done) => done,
        // The checkpoint task already reports that the settings have turned archiving off.
        Err(error) if replica::is_off(&error) => return true,
        Err(Error::Busy(_)) => return false,
        Err(error) => {
            reporter.report([error.explained()]);
            return false;
        }
    };
    if upload.revisions > 0 {
        (reporter.on_event)(WatchEvent::Uploaded(upload.revisions));
    }
    let held_back = unconfirmed.then(|| {
        "some sessions are not uploaded until you agree to it with `hoarder storage s3`".to_owned()
    });
    // Leave out the amounts, or each checkpoint would make this a new message.
    let local =
        upload.local.iter().map(|local| replica::stays_local(&local.title, &local.provider));
    let failure = upload.failure().map(Error::explained);
    reporter.report(failure.into_iter().chain(held_back).chain(local));
    upload.failure().is_none()
}

async fn agreed(job: &Jobs) -> Result<(Upload, bool)> {
    let remote = Remote::selected(&job.replica()).await?;
    let plan = remote.run(|replica, target| replica::plan_agreed(replica, target, None));
    let (_lock, plan) = plan.await?;
    let unconfirmed = !plan.unconfirmed.is_empty();
    Ok((replica::upload(&remote, plan, || async {}).await?, unconfirmed))
}
