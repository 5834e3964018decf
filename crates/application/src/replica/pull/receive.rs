//! Brings in what other machines have announced, and nothing else.

use std::{collections::HashMap, path::Path, time::SystemTime};

use hoarder_domain::{Time, replica::Target};

use super::{Extent, Found, Pull, pull_each, survey, without_purged};
use crate::{
    Error, Result,
    archive::ports::Failure,
    replica::{
        Remote, Replica,
        changes::{self, Exchange, Wanted},
        notes, record_pull,
    },
};

/// Why new revisions are being looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    /// It is time to. A download that was too large before is not tried again.
    Background,
    /// The user asked, and may have agreed to a large download.
    #[allow(missing_docs, reason = "the variant's text covers its field")]
    Asked { large_downloads: bool },
}

/// What is known about other machines' uploads, without asking the bucket.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Incoming {
    /// Whether a sync and the background work bring them in.
    pub automatic: bool,
    /// When they were last brought in.
    pub pulled_at: Option<Time>,
    /// The size of a download that waits for the user to agree to it.
    pub waiting_bytes: Option<u64>,
    /// Why the last attempt failed, if it did.
    pub failure: Option<Failure>,
}

impl Incoming {
    pub(crate) fn of(replica: &Replica, target: &Target) -> Self {
        let Exchange { pulled_at, too_large, failure, .. } = Exchange::of(replica, target);
        let automatic = replica.task.settings.auto_pull;
        let waiting_bytes = too_large.map(|(_, bytes)| bytes);
        Self { automatic, pulled_at, waiting_bytes, failure: failure.filter(|_| automatic) }
    }
}

/// Adds the revisions and notes that are new in the bucket. Pruned objects are not fetched.
pub async fn receive(remote: &Remote, occasion: Occasion) -> Result<Pull> {
    let result = attempt(remote, occasion).await;
    match &result {
        Ok(_) | Err(Error::LargeDownload { .. } | Error::NotSelected | Error::Cancelled) => {}
        Err(error) => {
            error.log("pull what is new");
            let earlier = remote.run(|replica, target| Ok(Exchange::of(replica, target).failure));
            let place = remote.target.to_string();
            let failure = Failure::after(earlier.await?, Path::new(&place), error);
            let record = |exchange: &mut Exchange| Ok(exchange.failure.replace(failure));
            remote.run(move |replica, target| changes::update(replica, target, record)).await?;
        }
    }
    result
}

async fn attempt(remote: &Remote, occasion: Occasion) -> Result<Pull> {
    let tombstones = changes::read(remote).await?;
    let began = remote.run(|replica, target| Ok(Exchange::of(replica, target))).await?;
    let (mut wanted, is_asked) = (began.wanted, occasion != Occasion::Background);
    if let Some((large, _)) = began.too_large.filter(|_| is_asked) {
        wanted.add(large);
    }
    let mut total = Pull::default();
    if wanted.all || wanted.notes {
        total.memory = notes::pull(remote).await?;
    }
    total.memory.records += tombstones;
    let (found, unreadable) = survey(remote, &wanted).await?;
    let (mut found, _) = without_purged(remote, found, Extent::New).await?;
    found.retain(|found| !(found.incoming.is_empty() && found.failures.is_empty()));
    if occasion != (Occasion::Asked { large_downloads: true }) {
        let too_large;
        (found, too_large) = size_if_too_large(remote, found).await?;
        if let Some(bytes) = too_large {
            settle(remote, began.additions, is_asked, Some((wanted, bytes))).await?;
            return Err(Error::LargeDownload { bytes });
        }
    }
    total.add(Pull { unreadable, ..pull_each(remote, found, Extent::New).await? });
    record_pull(remote, &total, Wanted { all: false, ..wanted.clone() }).await?;
    settle(remote, began.additions, is_asked || wanted.all, None).await.map(|()| total)
}

/// Gives back `found`, with the size of its download if the user must agree to that.
async fn size_if_too_large(
    remote: &Remote,
    found: Vec<Found>,
) -> Result<(Vec<Found>, Option<u64>)> {
    let layout = remote.layout().clone();
    let lacking = remote.job.run(move |replica| {
        let mut sizes = HashMap::new();
        for session in &found {
            if !session.stays_out(&replica.archive)? {
                sizes.extend(session.objects().map(|it| (layout.object_key(it.digest), it.bytes)));
            }
        }
        Ok((found, sizes, replica.task.settings.retrieval_confirmation_bytes))
    });
    let (found, sizes, limit) = lacking.await?;
    // Records have only the sizes before gzip, which are enough to rule a large download out.
    if sizes.values().sum::<u64>() <= limit {
        return Ok((found, None));
    }
    let listed = remote.list(&remote.layout().objects_prefix()).await?.into_iter();
    let bytes = listed.filter(|it| sizes.contains_key(&it.key)).map(|it| it.bytes).sum();
    Ok((found, Some(bytes).filter(|bytes| *bytes > limit)))
}

/// Records that what was wanted after that many `additions` is here, or else `too_large`. If it
/// `included_large`, the earlier large download is settled too.
pub(super) async fn settle(
    remote: &Remote,
    additions: u64,
    included_large: bool,
    too_large: Option<(Wanted, u64)>,
) -> Result<()> {
    let settle = move |exchange: &mut Exchange| {
        if exchange.additions == additions {
            exchange.wanted = Wanted::default();
        }
        let earlier = exchange.too_large.take().filter(|_| !included_large);
        exchange.too_large =
            earlier.into_iter().chain(too_large).reduce(|mut all, (more, bytes)| {
                all.0.add(more);
                (all.0, all.1.max(bytes))
            });
        (exchange.pulled_at, exchange.failure) = (Some(SystemTime::now().into()), None);
        Ok(())
    };
    remote.run(move |replica, target| changes::update(replica, target, settle)).await
}
