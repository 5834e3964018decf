//! What the index already knows about each session, for a listing that must not wait for it.

use std::{collections::HashMap, sync::mpsc, thread, time::Duration};

use hoarder_domain::{archive::CatalogKey, conversation::Usage, prices::Cost};

use super::{
    Indexer, PARSER, Titles,
    pass::{is_settled, settle_alone},
    ports::{IndexReader, IndexedSession, Period, Tally},
};
use crate::{OrLog, Result};

/// How long to wait for a locked index.
const LOCK_TIMEOUT: Duration = Duration::from_millis(500);

/// A session at a glance. What a fork copied counts for its parent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Glance {
    /// Its name, or else what it was asked to do.
    pub title: Option<String>,
    /// How many prompts and replies it has.
    pub messages: u64,
    /// Its tokens, and the cost that was recorded.
    pub usage: Usage,
    /// What it cost, without its subagents.
    pub cost: Cost,
    /// What it cost with the subagents that are folded under it.
    pub cost_with_subagents: Cost,
    /// The id of the session that it was forked from, or whose subagent it is.
    pub parent_id: Option<String>,
    /// Another agent started it.
    pub subagent: bool,
    /// For a subagent, the archived session that lists show it under.
    pub folded_under: Option<CatalogKey>,
    /// An earlier version of Hoarder built the index, and the next import reads everything again.
    pub outdated: bool,
}

/// Never builds or repairs the index. If that is missing, locked or broken, the result is empty.
pub fn glance(indexer: &Indexer) -> HashMap<CatalogKey, Glance> {
    settle_if_idle(indexer);
    peek(indexer, read)
}

/// Updates the index's links and list prices if they are due, unless another process is indexing.
pub fn settle_if_idle(indexer: &Indexer) {
    let prices = indexer.task.settings.prices.stamp();
    if peek(indexer, move |index| is_settled(index, prices).map(|settled| !settled))
        && let Ok(Some(_lock)) = indexer.locks.try_lock("index")
    {
        settle_alone(indexer).or_log("update the projects and prices in the index");
    }
}

/// Runs `read` on the index as it is. The result is the default if that is missing, locked or broken.
pub fn peek<T: Default + Send + 'static>(
    indexer: &Indexer,
    read: impl FnOnce(&dyn IndexReader) -> Result<T> + Send + 'static,
) -> T {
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
    let sessions = Titles::for_person(index)?.sessions(index)?;
    glances(index, &sessions, index.tallies(None, Period::default())?)
}

/// A glance at each of `sessions`, which are whole families of a session and its subagents.
pub fn glances(
    index: &dyn IndexReader,
    sessions: &[(i64, IndexedSession)],
    tallies: Vec<Tally>,
) -> Result<HashMap<CatalogKey, Glance>> {
    let sessions: foldhash::HashMap<_, _> =
        sessions.iter().map(|(number, it)| (*number, it)).collect();
    let mut totals = foldhash::HashMap::<_, Glance>::default();
    for tally in tallies {
        let total = totals.entry(tally.session).or_default();
        total.messages += tally.messages;
        total.usage += tally.usage;
        total.cost += tally.cost;
        for number in sessions[&tally.session].folded_under.into_iter().chain([tally.session]) {
            totals.entry(number).or_default().cost_with_subagents += tally.cost;
        }
    }
    let outdated = index.parser()?.is_some_and(|parser| parser < PARSER);
    let glances = sessions.iter().map(|(number, session)| {
        let glance = Glance {
            title: session.title.clone(),
            parent_id: session.parent_id.clone(),
            subagent: session.opening.subagent,
            outdated,
            folded_under: session.folded_under.map(|top| sessions[&top].key.clone()),
            ..totals.remove(number).unwrap_or_default()
        };
        (session.key.clone(), glance)
    });
    Ok(glances.collect())
}
