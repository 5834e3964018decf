//! Adds batches to the index, many to a transaction.

use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, RandomState},
    time::{Duration, Instant},
};

use hoarder_application::{
    Cancel, Result,
    index::ports::{
        Batch, IndexWriter, IndexedSession, Links, Row, Stored, TextToEmbed, Version, Watermark,
    },
};
use hoarder_domain::{
    Digest,
    archive::CatalogKey,
    conversation::Node,
    prices::Prices,
    search::{Document, EntryKey, Posting, Table},
};
use rusqlite::{Connection, OptionalExtension};

use super::{
    SCHEMA, cached, failed, forks, has_tables, links, passages, prices,
    reader::fts_name,
    rows,
    sharing::{self, Holding},
    tallies, vectors, while_busy,
};

/// How long a transaction lasts. Each one writes a segment of the full-text tables, so shorter ones
/// cost merging, and longer ones keep other processes waiting.
const MAX_TRANSACTION: Duration = Duration::from_millis(1000);
/// The pause after a transaction, in which a waiting process can take the lock.
const YIELD_PAUSE: Duration = Duration::from_millis(4);

pub struct Writer {
    db: Connection,
    cancel: Cancel,
    began: Option<Instant>,
    /// SQLite's count of changes to the tables when this writer opened them. A reset raises it.
    generation: i64,
    /// The conversation's words in this transaction.
    words: HashSet<Box<str>, foldhash::fast::RandomState>,
    tallies: tallies::Outdated,
}

impl Writer {
    pub fn new(mut db: Connection, cancel: Cancel) -> Result<Self> {
        let tallies = tallies::Outdated::watch(&mut db).map_err(failed)?;
        Ok(Self { db, cancel, began: None, generation: 0, words: HashSet::default(), tallies })
    }

    pub fn create_tables(&mut self) -> Result<()> {
        self.db.busy_timeout(super::BUSY_TIMEOUT).map_err(failed)?;
        if !has_tables(&self.db)? {
            self.begin()?;
            self.commit()?;
        }
        self.generation = generation(&self.db).map_err(failed)?;
        Ok(())
    }

    fn begin(&mut self) -> Result<()> {
        if self.began.is_some() {
            return Ok(());
        }
        // SQLite's own wait cannot be cancelled, and sleeps too long to catch a short gap.
        self.db.busy_timeout(Duration::ZERO).map_err(failed)?;
        let begun = while_busy(&self.cancel, || self.db.execute_batch("BEGIN IMMEDIATE"));
        self.db.busy_timeout(super::BUSY_TIMEOUT).map_err(failed)?;
        begun?;
        self.began = Some(Instant::now());
        // Another process may have reset the index since the last transaction.
        let version = super::version_of(&self.db)?;
        if version == SCHEMA { Ok(()) } else { self.upgrade(version).map_err(failed) }
    }

    /// An index without tables has version 0.
    fn upgrade(&self, version: u32) -> rusqlite::Result<()> {
        if version == 0 {
            self.db.execute_batch(include_str!("schema.sql"))?;
        }
        if version < 3 {
            self.db.execute_batch(include_str!("upgrade-3.sql"))?;
            passages::fill(&self.db)?;
        }
        self.db.execute_batch(concat!(include_str!("upgrade-4.sql"), include_str!("views.sql")))?;
        self.tallies.add_all(&self.db)?;
        self.db.pragma_update(None, "user_version", SCHEMA)
    }

    /// Runs `change` in the current transaction. A failure rolls the whole transaction back.
    fn change<T>(&mut self, change: impl FnOnce(&mut Self) -> rusqlite::Result<T>) -> Result<T> {
        let result = self.begin().and_then(|()| change(self).map_err(failed));
        if result.is_err() {
            self.began = None;
            drop(self.db.execute_batch("ROLLBACK"));
        } else if self.began.is_some_and(|began| began.elapsed() > MAX_TRANSACTION) {
            self.commit()?;
            self.cancel.sleep(YIELD_PAUSE)?;
        }
        result
    }

    /// Runs `read` on one snapshot of the index, or returns the default if it has just been reset.
    fn read<T: Default>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let view = self.began.is_none().then(|| self.db.unchecked_transaction());
        let _view = view.transpose().map_err(failed)?;
        if has_tables(&self.db)? { read(&self.db).map_err(failed) } else { Ok(T::default()) }
    }

    fn execute(&self, sql: &str, values: impl rusqlite::Params) -> rusqlite::Result<()> {
        cached::execute(&self.db, sql, values)
    }

    fn add(&mut self, batch: &Batch) -> rusqlite::Result<Option<Version>> {
        let found = version_of(&self.db, &batch.session.key)?.map(|(version, _)| version);
        if found != batch.expected {
            return Ok(None);
        }
        if let Some(old) = found.filter(|_| batch.from_scratch) {
            self.drop_session(old.number)?;
        }
        let kept = found.filter(|_| !batch.from_scratch);
        // A reset reuses session numbers, so a random start keeps old versions from matching.
        let first = || i64::from(RandomState::new().hash_one(()) as u32);
        let batches = kept.map_or_else(first, |version| version.batches + 1);
        let number =
            rows::put_session(&self.db, batch, kept.map(|version| version.number), batches)?;

        let changes = &batch.changes;
        let forked = forks::exist(&self.db)?;
        for row in &changes.rows {
            let may_have_twins = forked || row.entry.origin.is_some();
            self.add_entry(EntryKey::new(number, row.position), row, may_have_twins)?;
        }
        for sidecar in &changes.sidecars {
            let key = EntryKey::new(number, sidecar.position);
            if sidecar.replaces {
                let postings = [1, u32::MAX].map(|length| Posting::new(key, true, length).0);
                self.execute("DELETE FROM output_fts WHERE rowid BETWEEN ? AND ?", postings)?;
            }
            self.add_document(Table::Output, key, true, &sidecar.document)?;
        }
        for &(position, standing) in &changes.standings {
            let sql = "UPDATE OR FAIL entry SET standing = ? WHERE key = ?";
            self.execute(sql, (standing as u8, EntryKey::new(number, position).0))?;
        }
        if changes.standings.iter().any(|(_, standing)| standing.is_removed())
            || changes.rows.iter().any(|row| row.node.standing.is_removed())
        {
            let sql = "DELETE FROM fact WHERE key IN
                (SELECT key FROM entry WHERE key BETWEEN ? AND ? AND standing >= 2)";
            self.execute(sql, EntryKey::bounds(number))?;
        }
        for (file, line) in changes.reread.iter().filter(|_| kept.is_some()) {
            let sql = "DELETE FROM problem WHERE session = ? AND file = ? AND line >= ?";
            self.execute(sql, (number, file, line))?;
        }
        for (file, problem) in &changes.problems {
            let sql = "INSERT OR IGNORE INTO problem VALUES (?, ?, ?, ?)";
            self.execute(sql, (number, file, problem.line, &problem.text))?;
        }
        Ok(Some(Version { number, batches }))
    }

    fn add_entry(
        &mut self,
        key: EntryKey,
        row: &Row,
        may_have_twins: bool,
    ) -> rusqlite::Result<()> {
        let fingerprint = row.node.fingerprint;
        let mut holding =
            if row.is_new { Holding::own(row) } else { Holding::stored(&self.db, key)? };
        let has_twins = may_have_twins && (!row.is_new || holding.share(&self.db, fingerprint)?);
        rows::put_entry(&self.db, key, row, holding)?;
        if has_twins {
            forks::settle(&self.db, fingerprint)?;
        }
        // A result's facts come from its call, which a rewrite may have changed.
        if !row.is_new {
            self.execute("DELETE FROM fact WHERE key = ?", [key.0])?;
        }
        row.facts.iter().try_for_each(|fact| rows::put_fact(&self.db, key, fact))?;
        if holding.holder.is_some() { Ok(()) } else { self.add_text(key, row) }
    }

    fn add_text(&mut self, key: EntryKey, row: &Row) -> rusqlite::Result<()> {
        if let Some((text, document)) = &row.conversation {
            self.execute("INSERT OR FAIL INTO text VALUES (?, ?)", (key.0, text))?;
            if let Some(document @ Document { words, parts, .. }) = document {
                let has_calls = row.entry.calls().next().is_some();
                self.add_document(Table::Conversation, key, has_calls, document)?;
                passages::put(&self.db, key, &row.passages)?;
                for word in words.split_terminator(' ').chain(parts.split_terminator(' ')) {
                    if !self.words.contains(word) {
                        self.words.insert(word.into());
                    }
                }
            }
        }
        row.output
            .iter()
            .try_for_each(|output| self.add_document(Table::Output, key, false, output))
    }

    fn add_document(
        &self,
        table: Table,
        key: EntryKey,
        marked: bool,
        document: &Document,
    ) -> rusqlite::Result<()> {
        let sql = format!("INSERT INTO {} (rowid, words, parts) VALUES (?, ?, ?)", fts_name(table));
        let posting = Posting::new(key, marked, document.length);
        self.execute(&sql, (posting.0, &document.words, &document.parts))
    }

    fn drop_session(&self, number: i64) -> rusqlite::Result<()> {
        let keys = EntryKey::bounds(number);
        sharing::delete_entries(&self.db, number)?;
        self.execute("DELETE FROM fact WHERE key BETWEEN ? AND ?", keys)?;
        for place in ["problem WHERE session", "progress WHERE session", "session WHERE number"] {
            self.db.execute(&format!("DELETE FROM {place} = ?"), [number])?;
        }
        links::release(&self.db, number)?;
        forks::release(&self.db, keys)?.into_iter().try_for_each(|it| forks::settle(&self.db, it))
    }

    fn end(&mut self) -> rusqlite::Result<()> {
        let mut words: Vec<_> = self.words.drain().collect();
        words.sort_unstable();
        let mut insert = self.db.prepare_cached("INSERT OR IGNORE INTO word VALUES (?)")?;
        words.iter().try_for_each(|word| insert.execute([word]).map(drop))?;
        self.tallies.update(&self.db)?;
        self.db.execute_batch("COMMIT")
    }
}

fn generation(db: &Connection) -> rusqlite::Result<i64> {
    db.query_one("PRAGMA schema_version", [], |row| row.get(0))
}

fn version_of(db: &Connection, key: &CatalogKey) -> rusqlite::Result<Option<(Version, Watermark)>> {
    let sql = "SELECT number, batches, mark FROM session WHERE catalog = ?";
    let read = |row: &rusqlite::Row<'_>| {
        Ok((Version { number: row.get(0)?, batches: row.get(1)? }, rows::from_json(row, 2)?))
    };
    db.prepare_cached(sql)?.query_one([key.to_string()], read).optional()
}

impl IndexWriter for Writer {
    fn marks(&mut self) -> Result<HashMap<CatalogKey, Watermark>> {
        let mark =
            |row: &rusqlite::Row<'_>| Ok((rows::catalog_key(row, 0)?, rows::from_json(row, 1)?));
        self.read(|db| cached::all(db, "SELECT catalog, mark FROM session", [], mark))
    }

    fn load(&mut self, key: &CatalogKey) -> Result<Option<Stored>> {
        self.read(|db| {
            let Some((version, mark)) = version_of(db, key)? else { return Ok(None) };
            let progress = db.query_one("SELECT state FROM progress WHERE session = ?", [version.number], |row| row.get(0))?;
            let sql = "SELECT id, parent_id, fingerprint, id_is_made, file, setting, standing FROM entry WHERE key BETWEEN ? AND ?";
            let node = |row: &rusqlite::Row<'_>| {
                Ok(Node {
                    id: Node::number(row.get_ref(0)?.as_str()?),
                    parent: row.get_ref(1)?.as_str_or_null()?.map(Node::number),
                    fingerprint: row.get(2)?,
                    id_is_made: row.get(3)?,
                    file: row.get(4)?,
                    setting: row.get(5)?,
                    standing: rows::standing(row, 6)?,
                })
            };
            let nodes = cached::all(db, sql, EntryKey::bounds(version.number), node)?;
            Ok(Some(Stored { version, mark, progress, nodes }))
        })
    }

    fn apply(&mut self, batch: &Batch) -> Result<Option<Version>> {
        self.change(|writer| writer.add(batch))
    }

    fn remove(&mut self, key: &CatalogKey) -> Result<()> {
        self.change(|writer| {
            let Some((Version { number, .. }, _)) = version_of(&writer.db, key)? else {
                return Ok(());
            };
            links::forget_project_of(&writer.db, number)?;
            writer.drop_session(number)
        })
    }

    fn reprice(&mut self, prices: &Prices) -> Result<()> {
        match self.read(prices::stamp)? == Some(prices.stamp()) {
            true => Ok(()),
            false => self.change(|writer| prices::apply(&writer.db, prices)),
        }
    }

    fn unlinked(&mut self) -> Result<Vec<(i64, IndexedSession)>> {
        self.read(links::all_if_any_is_due)
    }

    fn link(&mut self, links: &[(i64, Links)]) -> Result<()> {
        self.change(|writer| {
            links.iter().try_for_each(|(number, it)| links::set(&writer.db, *number, it))
        })
    }

    fn finish_pass(&mut self, parser: u32) -> Result<()> {
        // With nothing to write, a pass takes no lock.
        if self.read(|db| db.prepare("SELECT 1 FROM pass WHERE parser >= ?")?.exists([parser]))? {
            return Ok(());
        }
        // If another process has reset the index meanwhile, this pass says nothing about it.
        self.change(|writer| match generation(&writer.db)? == writer.generation {
            true => writer.execute("INSERT INTO pass VALUES (?)", [parser]),
            false => Ok(()),
        })
    }

    fn set_embedder(&mut self, model: Option<Digest>) -> Result<()> {
        match self.read(vectors::model)? == model.map(String::from) {
            true => Ok(()),
            false => self.change(|writer| vectors::start_over(&writer.db, model)),
        }
    }

    fn to_embed(&mut self, bytes: usize) -> Result<Vec<TextToEmbed>> {
        self.read(|db| vectors::to_embed(db, bytes))
    }

    fn put_vectors(&mut self, model: Digest, entries: &[TextToEmbed]) -> Result<()> {
        self.change(|writer| vectors::put(&writer.db, model, entries))
    }

    fn commit(&mut self) -> Result<()> {
        if self.began.take().is_none() {
            return Ok(());
        }
        self.end().inspect_err(|_| drop(self.db.execute_batch("ROLLBACK"))).map_err(failed)
    }
}

#[cfg(test)]
mod tests {
    use hoarder_application::index::ports::IndexStore;
    use hoarder_failpoints::Failpoints;

    use super::*;
    use crate::{filesystem::Disk, sqlite::SqliteIndex};

    #[test]
    fn a_pass_does_not_vouch_for_an_index_that_was_reset_under_it() {
        let folder = tempfile::tempdir().unwrap();
        let index = SqliteIndex(Disk::new(folder.path().join("archive"), Failpoints::default()));
        let parser_after_pass = |is_reset: bool| {
            let mut writer = index.writer(&Cancel::default()).unwrap();
            if is_reset {
                index.reset().unwrap();
            }
            writer.finish_pass(1).and_then(|()| writer.commit()).unwrap();
            index.reader().unwrap().unwrap().parser().unwrap()
        };
        assert_eq!([true, false].map(parser_after_pass), [None, Some(1)]);
    }
}
