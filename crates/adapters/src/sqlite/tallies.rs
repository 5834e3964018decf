//! Keeps the sums of the entries' messages, tokens and cost, so that totals need not read every entry.
//!
//! A row sums the entries of one block that share a quarter of an hour, a model and a kind of usage.
//! Every time zone's days begin on a quarter of an hour. A transaction sums again only the blocks in
//! which it changed an entry, so a checkpoint's work does not grow with its session.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, Mutex},
};

use hoarder_application::index::ports::{Period, Tally};
use hoarder_domain::{Time, prices::Cost, search::EntryKey};
use jiff::{Timestamp, tz::TimeZone};
use rusqlite::{Connection, Result, Row};

use super::{
    cached::{all, execute},
    rows,
};
use crate::locked;

/// How many entries a block has. It divides the number that a session can have.
const BLOCK: i64 = 256;
/// In milliseconds, as in [`SUMS`].
const QUARTER: i64 = 900_000;

/// The rows for the entries between the keys ?1 and ?2, written from ?3 and before ?4. A fork's copies
/// and text that was replaced do not count.
const SUMS: &str = "SELECT sum(input), sum(output), sum(cache_read), sum(cache_write), sum(reasoning), sum(cost),
        min(key) AS key, at / 900000 * 900000, coalesce(provider || '/', '') || model, usage_kind,
        count(*) FILTER (WHERE role IN ('user', 'assistant') AND detail ->> 'continues' IS NULL), sum(list_cost),
        total(coalesce(input, 0) + coalesce(output, 0) + coalesce(cache_read, 0) + coalesce(cache_write, 0))
            FILTER (WHERE list_cost IS NULL AND coalesce(cost, 0) = 0),
        repeats
    FROM entry
    WHERE key BETWEEN ?1 AND ?2 AND (usage_kind IS NOT NULL OR role IN ('user', 'assistant'))
        AND (?3 IS NULL OR at >= ?3) AND (?4 IS NULL OR at < ?4) AND copy_of IS NULL AND standing != 3
    GROUP BY at / 900000, provider, model, usage_kind, repeats";

/// A parent's repeat of what its subagents used counts only until they are archived.
const COUNTED: &str = "(repeats IS NULL OR NOT EXISTS (SELECT 1 FROM session
    WHERE id = repeats OR (repeats = '' AND subagent_of = key / 4194304)))";

/// The blocks whose sums are out of date, by their first keys.
pub struct Outdated(Arc<Mutex<BTreeSet<i64>>>);

impl Outdated {
    /// Notes every change that this connection makes to an entry.
    pub fn watch(db: &mut Connection) -> Result<Self> {
        let blocks = Arc::new(Mutex::new(BTreeSet::new()));
        let noted = blocks.clone();
        db.update_hook(Some(move |_, _: &str, table: &str, key| {
            if table == "entry" {
                locked(&noted).insert(block_of(key));
            }
        }))?;
        Ok(Self(blocks))
    }

    /// Notes every block, in an index that has no sums yet.
    pub fn add_all(&self, db: &Connection) -> Result<()> {
        let sql = "SELECT DISTINCT key - key % ? FROM entry";
        let blocks: Vec<i64> = all(db, sql, [BLOCK], |row| row.get(0))?;
        locked(&self.0).extend(blocks);
        Ok(())
    }

    pub fn update(&self, db: &Connection) -> Result<()> {
        let blocks = std::mem::take(&mut *locked(&self.0));
        let insert = format!("INSERT OR FAIL INTO tally {SUMS}");
        blocks.into_iter().try_for_each(|first| {
            let last = first + BLOCK - 1;
            execute(db, "DELETE FROM tally WHERE key BETWEEN ? AND ?", [first, last])?;
            execute(db, &insert, [Some(first), Some(last), None, None])
        })
    }
}

fn block_of(key: i64) -> i64 {
    key - key % BLOCK
}

/// The totals of one session or of each, in the order of the sessions.
pub fn read(db: &Connection, session: Option<i64>, period: Period) -> Result<Vec<Tally>> {
    let (first, last) = session.map_or((0, i64::MAX), EntryKey::bounds);
    let [since, until] = [period.since, period.until].map(|time| time.map(Time::millis));
    let mut stored = db.prepare_cached(&format!(
        "SELECT * FROM tally WHERE key BETWEEN ?1 AND ?2 AND {COUNTED}
            AND (?3 IS NULL OR quarter > ?3 - {QUARTER}) AND (?4 IS NULL OR quarter < ?4)"
    ))?;
    let (mut rows, mut cut) = (stored.query((first, last, since, until))?, BTreeSet::new());
    let mut tallies = Tallies::default();
    while let Some(row) = rows.next()? {
        let is_cut =
            |start: &i64| Some(*start) < since || until.is_some_and(|end| start + QUARTER > end);
        match row.get::<_, Option<i64>>(7)?.filter(is_cut) {
            Some(start) => _ = cut.insert((block_of(row.get(6)?), start)),
            None => tallies.add(row)?,
        }
    }
    // Where the period begins or ends within a quarter of an hour, the entries themselves are summed.
    for (first, start) in cut {
        let (from, to) = (since.max(Some(start)), until.unwrap_or(i64::MAX).min(start + QUARTER));
        let sql = format!("SELECT * FROM ({SUMS}) WHERE {COUNTED}");
        all::<_, ()>(db, &sql, (first, first + BLOCK - 1, from, to), |row| tallies.add(row))?;
    }
    tallies.list.sort_by_key(|tally| tally.session);
    Ok(tallies.list)
}

#[derive(Default)]
struct Tallies {
    list: Vec<Tally>,
    /// The local date of each quarter of an hour.
    days: HashMap<Time, String>,
}

impl Tallies {
    /// How many of the latest tallies a row may be added to. Two tallies for one day are harmless.
    const RECENT: usize = 8;

    fn add(&mut self, row: &Row<'_>) -> Result<()> {
        let date = |start: &Time| {
            TimeZone::system().to_datetime(Timestamp::from(*start)).date().to_string()
        };
        let day = rows::time(row, 7)?
            .map(|start| self.days.entry(start).or_insert_with_key(date).as_str());
        let session = EntryKey(row.get(6)?).session();
        let (model, kind) = (row.get_ref(8)?.as_str_or_null()?, row.get_ref(9)?.as_str_or_null()?);
        let (messages, usage) = (row.get(10)?, rows::usage(row)?);
        let unpriced_tokens = row.get::<_, f64>(12)? as u64;
        let cost = Cost { recorded: usage.cost, list: row.get(11)?, unpriced_tokens };
        let is_same = |tally: &&mut Tally| {
            (tally.session, tally.day.as_deref(), tally.model.as_deref(), tally.kind.as_deref())
                == (session, day, model, kind)
        };
        if let Some(tally) = self.list.iter_mut().rev().take(Self::RECENT).find(is_same) {
            tally.messages += messages;
            tally.usage += usage;
            tally.cost += cost;
        } else {
            let [day, model, kind] = [day, model, kind].map(|text| text.map(Into::into));
            self.list.push(Tally { session, day, model, kind, messages, usage, cost });
        }
        Ok(())
    }
}
