//! The watcher's uploads, apart from its checkpoints so that no server can delay one.

use tokio::{sync::Notify, time::sleep};

use super::{Teller, WatchEvent};
use crate::{
    Error, Result,
    replica::{self, BACKOFF, Remote, Upload},
    workflows::Jobs,
};

pub async fn run(job: &Jobs, now: &Notify, teller: &mut Teller) {
    let mut backoff = BACKOFF;
    loop {
        now.notified().await;
        while !once(job, teller).await {
            sleep(backoff.fail()).await;
        }
        backoff.reset();
    }
}

/// Uploads what the user has agreed to, and says whether that is done.
pub async fn once(job: &Jobs, teller: &mut Teller) -> bool {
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
    // Without amounts, which would make it news at every checkpoint.
    let local = upload.local.iter().map(|it| replica::stays_local(&it.title, &it.provider));
    let failure = upload.failure().map(Error::explained);
    teller.troubles(failure.into_iter().chain(held_back).chain(local));
    upload.failure().is_none()
}

async fn agreed(job: &Jobs) -> Result<(Upload, bool)> {
    let remote = Remote::selected(&job.replica()).await?;
    let target = remote.target.clone();
    let (_lock, plan) =
        job.run(move |app| replica::plan_agreed(&app.replica, &target, None)).await?;
    let unagreed = !plan.unagreed.is_empty();
    Ok((replica::upload(&remote, plan, || async {}).await?, unagreed))
}
