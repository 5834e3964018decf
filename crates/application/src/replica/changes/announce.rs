//! Tells the other machines what this one has uploaded.

use std::{
    collections::BTreeMap,
    time::{Duration, SystemTime},
};

use hoarder_domain::{Time, archive::CatalogKey, replica::Target};
use itertools::Itertools;

use super::{Exchange, announcement::News, notices, update};
use crate::{
    Result,
    replica::{Remote, Replica, notes},
};

/// Keeps an announcement far below the size limit of a record.
const SESSIONS_IN_ONE: usize = 10_000;
/// What is left of the readers' overlap if the clock is as far off as S3 allows.
const LONGEST_DELAY: Duration = Duration::from_secs(5 * 60);

/// What may be in the bucket without having been announced.
#[derive(Clone, Default)]
pub struct Owed {
    /// The key of each catalog, with whether it is new to the bucket.
    pub sessions: BTreeMap<String, bool>,
    pub memory: bool,
}

impl Owed {
    /// Whether an earlier upload or a purge has left something to announce.
    pub fn exists(replica: &Replica, target: &Target) -> Result<bool> {
        let exchange = Exchange::of(replica, target);
        Ok(!exchange.unannounced.is_empty()
            || exchange.unannounced_memory
            || !notices::unsent(replica, target)?.is_empty())
    }
}

/// Records what an upload is about to add, so that the next one announces it if this one cannot.
/// Returns what earlier uploads have left in that way.
pub fn expect(replica: &Replica, target: &Target, planned: &Owed) -> Result<Owed> {
    update(replica, target, |exchange| {
        let left =
            Owed { sessions: exchange.unannounced.clone(), memory: exchange.unannounced_memory };
        for (key, is_new) in &planned.sessions {
            *exchange.unannounced.entry(key.clone()).or_default() |= is_new;
        }
        exchange.unannounced_memory |= planned.memory;
        Ok(left)
    })
}

/// Announces what is `owed`, and then forgets about that and about the rest of what was `planned`.
pub async fn announce(remote: &Remote, owed: Owed, planned: Owed) -> Result<()> {
    let own = owed.clone();
    for news in remote.run(move |replica, target| news_of(replica, target, own)).await? {
        send(remote, news).await?;
    }
    let settle = move |exchange: &mut Exchange| {
        for key in owed.sessions.keys().chain(planned.sessions.keys()) {
            exchange.unannounced.remove(key);
        }
        exchange.unannounced_memory &= !(owed.memory || planned.memory);
        Ok(())
    };
    remote.run(move |replica, target| update(replica, target, settle)).await
}

fn news_of(replica: &Replica, target: &Target, owed: Owed) -> Result<Vec<News>> {
    let any_new = owed.sessions.values().any(|is_new| *is_new);
    let origins = if any_new { replica.archive.cache.origins() } else { Default::default() };
    let mut sessions = Vec::new();
    for (text, is_new) in owed.sessions {
        let Some(key) = CatalogKey::parse(&text) else { continue };
        // A session that never reached the bucket may no longer be allowed there.
        if replica.archive.objects.ledger(target, &key)?.has_receipts() {
            let origin = is_new.then(|| origins.get(&text).unwrap_or(&replica.machine).clone());
            sessions.push((text, origin));
        }
    }
    let chunks = sessions.into_iter().chunks(SESSIONS_IN_ONE);
    let of_sessions = |chunk| News { sessions: Iterator::collect(chunk), ..News::default() };
    let mut all: Vec<_> = chunks.into_iter().map(of_sessions).collect();
    if owed.memory {
        let tombstones = notes::uploaded_tombstones(replica, target)?;
        all.push(News { notes: true, tombstones, ..News::default() });
    }
    Ok(all)
}

/// Announces the purges that are queued. With `tombstones`, also all that the bucket has.
pub async fn announce_forgetting(remote: &Remote, tombstones: bool) -> Result<()> {
    let news = remote.run(move |replica, target| {
        let tombstones = tombstones.then(|| notes::uploaded_tombstones(replica, target));
        Ok(News {
            purges: notices::unsent(replica, target)?,
            tombstones: tombstones.transpose()?.unwrap_or_default(),
            ..News::default()
        })
    });
    let news = news.await?;
    let purges = news.purges.clone();
    send(remote, news).await?;
    remote.run(move |replica, target| notices::mark_sent(replica, target, &purges)).await
}

async fn send(remote: &Remote, news: News) -> Result<()> {
    if news.is_empty() {
        return Ok(());
    }
    loop {
        // A key that sorts before the ones that others have read would be missed. So allow for a
        // slow clock, and for a machine that sleeps before the request is sent.
        let latest = remote.run(|replica, target| Ok(Exchange::of(replica, target).latest)).await?;
        let began = SystemTime::now();
        let at = Time::from(began).max(latest.unwrap_or(began.into()));
        let (key, json) = news.clone().encode(remote.layout(), at);
        remote.create(&key, json).await?;
        let see = |exchange: &mut Exchange| Ok(exchange.seen.insert(key));
        remote.run(move |replica, target| update(replica, target, see)).await?;
        if began.elapsed().unwrap_or_default() < LONGEST_DELAY {
            return Ok(());
        }
    }
}
