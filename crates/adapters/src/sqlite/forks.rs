//! Marks the entries that a fork copied, so that they give one hit and are costed once.
//!
//! Of the entries with one fingerprint, the original is the one in a session that is not a fork, or
//! else in the fork that began first. So the result does not depend on the order of indexing, and
//! needs no parent file. Only Pi always marks its forks, so any session of another source may hold
//! copies.

use hoarder_domain::search::EntryKey;
use rusqlite::{Connection, Result};

use super::cached::{all, execute};

pub fn exist(db: &Connection) -> Result<bool> {
    db.prepare_cached("SELECT 1 FROM session WHERE is_fork")?.exists([])
}

/// Decides which of the entries with this fingerprint are copies.
pub fn settle(db: &Connection, fingerprint: i64) -> Result<()> {
    // Known copies need no decision, unless their original changes.
    let sql =
        "SELECT key, is_fork OR source != 'pi' FROM entry JOIN session ON number = key / 4194304
        WHERE fingerprint = ? AND copy_of IS NULL ORDER BY is_fork, started_at, catalog, key";
    let open: Vec<(i64, bool)> = all(db, sql, [fingerprint], |row| row.try_into())?;
    let Some(&(original, _)) = open.first() else { return Ok(()) };
    let elsewhere = |key: i64| EntryKey(key).session() != EntryKey(original).session();
    for &(copy, _) in open.iter().filter(|(key, may_copy)| *may_copy && elsewhere(*key)) {
        let sql = "SELECT key FROM entry WHERE copy_of = ?";
        let of_copy: Vec<i64> = all(db, sql, [copy], |row| row.get(0))?;
        for key in of_copy.into_iter().chain([copy]) {
            execute(db, "UPDATE OR FAIL entry SET copy_of = ? WHERE key = ?", [original, key])?;
        }
    }
    Ok(())
}

/// Unmarks the copies of the entries between two keys. Returns the fingerprints to settle again.
pub fn release(db: &Connection, keys: (i64, i64)) -> Result<Vec<i64>> {
    let sql = "UPDATE entry SET copy_of = NULL WHERE copy_of BETWEEN ? AND ? RETURNING fingerprint";
    all(db, sql, keys, |row| row.get(0))
}
