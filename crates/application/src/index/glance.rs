//! What the index already knows about each session, for a listing that must not wait for it.

use std::{collections::HashMap, sync::mpsc, thread, time::Duration};

use hoarder_domain::{archive::CatalogKey, conversation::Usage};

use super::{Indexer, Titles, ports::IndexReader};
use crate::{OrLog, Result};

/// How long to wait for a locked index.
const LOCK_TIMEOUT: Duration = Duration::from_millis(500);

/// A session at a glance. What a fork copied counts for its parent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Glance {
    /// Its name, or the start of its first prompt.
    pub title: Option<String>,
    /// How many prompts and replies it has.
    pub messages: u64,
    /// What it cost.
    pub usage: Usage,
}

/// Never builds or repairs the index. If that is missing, locked or broken, the result is empty.
pub fn glance(indexer: &Indexer) -> HashMap<CatalogKey, Glance> {
    let (index, (opened, wait)) = (indexer.store.clone(), mpsc::channel());
    // The wait for a lock cannot be cancelled, so it is left to a thread that nothing joins.
    let reading = thread::spawn(move || {
        let reader = index.reader().or_log("open the index")??;
        opened.send(()).ok()?;
        read(&*reader).or_log("read the index")
    });
    wait.recv_timeout(LOCK_TIMEOUT).ok().and_then(|()| reading.join().ok()?).unwrap_or_default()
}

fn read(index: &dyn IndexReader) -> Result<HashMap<CatalogKey, Glance>> {
    let mut totals = HashMap::<_, Glance>::new();
    for tally in index.tallies(None)? {
        let total = totals.entry(tally.session).or_default();
        total.messages += tally.messages;
        total.usage += tally.usage;
    }
    let sessions = Titles::for_person(index)?.sessions(index)?.into_iter().map(|(number, it)| {
        (it.key, Glance { title: it.title, ..totals.remove(&number).unwrap_or_default() })
    });
    Ok(sessions.collect())
}
