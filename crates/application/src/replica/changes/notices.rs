//! Keeps the notices through which a purge reaches other machines.

use std::{collections::HashMap, time::SystemTime};

use hoarder_domain::{Time, archive::SessionId, replica::Target};

use super::{Wanted, want};
use crate::{
    Result,
    archive::ports::{Beginning, KnownNotice, PurgeNotice, PurgeRecord},
    replica::{Consent, Replica, findings::distrust},
};

/// Stores those of the notices in `target` that are later than the ones here.
pub(super) fn receive(replica: &Replica, target: &Target, notices: Vec<PurgeNotice>) -> Result<()> {
    if notices.is_empty() {
        return Ok(());
    }
    let (archive, mut known) = (&replica.archive, known(replica)?);
    for mut notice in notices {
        let earlier = known.get(&notice.session());
        if earlier.is_some_and(|earlier| earlier.notice.made_at() >= notice.made_at()) {
            continue;
        }
        let mut has_had_it = archive.purges.records.read(&notice.session().safe_name())?.is_some();
        for key in archive.keys_of(&notice.session())? {
            let begins = archive.catalog(&key).map(|it| Beginning::all(archive, &it));
            let mut begins = begins.unwrap_or_default().into_iter().map(Some).chain([None]);
            if begins.any(|began| notice.covers(&key, began)) {
                notice.catalogs.insert(key);
                has_had_it = true;
            }
        }
        // Another machine's unblock does not release an old copy, which may hold the secret.
        let of_same_purge = earlier.filter(|earlier| earlier.notice.at == notice.at);
        let new = KnownNotice {
            lifted: notice.unblocked_at.is_some()
                && (!has_had_it || of_same_purge.is_some_and(|it| it.lifted)),
            unblocked_here: of_same_purge.is_some_and(|it| it.unblocked_here),
            unsent_to: None,
            sent_to: [target.location().id()].into(),
            notice,
        };
        archive.purges.records.write_notice(&new)?;
        known.insert(new.notice.session(), new);
    }
    Ok(())
}

/// Queues a notice of this machine's purge, unless that only follows one which is in force.
/// `holder` is the configured bucket, if it has had the session.
pub fn notice_purge(
    replica: &Replica,
    record: &PurgeRecord,
    holder: Option<&Target>,
) -> Result<()> {
    let unsent_to = holder.map(|target| target.location().id());
    let known = match known(replica)?.remove(&record.session()) {
        Some(mut known) if !known.lifted && !known.notice.kept => {
            known.notice.catalogs.extend(record.catalogs.iter().cloned());
            let unsent_to = unsent_to.filter(|location| !known.sent_to.contains(location));
            KnownNotice { unsent_to: unsent_to.or(known.unsent_to), ..known }
        }
        earlier => KnownNotice {
            notice: PurgeNotice {
                provider: record.provider.clone(),
                session_id: record.session_id.clone(),
                catalogs: record.catalogs.clone(),
                beginnings: record.beginnings.clone(),
                machine: replica.machine.clone(),
                at: later_than(earlier.map(|earlier| earlier.notice.made_at())),
                unblocked_at: None,
                kept: false,
            },
            lifted: false,
            unblocked_here: false,
            unsent_to,
            sent_to: [].into(),
        },
    };
    replica.archive.purges.records.write_notice(&known)
}

/// Lifts the notice about a session, if there is one, and queues the news for the bucket.
pub fn notice_unblock(replica: &Replica, session: &SessionId) -> Result<()> {
    let Some(mut known) = known(replica)?.remove(session) else { return Ok(()) };
    let keeps = !known.lifted && replica.archive.has_copy(&known.notice);
    if keeps || known.notice.unblocked_at.is_none() {
        known.notice.unblocked_at = Some(later_than(Some(known.notice.made_at())));
        known.notice.kept = keeps;
        known.sent_to.clear();
    }
    if let Some(target) = &replica.task.settings.target {
        // Its keys may have been deleted.
        for key in known.notice.catalogs.iter().filter(|_| keeps) {
            distrust(replica, target, replica.receipts().of(key)?)?;
        }
        let sessions = known.notice.catalogs.clone();
        want(replica, target, Wanted { sessions, notes: true, all: false })?;
    }
    let lifted = KnownNotice { lifted: true, unblocked_here: true, ..known };
    replica.archive.purges.records.write_notice(&lifted)
}

/// The notices that `target` should have and lacks. They follow the user to a new bucket, where
/// another machine could upload the session, if its source may be uploaded there.
pub(super) fn unsent(replica: &Replica, target: &Target) -> Result<Vec<PurgeNotice>> {
    let (mut all, location) = (replica.archive.purges.records.notices()?, target.location().id());
    all.retain(|known| !known.sent_to.contains(&location));
    if !all.is_empty() {
        let consent = Consent::of(replica, target)?;
        all.retain(|it| it.unsent_to == Some(location) || consent.permits(&it.notice.provider));
    }
    Ok(all.into_iter().map(|known| known.notice).collect())
}

pub(super) fn mark_sent(replica: &Replica, target: &Target, sent: &[PurgeNotice]) -> Result<()> {
    let (records, location) = (&replica.archive.purges.records, target.location().id());
    for mut known in records.notices()?.into_iter().filter(|known| sent.contains(&known.notice)) {
        known.sent_to.insert(location);
        known.unsent_to.take_if(|it| *it == location);
        records.write_notice(&known)?;
    }
    Ok(())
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
