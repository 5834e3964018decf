//! Reads the index on a disk that is full or read-only.
//!
//! Even a reader of a WAL database has to write its `-shm` file. These connections skip that file,
//! and so take no locks, which is safe as long as no other process can write there either.

use std::path::Path;

use hoarder_application::{Error, Result};
use rusqlite::{Connection, OpenFlags};
use url::Url;

use super::{failed, project::beside};

pub fn open(path: &Path) -> Result<Connection> {
    let mut uri = Url::from_file_path(path)
        .map_err(|()| Error::Index(format!("{} is not an absolute path", path.display())))?;
    let has_wal = beside(path, "-wal").metadata().is_ok_and(|wal| wal.len() > 0);
    // An immutable database ignores its WAL, which holds the latest commits after a crash. In
    // exclusive mode SQLite keeps the WAL's index in memory, but needs the WAL to exist.
    uri.set_query(Some(match has_wal {
        true if cfg!(windows) => "vfs=win32-none",
        true => "vfs=unix-none",
        false => "immutable=1",
    }));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = super::open(uri.as_str(), flags)?;
    // Without locks, SQLite would otherwise checkpoint and delete the WAL when it closes.
    let no_checkpoint = rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
    connection.set_db_config(no_checkpoint, true).map_err(failed)?;
    let settings = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA temp_store = MEMORY";
    connection.execute_batch(settings).map_err(failed)?;
    Ok(connection)
}
