//! The index as one SQLite database with FTS5, shared by any number of processes through its WAL.

mod cached;
mod calls;
mod forks;
pub mod fts5;
mod in_memory;
mod links;
mod passages;
mod prices;
pub(crate) mod project;
mod reader;
mod rows;
mod scrub;
mod sharing;
mod tallies;
mod unwritable;
mod vectors;
mod writer;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use hoarder_application::{
    Cancel, Error, Result,
    index::ports::{IndexReader, IndexStore, IndexWriter},
};
use hoarder_domain::archive::CatalogKey;
pub use in_memory::MemoryIndex;
pub use project::SqliteProjects;
use rusqlite::{Connection, ErrorCode, OpenFlags, config::DbConfig};

use crate::filesystem::Disk;

const FILE: &str = "index.db";
const BEHIND: &str = "cache/index-behind";
/// Increase this when the tables change. A newer index is left alone.
const SCHEMA: u32 = 4;
/// An index of this version or later is upgraded, and an older one is rebuilt.
const UPGRADABLE: u32 = 2;
/// How long to wait for another writer. Ours commit every second.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

/// The index at `index.db`.
#[derive(Debug)]
pub struct SqliteIndex(pub Arc<Disk>);

impl SqliteIndex {
    fn path(&self) -> PathBuf {
        self.0.path(FILE)
    }

    fn open(&self) -> Result<Connection> {
        open(self.path(), OpenFlags::SQLITE_OPEN_READ_WRITE)
    }
}

impl IndexStore for SqliteIndex {
    fn reader(&self) -> Result<Option<Box<dyn IndexReader>>> {
        if !self.path().exists() {
            return Ok(None);
        }
        let upgraded = |connection: Connection| match version_of(&connection)? {
            UPGRADABLE..SCHEMA => self.writer(&Cancel::default()).map(|_| connection),
            _ => Ok(connection),
        };
        match self.open().and_then(upgraded).and_then(reader_of) {
            Err(Error::IndexUnwritable(_)) => unwritable::open(&self.path()).and_then(reader_of),
            reader => reader,
        }
    }

    fn writer(&self, cancel: &Cancel) -> Result<Box<dyn IndexWriter>> {
        self.0.touch(&self.path()).map_err(|error| match error.is_unwritable() {
            true => Error::IndexUnwritable(error.to_string()),
            false => Error::Index(error.to_string()),
        })?;
        let connection = self.open()?;
        connection.busy_timeout(Duration::from_millis(2)).map_err(failed)?;
        // A power cut may lose the last transactions, which the next pass redoes. The page size
        // applies only to a new file.
        let settings = "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; \
                        PRAGMA cache_size = -8000; PRAGMA journal_size_limit = 4000000";
        while_busy(cancel, || connection.execute_batch(settings))?;
        writer_of(connection, cancel)
    }

    /// Resets through SQLite and its locks: deleting the file is unsafe while others have it open.
    fn reset(&self) -> Result<()> {
        if !self.path().exists() {
            return Ok(());
        }
        let connection = self.open()?;
        // Reading first keeps the file in WAL mode, if its header is still readable.
        if let Err(newer @ Error::NewerFormat { .. }) = has_tables(&connection) {
            return Err(newer);
        }
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, true).map_err(failed)?;
        connection.execute_batch("VACUUM").map_err(failed)
    }

    fn erase(&self, keys: &[CatalogKey], cancel: &Cancel) -> Result<()> {
        if !self.path().exists() {
            return Ok(());
        }
        let mut writer = self.writer(cancel)?;
        keys.iter().try_for_each(|key| writer.remove(key))?;
        writer.commit()?;
        drop(writer);

        let connection = self.open()?;
        connection.busy_timeout(Duration::from_millis(2)).map_err(failed)?;
        for step in [scrub::words, scrub::pages, scrub::log] {
            while_busy(cancel, || step(&connection))?;
        }
        Ok(())
    }

    fn bytes(&self) -> u64 {
        let files = [self.path(), self.0.path(format!("{FILE}-wal"))];
        files.iter().filter_map(|file| fs::metadata(file).ok()).map(|metadata| metadata.len()).sum()
    }

    fn is_behind(&self) -> bool {
        self.0.path(BEHIND).exists()
    }

    fn set_behind(&self, behind: bool) {
        self.0.set_flag(&self.0.path(BEHIND), behind);
    }
}

fn open(name: impl AsRef<Path>, flags: OpenFlags) -> Result<Connection> {
    let flags = flags | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(name, flags).map_err(failed)?;
    connection.set_prepared_statement_cache_capacity(32);
    Ok(connection)
}

fn reader_of(connection: Connection) -> Result<Option<Box<dyn IndexReader>>> {
    // One transaction gives every query of a search the same view.
    connection.execute_batch("BEGIN").map_err(failed)?;
    Ok(has_tables(&connection)?.then(|| Box::new(reader::Reader::new(connection)) as _))
}

fn writer_of(connection: Connection, cancel: &Cancel) -> Result<Box<dyn IndexWriter>> {
    let mut writer = writer::Writer::new(connection, cancel.clone())?;
    writer.create_tables()?;
    Ok(Box::new(writer))
}

/// Whether the database has this version's tables.
fn has_tables(connection: &Connection) -> Result<bool> {
    Ok(version_of(connection)? == SCHEMA)
}

/// The version of the database's tables, if this one can use or upgrade them, or 0 if it has none.
fn version_of(connection: &Connection) -> Result<u32> {
    let query =
        "SELECT user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version";
    match connection.query_one(query, [], |row| row.try_into()).map_err(failed)? {
        (version @ UPGRADABLE..=SCHEMA, _) | (version @ 0, 0) => Ok(version),
        (version, _) if version > SCHEMA => {
            Err(Error::NewerFormat { what: "the search index".into(), version: version.into() })
        }
        (_, 0u32..) => {
            Err(Error::IndexCorrupt("its tables are from another version of Hoarder".into()))
        }
    }
}

/// Retries while another process holds the lock, up to the busy timeout.
fn while_busy<T>(cancel: &Cancel, mut attempt: impl FnMut() -> rusqlite::Result<T>) -> Result<T> {
    let start = Instant::now();
    loop {
        let result = attempt();
        let code = result.as_ref().err().and_then(rusqlite::Error::sqlite_error_code);
        if code != Some(ErrorCode::DatabaseBusy) || start.elapsed() >= BUSY_TIMEOUT {
            return result.map_err(failed);
        }
        cancel.sleep(Duration::from_millis(1))?;
    }
}

#[expect(clippy::needless_pass_by_value, reason = "it is the argument of map_err")]
fn failed(error: rusqlite::Error) -> Error {
    use ErrorCode::{
        CannotOpen, DatabaseCorrupt, DiskFull, NotADatabase, ReadOnly, SystemIoFailure,
    };
    use rusqlite::Error::{
        FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType, QueryReturnedNoRows,
        Utf8Error,
    };
    const DAMAGE: [&str; 4] =
        ["no such table", "no such column", "vtable constructor", "invalid fts5 file format"];

    let text = error.to_string();
    let is_wrong_value = matches!(
        error,
        FromSqlConversionFailure(..)
            | IntegralValueOutOfRange(..)
            | InvalidColumnType(..)
            | Utf8Error(..)
    );
    let is_damage = is_wrong_value || DAMAGE.iter().any(|sign| text.contains(sign));
    match error.sqlite_error_code() {
        Some(DatabaseCorrupt | NotADatabase) => Error::IndexCorrupt(text),
        _ if is_damage || error == QueryReturnedNoRows => Error::IndexCorrupt(text),
        // A full disk shows as an I/O error when the WAL's shared memory cannot grow.
        Some(ReadOnly | DiskFull | CannotOpen | SystemIoFailure) => Error::IndexUnwritable(text),
        _ => Error::Index(text),
    }
}
