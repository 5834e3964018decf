//! What the index already knows about each session, for a listing that must not wait for it.

use std::{collections::HashMap, sync::mpsc, thread, time::Duration};

use hoarder_domain::{archive::CatalogKey, conversation::Usage, prices::Cost};

use super::{
    Indexer, Titles,
    ports::{IndexReader, Period},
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
}

/// Never builds or repairs the index, but applies prices that have changed. If the index is
/// missing, locked or broken, the result is empty.
pub fn glance(indexer: &Indexer) -> HashMap<CatalogKey, Glance> {
    let prices = &indexer.task.settings.prices;
    let stamp = peek(indexer, |index| index.prices());
    if stamp.is_some_and(|stamp| stamp != prices.stamp()) {
        let writer = indexer.store.writer(&indexer.task.cancel);
        let repriced =
            writer.and_then(|mut writer| writer.reprice(prices).and_then(|()| writer.commit()));
        repriced.or_log("apply the new prices");
    }
    peek(indexer, read)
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
    let sessions: HashMap<_, _> = Titles::for_person(index)?.sessions(index)?.into_iter().collect();
    let mut totals = HashMap::<_, Glance>::new();
    for tally in index.tallies(None, Period::default())? {
        let total = totals.entry(tally.session).or_default();
        total.messages += tally.messages;
        total.usage += tally.usage;
        total.cost += tally.cost;
        for number in sessions[&tally.session].folded_under.into_iter().chain([tally.session]) {
            totals.entry(number).or_default().cost_with_subagents += tally.cost;
        }
    }
    let glances = sessions.iter().map(|(number, session)| {
        let glance = Glance {
            title: session.title.clone(),
            parent_id: session.parent_id.clone(),
            subagent: session.opening.subagent,
            folded_under: session.folded_under.map(|top| sessions[&top].key.clone()),
            ..totals.remove(number).unwrap_or_default()
        };
        (session.key.clone(), glance)
    });
    Ok(glances.collect())
}
