//! The queries about tool calls, their results and what they did.

use hoarder_domain::{conversation::Fact, search::EntryKey};
use rusqlite::{Connection, Result};

use super::cached::all;

const IS_CALL: &str = "role = 'assistant' AND tools IS NOT NULL AND standing < 2";
/// A result is looked for in this many entries after its call, as an aborted call has none.
const MAX_DISTANCE: i64 = 1000;
/// And else in this many before it, where Claude Code may write it.
const MAX_LEAD: i64 = 32;

pub fn file_facts(db: &Connection, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<(EntryKey, Fact)>> {
    let sql =
        "SELECT value, key, kind = 'read' FROM fact WHERE kind IN ('read', 'changed') ORDER BY key";
    let (mut query, mut facts) = (db.prepare_cached(sql)?, Vec::new());
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let path = row.get_ref(0)?.as_str()?;
        if wanted(path) {
            let path = path.into();
            let fact = if row.get(2)? { Fact::Read { path } } else { Fact::Changed { path } };
            facts.push((EntryKey(row.get(1)?), fact));
        }
    }
    Ok(facts)
}

pub fn commit_facts(
    db: &Connection,
    wanted: &dyn Fn(EntryKey, &str, &str) -> bool,
) -> Result<Vec<(EntryKey, Fact)>> {
    let sql = "SELECT key, iif(value GLOB '[?] *', '', value), coalesce(subject, '') FROM fact
        WHERE kind = 'commit' ORDER BY key";
    let commits: Vec<(i64, String, String)> = all(db, sql, [], |row| row.try_into())?;
    let commits =
        commits.into_iter().filter(|(key, hash, subject)| wanted(EntryKey(*key), hash, subject));
    Ok(commits
        .map(|(key, hash, subject)| (EntryKey(key), Fact::Commit { hash, subject }))
        .collect())
}

pub fn among(db: &Connection, keys: &[EntryKey]) -> Result<Vec<(EntryKey, String)>> {
    let sql = format!(
        "SELECT key, tools FROM entry WHERE key IN (SELECT value FROM json_each(?)) AND {IS_CALL}"
    );
    let keys = serde_json::Value::from_iter(keys.iter().map(|key| key.0)).to_string();
    all(db, &sql, [keys], |row| Ok((EntryKey(row.get(0)?), row.get(1)?)))
}

pub fn before(db: &Connection, key: EntryKey) -> Result<Option<EntryKey>> {
    let sql = format!(
        "SELECT key FROM entry WHERE key >= ? AND key < ? AND {IS_CALL} ORDER BY key DESC LIMIT 1"
    );
    let range = (EntryKey::bounds(key.session()).0, key.0);
    Ok(all::<_, Vec<_>>(db, &sql, range, |row| row.get(0).map(EntryKey))?.pop())
}

pub fn within(db: &Connection, key: EntryKey, id: &str) -> Result<Vec<EntryKey>> {
    let Some((result, _)) = result_of(db, key, id)? else { return Ok(Vec::new()) };
    let sql = format!("SELECT key FROM entry WHERE key > ? AND key < ? AND {IS_CALL}");
    all(db, &sql, (key.0, result.0), |row| row.get(0).map(EntryKey))
}

pub fn result_of(db: &Connection, key: EntryKey, id: &str) -> Result<Option<(EntryKey, bool)>> {
    let sql = "SELECT key, is_error IS 1 FROM entry
        WHERE key BETWEEN ? AND ? AND tool_call_id = ? AND standing < 2 ORDER BY key LIMIT 1";
    let (first, last) = EntryKey::bounds(key.session());
    let read = |row: &rusqlite::Row<'_>| Ok((EntryKey(row.get(0)?), row.get(1)?));
    let between = |from: i64, to: i64| {
        all::<_, Vec<_>>(db, sql, (from.max(first), to.min(last), id), read).map(|mut it| it.pop())
    };
    match between(key.0 + 1, key.0 + MAX_DISTANCE)? {
        None => between(key.0 - MAX_LEAD, key.0),
        after => Ok(after),
    }
}
