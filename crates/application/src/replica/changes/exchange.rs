//! What this machine has read of a bucket's announcements, and what it has yet to do about them.

use std::collections::{BTreeMap, BTreeSet};

use hoarder_domain::{Time, archive::CatalogKey, replica::Target};
use serde::{Deserialize, Serialize};

use crate::{Result, archive::ports::Failure, replica::Replica};

/// This machine's side of the exchange with the others. It is a cache: without it, the next round
/// compares the whole bucket with the archive.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Exchange {
    /// Whether the announcements were ever listed.
    pub(crate) started: bool,
    /// When the latest of them was written, by the bucket's clock.
    pub(crate) latest: Option<Time>,
    /// The keys of those that were read or written here, as far as a listing still shows them.
    pub(crate) seen: BTreeSet<String>,
    /// What was announced and is not here yet.
    pub(crate) wanted: Wanted,
    /// Counts the additions to `wanted`, so that none is cleared by a pull that began before it.
    pub(crate) additions: u64,
    /// What waits for the user to agree to a large download, and the least that it takes.
    pub(crate) too_large: Option<(Wanted, u64)>,
    /// When this machine last had all that was announced, apart from a large download.
    pub(crate) pulled_at: Option<Time>,
    /// Why the last attempt at that failed.
    pub(crate) failure: Option<Failure>,
    /// What an upload may have added without announcing it: the key of each catalog with whether it
    /// is new to the bucket, and the same for notes and tombstones.
    pub(crate) unannounced: BTreeMap<String, bool>,
    pub(crate) unannounced_memory: bool,
}

/// A part of the bucket to bring in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wanted {
    /// Everything, as it is not known what is new.
    pub all: bool,
    pub sessions: BTreeSet<CatalogKey>,
    pub notes: bool,
}

impl Wanted {
    pub fn all() -> Self {
        Self { all: true, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn add(&mut self, other: Self) {
        self.sessions.extend(other.sessions);
        self.notes |= other.notes;
        if self.all || other.all {
            *self = Self::all();
        }
    }
}

impl Exchange {
    pub(crate) fn of(replica: &Replica, target: &Target) -> Self {
        replica.findings.exchange(target.location().id())
    }

    pub(crate) fn want(&mut self, wanted: Wanted) {
        self.additions += u64::from(!wanted.is_empty());
        self.wanted.add(wanted);
    }
}

/// Changes the state, while no other process does.
pub fn update<T>(
    replica: &Replica,
    target: &Target,
    change: impl FnOnce(&mut Exchange) -> Result<T>,
) -> Result<T> {
    let _lock = replica.locks.lock("changes", &replica.task.cancel)?;
    let before = Exchange::of(replica, target);
    let mut after = before.clone();
    let result = change(&mut after)?;
    if after != before {
        replica.findings.set_exchange(target.location().id(), &after);
    }
    Ok(result)
}

/// Has the next round look at a part of the bucket.
pub fn want(replica: &Replica, target: &Target, wanted: Wanted) -> Result<()> {
    update(replica, target, |exchange| {
        exchange.want(wanted);
        Ok(())
    })
}
