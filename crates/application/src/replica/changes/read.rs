//! Reads the announcements that are new.

use std::collections::BTreeSet;

use hoarder_domain::{Time, archive::CatalogKey, format::FormatError, replica::Target};

use super::{Exchange, Wanted, announcement::News, notices, update};
use crate::{
    Error, Result,
    replica::{BucketFault, Remote, Replica, notes, remote::all},
};

/// How far before the latest announcement a listing starts. S3 refuses a request from a clock that
/// is 15 minutes off, which limits how far back a new key can sort.
const OVERLAP_MILLIS: i64 = 20 * 60 * 1000;
/// With more new announcements than this, listing all records takes fewer requests.
const WORTH_READING: usize = 100;

/// Applies other machines' purges and tombstones, and notes what else they have uploaded. Returns
/// how many tombstones were new.
pub async fn read(remote: &Remote) -> Result<usize> {
    let before = remote.run(|replica, target| Ok(Exchange::of(replica, target))).await?;
    let layout = remote.layout().clone();
    let start = move |latest: Time| Time::from_millis(latest.millis() - OVERLAP_MILLIS);
    let after = before.latest.map(|latest| layout.changes_from(start(latest)));
    let mut listed = remote.list_after(&layout.changes_prefix(), after.as_deref()).await?;
    listed.retain(|it| layout.change_at(&it.key).is_some());
    let latest = listed.iter().map(|it| it.modified_at).max();
    let new: Vec<_> =
        listed.into_iter().map(|it| it.key).filter(|key| !before.seen.contains(key)).collect();
    if before.started && new.is_empty() && latest <= before.latest {
        return Ok(0);
    }

    let skips = !before.started || new.len() > WORTH_READING;
    let chosen = new.iter().filter(|key| !skips || layout.change_at(key) == Some(true));
    let news = all(chosen.cloned().collect(), |key| fetch(remote, key)).await?;
    let wants_all = skips || news.iter().any(Option::is_none);
    let news: Vec<_> = news.into_iter().flatten().collect();
    let tombstones: BTreeSet<_> = news.iter().flat_map(|it| &it.tombstones).copied().collect();
    let mut pulled = 0;
    if !tombstones.is_empty() {
        let keys = tombstones.into_iter().map(|id| layout.memory_key(id)).collect();
        pulled = notes::pull_keys(remote, keys).await?.records;
    }
    let store = remote.run(move |replica, target| {
        update(replica, target, |exchange| {
            exchange.want(Wanted { all: wants_all, ..apply(replica, target, news)? });
            (exchange.started, exchange.latest) = (true, exchange.latest.max(latest));
            exchange.seen.extend(new);
            let from = exchange.latest.map(|latest| layout.changes_from(start(latest)));
            exchange.seen = exchange.seen.split_off(&from.unwrap_or_default());
            Ok(())
        })
    });
    store.await.map(|()| pulled)
}

/// Like [`read`], for work that a user may do without the permission to list.
pub async fn read_if_allowed(remote: &Remote) -> Result<()> {
    match read(remote).await {
        Err(Error::Bucket(error)) if error.fault == BucketFault::Denied => Ok(()),
        result => result.map(drop),
    }
}

/// Those of `sessions` that turn out to be purged, which explains keys that have just gone missing.
pub async fn now_purged(remote: &Remote, sessions: Vec<CatalogKey>) -> Result<Vec<CatalogKey>> {
    if sessions.is_empty() {
        return Ok(sessions);
    }
    read_if_allowed(remote).await?;
    let announced = remote.job.run(|replica| replica.archive.purges.announced()).await?;
    Ok(announced.into_iter().filter(|key| sessions.contains(key)).collect())
}

/// `None` if the announcement is damaged. One from a newer Hoarder is an error, as it may be a purge.
async fn fetch(remote: &Remote, key: String) -> Result<Option<News>> {
    let decode = |layout: &_, id, json: Vec<u8>| match News::decode(layout, &key, id, &json) {
        Ok(news) => Some(Ok(news)),
        Err(FormatError::Newer(version)) => {
            Some(Err(Error::NewerFormat { what: key.clone(), version }))
        }
        Err(FormatError::Invalid(_)) => None,
    };
    match remote.fetch_named(&key, decode).await.flatten() {
        Err(error) if error.is_damage() => {
            error.log("read an announcement");
            Ok(None)
        }
        news => news.map(Some),
    }
}

/// Stores the purges and the origins, and returns what there is to download.
fn apply(replica: &Replica, target: &Target, news: Vec<News>) -> Result<Wanted> {
    let (mut wanted, mut purges, mut started) = (Wanted::default(), Vec::new(), Vec::new());
    for news in news {
        wanted.notes |= news.notes;
        wanted.sessions.extend(news.sessions.keys().filter_map(|key| CatalogKey::parse(key)));
        started.extend(news.sessions.into_iter().filter_map(|(key, from)| Some((key, from?))));
        purges.extend(news.purges);
    }
    wanted.sessions.extend(
        purges.iter().filter(|it| it.unblocked_at.is_some()).flat_map(|it| it.catalogs.clone()),
    );
    notices::receive(replica, target, purges)?;
    started.retain(|(_, machine)| *machine != replica.machine);
    if !started.is_empty() {
        let mut origins = replica.archive.cache.origins();
        for (key, machine) in started {
            origins.entry(key).or_insert(machine);
        }
        replica.archive.cache.set_origins(&origins);
    }
    Ok(wanted)
}
