//! Rebuilds catalogs and objects from the bucket alone, checking everything that it downloads.

mod receive;
mod session;
mod survey;

use hoarder_domain::archive::CatalogKey;

pub(crate) use receive::receive;
pub use receive::{Incoming, Occasion};
pub(crate) use session::commit;
pub(super) use survey::survey;

use self::{session::Extent, survey::Found};
use super::{
    MemoryTransfer, Remote, Replica,
    changes::{self, Exchange, Wanted},
    notes,
};
use crate::{Error, Result, notes::Learning};

/// What a pull did.
#[derive(Debug, Default)]
pub struct Pull {
    /// How many sessions the bucket has, or of them how many were looked at for what is new.
    pub found: usize,
    /// How many of those sessions gained revisions here.
    pub sessions: usize,
    /// How many revisions they gained.
    pub revisions: usize,
    /// How many objects were downloaded.
    pub objects: usize,
    /// The compressed size of those objects.
    pub bytes: u64,
    /// How many sessions were left in the bucket because they have been purged.
    pub purged: usize,
    /// What could not be downloaded, by session. None of it stopped the rest.
    pub failures: Vec<(CatalogKey, Error)>,
    /// Read errors for keys whose session is not known.
    pub unreadable: Vec<Error>,
    /// The notes and tombstones.
    pub memory: MemoryTransfer,
    /// What was then learned from the sessions. Its failures do not fail the pull.
    pub learning: Learning,
    /// Why learning failed altogether, if it did.
    pub learning_failure: Option<Error>,
    /// The sessions that gained revisions.
    pub changed: Vec<CatalogKey>,
}

impl Pull {
    pub(crate) fn of_purged() -> Self {
        Self { found: 1, purged: 1, ..Self::default() }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.found += other.found;
        self.sessions += other.sessions;
        self.revisions += other.revisions;
        self.objects += other.objects;
        self.bytes += other.bytes;
        self.purged += other.purged;
        self.failures.extend(other.failures);
        self.changed.extend(other.changed);
        self.unreadable.extend(other.unreadable);
    }
}

/// Adds every revision that the bucket has, and fetches every object that is not here.
///
/// A version of a session is pulled only up to the first revision whose objects the bucket has
/// lost. With `partial`, later revisions are added too, so that a partial restore can save them.
pub async fn pull(remote: &Remote, partial: bool) -> Result<Pull> {
    // Pull tombstones first, so that forgotten memories are not learned from the pulled sessions.
    let memory = notes::pull(remote).await?;
    changes::read(remote).await?;
    let began = remote.run(|replica, target| Ok(Exchange::of(replica, target))).await?;
    let (found, unreadable) = survey(remote, &Wanted::all()).await?;
    let extent = Extent::Everything { partial };
    let (found, purged) = without_purged(remote, found, extent).await?;
    let mut total = Pull { found: purged, purged, memory, unreadable, ..Pull::default() };
    total.add(pull_each(remote, found, extent).await?);
    receive::settle(remote, began.additions, true, None).await.map(|()| total)
}

/// Leaves out what was purged before a session was unblocked. Only a whole pull on the machine where
/// the user unblocked it brings that back. Also returns how many sessions have nothing else.
async fn without_purged(
    remote: &Remote,
    all: Vec<Found>,
    extent: Extent,
) -> Result<(Vec<Found>, usize)> {
    let filter = move |replica: &Replica| {
        let (mut kept, mut purged) = (Vec::new(), 0);
        for mut found in all {
            let known = replica.archive.purges.notice_about(&found.key, found.began())?;
            let known =
                known.filter(|it| it.lifted && (extent == Extent::New || !it.unblocked_here));
            match known.map(|it| found.take_purged(it.notice.at).len()) {
                Some(taken) if taken == found.records.len() => purged += 1,
                _ => kept.push(found),
            }
        }
        Ok((kept, purged))
    };
    remote.job.run(filter).await
}

async fn pull_each(remote: &Remote, found: Vec<Found>, extent: Extent) -> Result<Pull> {
    let mut total = Pull::default();
    for one in remote.each(found, |found| session::pull(remote, found, extent)).await? {
        total.add(one);
    }
    let failed = total.failures.iter().map(|(key, _)| key.clone()).collect();
    let purged = changes::now_purged(remote, failed).await?;
    total.failures.retain(|(key, _)| !purged.contains(key));
    Ok(total)
}
