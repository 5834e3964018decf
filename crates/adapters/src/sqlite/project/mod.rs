//! Databases in pi-archive's layout.

mod rows;

use std::{
    fmt::Display,
    fs,
    io::{ErrorKind, Read},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, TryLockError},
    time::Duration,
};

use hoarder_application::{
    Cancel, Error, Result,
    project_database::{
        DatabaseError,
        ports::{ProjectDatabase, ProjectDatabases, SessionRows},
    },
};
use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior::Immediate};

use super::scrub;
use crate::filesystem::{long_paths::unlimited, open_regular};

const MAGIC: &[u8] = b"SQLite format 3\0";
/// Marks a database as ours. SQLite keeps it at offset 68 of the file.
const APPLICATION_ID: [u8; 4] = *b"Hord";

/// Closing any descriptor of a file drops all of this process's locks on it. So a header is read,
/// or a file copied, only while no project database is open here.
static OPEN: Mutex<()> = Mutex::new(());

/// The databases that Hoarder writes in projects.
#[derive(Debug)]
pub struct SqliteProjects;

impl ProjectDatabases for SqliteProjects {
    fn open(
        &self,
        path: &Path,
        cancel: &Cancel,
        prepare: &dyn Fn() -> Result<()>,
    ) -> Result<Box<dyn ProjectDatabase>> {
        let lock = lock(cancel)?;
        let found = ours_exists(path)?;
        prepare()?;
        if !found {
            create(path)?;
            ours_exists(path)?;
        }
        let connection = connect(path).map_err(failed(path))?;
        connection.execute_batch("PRAGMA synchronous = NORMAL").map_err(failed(path))?;
        Ok(Box::new(Database { connection, path: path.into(), _lock: lock }))
    }

    fn erase(&self, path: &Path, id: &str, cancel: &Cancel) -> Result<()> {
        let _lock = lock(cancel)?;
        if !ours_exists(path)? {
            return Ok(());
        }
        let erase = || {
            let mut connection = connect(path)?;
            let transaction = connection.transaction_with_behavior(Immediate)?;
            for table in ["entries", "sessions", "hoarder_progress"] {
                transaction.execute(&format!("DELETE FROM {table} WHERE session_id = ?"), [id])?;
            }
            transaction.commit()?;
            scrub_deleted(&connection)
        };
        Ok(erase().map_err(failed(path))?)
    }
}

struct Database {
    connection: Connection,
    path: PathBuf,
    /// Declared after the connection, so that it is dropped after it.
    _lock: MutexGuard<'static, ()>,
}

impl ProjectDatabase for Database {
    fn is_filled(&self) -> Result<bool, DatabaseError> {
        let sql = "SELECT count(*) FROM hoarder_filled";
        self.connection.query_one(sql, [], |row| row.get(0)).map_err(failed(&self.path))
    }

    fn set_filled(&self) -> Result<(), DatabaseError> {
        let sql = "INSERT OR IGNORE INTO hoarder_filled VALUES (1)";
        self.connection.execute_batch(sql).map_err(failed(&self.path))
    }

    fn scrub(&self) -> Result<(), DatabaseError> {
        scrub_deleted(&self.connection).map_err(failed(&self.path))
    }

    fn session<'a>(&'a self, id: &'a str) -> Result<Box<dyn SessionRows + 'a>, DatabaseError> {
        let begun = Transaction::new_unchecked(&self.connection, Immediate);
        let transaction = begun.map_err(failed(&self.path))?;
        Ok(Box::new(rows::Rows { transaction, id, path: &self.path }))
    }
}

fn scrub_deleted(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute("INSERT INTO entries_fts (entries_fts) VALUES ('rebuild')", [])?;
    scrub::pages(connection)?;
    scrub::log(connection)
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NOFOLLOW;
    Connection::open_with_flags(path, flags)
}

pub(crate) fn lock(cancel: &Cancel) -> Result<MutexGuard<'static, ()>> {
    loop {
        match OPEN.try_lock() {
            Ok(lock) => return Ok(lock),
            Err(TryLockError::Poisoned(lock)) => return Ok(lock.into_inner()),
            Err(TryLockError::WouldBlock) => cancel.sleep(Duration::from_millis(10))?,
        }
    }
}

/// Whether the file at `path` is an SQLite database. Call it with the [`lock`].
pub(crate) fn is_database(path: &Path) -> bool {
    header(path).is_ok_and(|header| header.starts_with(MAGIC))
}

fn header(path: &Path) -> Result<Vec<u8>> {
    let mut header = Vec::new();
    let read = open_regular(path).and_then(|file| file.take(100).read_to_end(&mut header));
    read.map(|_| header).map_err(Error::source(path))
}

/// Whether our database is at `path`. Fails if another file is there: opening another program's
/// database would checkpoint its WAL.
fn ours_exists(path: &Path) -> Result<bool> {
    let is_ours =
        |header: Vec<u8>| header.starts_with(MAGIC) && header.get(68..72) == Some(&APPLICATION_ID);
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(Error::source(path)(error)),
        Ok(found) if found.is_file() && is_ours(header(path)?) => Ok(true),
        Ok(_) => Err(Error::ForeignDatabase(path.into())),
    }
}

/// Builds it in a temp file (mode 0600), so that `path` never has a header that is not ours.
fn create(path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let draft = tempfile::Builder::new().prefix("archive.db-new").tempfile_in(unlimited(folder));
    let draft = draft.map_err(Error::io("create", path))?.into_temp_path();
    let (id, tables) = (i32::from_be_bytes(APPLICATION_ID), include_str!("schema.sql"));
    let sql =
        format!("BEGIN; PRAGMA application_id = {id}; {tables} COMMIT; PRAGMA journal_mode = WAL");
    Connection::open(&draft).and_then(|it| it.execute_batch(&sql)).map_err(failed(path))?;
    // SQLite would apply the WAL of a deleted database to the new one.
    let wal = beside(path, "-wal");
    if wal.exists() && !path.exists() {
        return Err(Error::ForeignDatabase(wal));
    }
    match draft.persist_noclobber(unlimited(path)) {
        Err(lost) if lost.error.kind() != ErrorKind::AlreadyExists => {
            Err(Error::io("create", path)(lost.error))
        }
        _ => Ok(()),
    }
}

pub(crate) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub(crate) fn failed<E: Display>(path: &Path) -> impl Fn(E) -> DatabaseError {
    move |error| DatabaseError::ProjectDatabase { path: path.into(), reason: error.to_string() }
}
