//! The vectors of conversation text, and the queue of the entries that wait for theirs.

use std::{cmp::Reverse, collections::HashSet};

use hoarder_application::index::ports::TextToEmbed;
use hoarder_domain::{
    Digest,
    search::{EntryKey, Posting},
};
use rusqlite::{Connection, Result, Row};

use super::{cached, sharing::Sharers};

/// The digest of the model whose vectors the index keeps, if it keeps any.
pub fn model(db: &Connection) -> Result<Option<String>> {
    let sql = "SELECT digest FROM vector_model";
    db.table_exists(None, "vector_model")?
        .then(|| db.query_one(sql, [], |row| row.get(0)))
        .transpose()
}

fn are_of(db: &Connection, wanted: Digest) -> Result<bool> {
    Ok(model(db)? == Some(wanted.to_string()))
}

/// Drops all vectors, and queues every entry for `model`, if there is one.
pub fn start_over(db: &Connection, model: Option<Digest>) -> Result<()> {
    db.execute_batch(
        "DROP TRIGGER IF EXISTS text_added; DROP TRIGGER IF EXISTS text_removed;
         DROP TABLE IF EXISTS vector; DROP TABLE IF EXISTS vector_queue; DROP TABLE IF EXISTS vector_model",
    )?;
    let Some(model) = model else { return Ok(()) };
    db.execute_batch(include_str!("vectors.sql"))?;
    cached::execute(db, "INSERT INTO vector_model VALUES (?)", [model.to_string()])
}

pub fn waiting(db: &Connection, model: Digest) -> Result<usize> {
    let table = if are_of(db, model)? { "vector_queue" } else { "text" };
    db.query_one(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0))
}

/// A queued entry that has no text gives an error, which means that the index is corrupt.
pub fn to_embed(db: &Connection, mut bytes: usize) -> Result<Vec<TextToEmbed>> {
    let sql = "SELECT key, content FROM vector_queue LEFT JOIN text USING (key) ORDER BY 1";
    let mut batch = Vec::new();
    if model(db)?.is_none() {
        return Ok(batch);
    }
    let mut statement = db.prepare(sql)?;
    let mut rows = statement.query([])?;
    while bytes > 0
        && let Some(row) = rows.next()?
    {
        let (key, text): (_, String) = row.try_into()?;
        bytes = bytes.saturating_sub(text.len().max(1));
        batch.push(TextToEmbed { key: EntryKey(key), text, vectors: Vec::new() });
    }
    Ok(batch)
}

pub fn put(db: &Connection, model: Digest, entries: &[TextToEmbed]) -> Result<()> {
    // A purge may have erased the text meanwhile, and a rebuild may have given its key to another.
    let insert =
        "INSERT OR REPLACE INTO vector SELECT ?1, role IS 'assistant' AND tools IS NOT NULL, ?3
        FROM text, entry WHERE text.key = ?1 AND content = ?2 AND (entry.key = ?1 OR holder = ?1) LIMIT 1";
    if !are_of(db, model)? {
        return Ok(());
    }
    for TextToEmbed { key, text, vectors } in entries {
        if db.prepare_cached(insert)?.execute((key.0, text, vectors))? > 0 {
            cached::execute(db, "DELETE FROM vector_queue WHERE key = ?", [key.0])?;
        }
    }
    Ok(())
}

/// Visits the entries in the order of their keys.
pub fn visit(
    db: &Connection,
    sharers: &Sharers,
    model: Digest,
    sessions: Option<&HashSet<i64>>,
    visit: &mut dyn FnMut(Posting, &[u8]),
) -> Result<()> {
    if !are_of(db, model)? {
        return Ok(());
    }
    let mut ranges = match sessions {
        Some(sessions) => sessions.iter().copied().map(EntryKey::bounds).collect(),
        None => vec![(0, i64::MAX)],
    };
    ranges.sort_unstable();
    let is_wanted = |key: EntryKey| sessions.is_none_or(|it| it.contains(&key.session()));
    let mut shared: Vec<_> = sharers.pairs.iter().filter(|(_, key)| is_wanted(*key)).collect();
    shared.sort_unstable_by_key(|(_, key)| Reverse(*key));
    let mut give = |key, row: &Row<'_>| {
        visit(Posting::new(key, row.get(1)?, 1), row.get_ref(2)?.as_blob()?);
        Ok(())
    };
    let mut statement = db.prepare("SELECT * FROM vector WHERE key BETWEEN ? AND ?")?;
    let of_holder = "SELECT * FROM vector WHERE key = ?";
    for range in ranges {
        let mut rows = statement.query(range)?;
        loop {
            let row = rows.next()?;
            let key = EntryKey(row.map_or(Ok(range.1), |row| row.get(0))?);
            while let Some((holder, sharer)) = shared.pop_if(|(_, sharer)| *sharer <= key) {
                cached::all::<_, ()>(db, of_holder, [holder.0], |held| give(*sharer, held))?;
            }
            match row {
                Some(_) if sharers.is_gone(key) => {}
                Some(row) => give(key, row)?,
                None => break,
            }
        }
    }
    Ok(())
}
