//! Keeps the notices through which a purge reaches other machines.

use std::{collections::HashMap, time::SystemTime};

use hoarder_domain::{Digest, Time, archive::SessionId};

use super::{Wanted, want};
use crate::{
    Result,
    archive::ports::{Beginning, KnownNotice, PurgeNotice, PurgeRecord},
    replica::Replica,
};

/// Stores those of other machines' notices that are later than the ones here.
pub(super) fn receive(replica: &Replica, notices: Vec<PurgeNotice>) -> Result<()> {
    if notices.is_empty() {
        return Ok(());
    }
    let (archive, mut known) = (&replica.archive, known(replica)?);
    for mut notice in notices {
        let earlier = known.get(&notice.session());
        if earlier.is_some_and(|earlier| earlier.notice.made_at() >= notice.made_at()) {
            continue;
        }
        let mut has_copy = false;
        for key in archive.keys_of(&notice.session())? {
            let begins = archive.catalog(&key).map(|it| Beginning::all(archive, &it));
            let mut begins = begins.unwrap_or_default().into_iter().map(Some).chain([None]);
            if begins.any(|began| notice.covers(&key, began)) {
                notice.catalogs.insert(key);
                has_copy = true;
            }
        }
        // Another machine's unblock does not release an old copy, which may hold the secret.
        let lifted =
            notice.unblocked_at.is_some() && (!has_copy || earlier.is_some_and(|it| it.lifted));
        let new = KnownNotice { notice, lifted, unsent_to: None };
        archive.purges.records.write_notice(&new)?;
        known.insert(new.notice.session(), new);
    }
    Ok(())
}

/// Queues a notice of this machine's purge for the bucket at `location`, unless one is in force.
pub fn notice_purge(replica: &Replica, record: &PurgeRecord, location: Digest) -> Result<()> {
    let earlier = known(replica)?.remove(&record.session());
    let is_told =
        |known: &KnownNotice| !known.lifted && known.notice.catalogs.is_superset(&record.catalogs);
    if earlier.as_ref().is_some_and(is_told) {
        return Ok(());
    }
    let notice = PurgeNotice {
        provider: record.provider.clone(),
        session_id: record.session_id.clone(),
        catalogs: record.catalogs.clone(),
        beginnings: record.beginnings.clone(),
        machine: replica.machine.clone(),
        at: later_than(earlier.map(|earlier| earlier.notice.made_at())),
        unblocked_at: None,
    };
    let known = KnownNotice { notice, lifted: false, unsent_to: Some(location) };
    replica.archive.purges.records.write_notice(&known)
}

/// Lifts the notice about a session, if there is one, and queues the news for the bucket.
pub fn notice_unblock(replica: &Replica, session: &SessionId) -> Result<()> {
    let Some(mut known) = known(replica)?.remove(session) else { return Ok(()) };
    if known.notice.unblocked_at.is_none() {
        known.notice.unblocked_at = Some(later_than(Some(known.notice.at)));
        let configured = replica.task.settings.target.as_ref().map(|it| it.location().id());
        known.unsent_to = known.unsent_to.or(configured);
    }
    let wanted = Wanted { sessions: known.notice.catalogs.clone(), notes: true, all: false };
    replica.archive.purges.records.write_notice(&KnownNotice { lifted: true, ..known })?;
    replica.task.settings.target.as_ref().map_or(Ok(()), |target| want(replica, target, wanted))
}

/// The notices that are queued for the bucket at `location`.
pub(super) fn unsent(replica: &Replica, location: Digest) -> Result<Vec<PurgeNotice>> {
    let all = replica.archive.purges.records.notices()?.into_iter();
    Ok(all.filter(|known| known.unsent_to == Some(location)).map(|known| known.notice).collect())
}

pub(super) fn mark_sent(replica: &Replica, sent: &[PurgeNotice]) -> Result<()> {
    let records = &replica.archive.purges.records;
    let mut done = records.notices()?.into_iter().filter(|known| sent.contains(&known.notice));
    done.try_for_each(|known| records.write_notice(&KnownNotice { unsent_to: None, ..known }))
}

fn known(replica: &Replica) -> Result<HashMap<SessionId, KnownNotice>> {
    let all = replica.archive.purges.records.notices()?.into_iter();
    Ok(all.map(|known| (known.notice.session(), known)).collect())
}

/// Now, or just after `earlier` if another machine's clock is ahead.
fn later_than(earlier: Option<Time>) -> Time {
    let next = earlier.map_or(0, |time| time.millis() + 1);
    Time::from(SystemTime::now()).max(Time::from_millis(next))
}
