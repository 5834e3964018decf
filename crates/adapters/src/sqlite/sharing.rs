//! Stores an entry's text, tokens and vectors once, however many forks have copied it.
//!
//! They are under the key of the first such entry to be indexed, which the others name as their
//! `holder`. They outlast that entry for as long as another names it, since tokens cannot be read back
//! from a full-text table. No key is used twice. Sidecars are not shared.

use std::{collections::HashSet, hash::BuildHasher};

use foldhash::fast::FixedState;
use hoarder_application::index::ports::Row;
use hoarder_domain::search::{EntryKey, PassageKey, Posting};
use rusqlite::{Connection, Result};

use super::cached::{all, execute};

/// Where one entry's text and tokens are.
#[derive(Clone, Copy, Default)]
pub struct Holding {
    /// Their key, unless that is the entry's own.
    pub holder: Option<i64>,
    /// A hash of them, if it has any. Two parsers may cut the same entry into different tokens.
    pub checksum: Option<i32>,
}

impl Holding {
    /// For a new entry that shares nothing.
    pub fn own(Row { conversation, passages, output, .. }: &Row) -> Self {
        let hash = || FixedState::default().hash_one((conversation, passages, output)) as i32;
        Self { holder: None, checksum: (conversation.is_some() || output.is_some()).then(hash) }
    }

    pub fn stored(db: &Connection, key: EntryKey) -> Result<Self> {
        let sql = "SELECT holder, checksum FROM entry WHERE key = ?";
        let read =
            |row: &rusqlite::Row<'_>| Ok(Self { holder: row.get(0)?, checksum: row.get(1)? });
        Ok(all::<_, Vec<_>>(db, sql, [key.0], read)?.pop().unwrap_or_default())
    }

    /// Shares with an equal entry, if there is one. Returns whether any entry has this fingerprint.
    pub fn share(&mut self, db: &Connection, fingerprint: i64) -> Result<bool> {
        let sql = "SELECT checksum, coalesce(holder, key) FROM entry WHERE fingerprint = ?";
        let (mut statement, mut has_twin) = (db.prepare_cached(sql)?, false);
        let mut twins = statement.query([fingerprint])?;
        while let Some(twin) = twins.next()? {
            has_twin = true;
            if twin.get::<_, Option<i32>>(0)? == self.checksum {
                self.holder = self.checksum.map(|_| twin.get(1)).transpose()?;
                break;
            }
        }
        Ok(has_twin)
    }
}

/// Deletes a session's entries, and the text and tokens that no other entry needs.
pub fn delete_entries(db: &Connection, session: i64) -> Result<()> {
    let keys = EntryKey::bounds(session);
    let sql = "SELECT DISTINCT holder / 4194304 FROM entry WHERE key BETWEEN ? AND ?
        AND holder / 4194304 NOT IN (SELECT number FROM session) AND holder IS NOT NULL";
    let gone: Vec<i64> = all(db, sql, keys, |row| row.get(0))?;
    execute(db, "DELETE FROM entry WHERE key BETWEEN ? AND ?", keys)?;
    for keys in gone.into_iter().chain([session]).map(EntryKey::bounds) {
        for (table, range, is_shared_as) in [
            ("text", keys, "text.key"),
            ("conversation_fts", Posting::bounds(keys), "conversation_fts.rowid >> 5"),
            ("passage_fts", PassageKey::bounds(keys), "passage_fts.rowid >> 13"),
            (
                "output_fts",
                Posting::bounds(keys),
                "iif(output_fts.rowid & 16, NULL, output_fts.rowid >> 5)",
            ),
        ] {
            let sql = format!(
                "DELETE FROM {table} WHERE rowid BETWEEN ? AND ?
                    AND NOT EXISTS (SELECT 1 FROM entry WHERE holder = {is_shared_as})"
            );
            execute(db, &sql, range)?;
        }
    }
    Ok(())
}

/// Which entries stand behind the keys under which text and tokens are stored.
pub struct Sharers {
    /// Each holder with an entry that names it, in order.
    pub pairs: Vec<(EntryKey, EntryKey)>,
    /// The sessions that are gone, but whose keys still hold something.
    gone: HashSet<i64>,
}

impl Sharers {
    pub fn read(db: &Connection) -> Result<Self> {
        let sql = "SELECT holder, key FROM entry WHERE holder IS NOT NULL ORDER BY holder, key";
        let pairs: Vec<_> =
            all(db, sql, [], |row| Ok((EntryKey(row.get(0)?), EntryKey(row.get(1)?))))?;
        let mut exists = db.prepare("SELECT 1 FROM session WHERE number = ?")?;
        let mut gone = HashSet::new();
        for of_session in pairs.chunk_by(|a, b| a.0.session() == b.0.session()) {
            let session = of_session[0].0.session();
            gone.extend((!exists.exists([session])?).then_some(session));
        }
        Ok(Self { pairs, gone })
    }

    /// Whether the entry that had this key is gone.
    pub fn is_gone(&self, key: EntryKey) -> bool {
        self.gone.contains(&key.session())
    }

    /// Turns stored row ids, in order, into those of every entry that has them. `holder` gives an id's
    /// key unless it cannot be shared, and `moved` gives the same id for another entry.
    pub fn expand<T: Copy + Ord>(
        &self,
        mut ids: Vec<T>,
        holder: impl Fn(T) -> Option<EntryKey>,
        moved: impl Fn(T, EntryKey) -> T,
    ) -> Vec<T> {
        let (mut rest, mut shared) = (self.pairs.as_slice(), Vec::new());
        ids.retain(|&id| {
            let Some(key) = holder(id) else { return true };
            if rest.first().is_some_and(|(first, _)| *first < key) {
                rest = &rest[rest.partition_point(|(holder, _)| *holder < key)..];
            }
            let (sharers, before) = (rest.iter().take_while(|it| it.0 == key), shared.len());
            shared.extend(sharers.map(|(_, sharer)| moved(id, *sharer)));
            shared.len() == before || !self.is_gone(key)
        });
        if !shared.is_empty() {
            ids.append(&mut shared);
            ids.sort();
        }
        ids
    }
}
