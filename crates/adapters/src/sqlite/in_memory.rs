//! An in-memory index, for an archive whose disk cannot be written. It lasts as long as its handle.

use std::sync::{
    Mutex,
    atomic::{AtomicU64, Ordering},
};

use hoarder_application::{
    Cancel, Result,
    index::ports::{IndexReader, IndexStore, IndexWriter},
};
use hoarder_domain::archive::CatalogKey;
use rusqlite::{Connection, OpenFlags};

use super::{failed, open, reader_of, writer_of};
use crate::locked;

/// An index in memory, of at most 1 GB. It allocates nothing until it is used.
#[derive(Debug, Default)]
pub struct MemoryIndex(Mutex<Option<Database>>);

#[derive(Debug)]
struct Database {
    uri: String,
    /// SQLite frees a database in memory with its last connection.
    _keeper: Connection,
}

impl MemoryIndex {
    fn connect(&self) -> Result<Connection> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let mut database = locked(&self.0);
        let Database { uri, .. } = match &mut *database {
            Some(database) => database,
            none => {
                let uri = format!("file:/index-{}?vfs=memdb", NEXT.fetch_add(1, Ordering::Relaxed));
                none.insert(Database { _keeper: open(&uri, OpenFlags::default())?, uri })
            }
        };
        let connection = open(uri, OpenFlags::default())?;
        connection.execute_batch("PRAGMA temp_store = MEMORY").map_err(failed)?;
        Ok(connection)
    }
}

impl IndexStore for MemoryIndex {
    fn reader(&self) -> Result<Option<Box<dyn IndexReader>>> {
        reader_of(self.connect()?)
    }

    fn writer(&self, cancel: &Cancel) -> Result<Box<dyn IndexWriter>> {
        writer_of(self.connect()?, cancel)
    }

    fn reset(&self) -> Result<()> {
        *locked(&self.0) = None;
        Ok(())
    }

    fn erase(&self, _: &[CatalogKey], _: &Cancel) -> Result<()> {
        self.reset()
    }

    fn bytes(&self) -> u64 {
        0
    }

    /// It is brought up to date before each use.
    fn is_behind(&self) -> bool {
        true
    }

    fn set_behind(&self, _: bool) {}
}
