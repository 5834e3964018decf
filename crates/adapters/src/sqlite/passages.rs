//! The table of passages, by which conversation text is ranked.

use hoarder_domain::search::{Document, EntryKey, Passage, PassageKind};
use rusqlite::{Connection, Result};

use super::cached;

pub fn put(db: &Connection, entry: EntryKey, passages: &[Passage]) -> Result<()> {
    let sql = "INSERT INTO passage_fts (rowid, tokens) VALUES (?, ?)";
    passages
        .iter()
        .try_for_each(|passage| cached::execute(db, sql, (passage.key(entry).0, &passage.tokens)))
}

/// Makes the passages of an upgraded index from its stored text, which a pruned session still has.
pub fn fill(db: &Connection) -> Result<()> {
    let sql = "SELECT key, content, role IS 'user', role IS 'assistant' AND tools IS NOT NULL,
            role IS NULL AND detail ->> 'is' IS 'name'
        FROM text JOIN entry USING (key) ORDER BY key";
    let mut statement = db.prepare(sql)?;
    let (mut rows, mut last_prompted) = (statement.query([])?, None);
    while let Some(row) = rows.next()? {
        let (key, text, is_prompt, has_calls, is_name): (i64, String, bool, bool, bool) =
            row.try_into()?;
        let (key, Some(document)) = (EntryKey(key), Document::of(&text)) else { continue };
        let is_first = is_prompt && last_prompted.replace(key.session()) != Some(key.session());
        let kind = PassageKind::of(is_prompt, has_calls);
        put(db, key, &Passage::cut(&text, &document, kind, is_name || is_first))?;
    }
    Ok(())
}
