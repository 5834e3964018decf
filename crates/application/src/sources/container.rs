//! Sessions that are not files of their own.

use std::{
    collections::BTreeMap,
    io::{self, Cursor, Read, Seek, SeekFrom},
    path::Path,
};

use super::{SourceFile, Stamp};

/// Reads a file that holds sessions: a database, a JSON file that is rewritten, or an export.
///
/// A session in a container has the path `<file>/<name>`. Hoarder archives each session separately,
/// never the whole file, which may hold login tokens. It never writes to the container: a restore
/// makes a new file at [`Layout::place_for`](super::Layout::place_for).
pub trait Container: Send + Sync {
    /// Whether `path` is such a container. This runs for every file, so check only the name.
    fn is_container(&self, path: &Path) -> bool;

    /// The version of each session in it, by a name that is valid for a file.
    fn list(&self, path: &Path) -> io::Result<BTreeMap<String, Stamp>>;

    /// One session as JSON lines, read in one transaction.
    ///
    /// `archived` is its latest revision, or empty if that is unavailable. If records can change,
    /// return a log: `archived`, then a line for each record added, edited or deleted since. Only
    /// the added lines are stored. An export returns its exact bytes instead.
    fn read(&self, path: &Path, name: &str, archived: &[u8]) -> io::Result<Vec<u8>>;
}

/// A session that has been read from its container, with the stamp that it had before the read.
pub(crate) struct Extracted(pub Cursor<Vec<u8>>, pub Stamp);

impl Read for Extracted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Extracted {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

impl SourceFile for Extracted {
    fn stamp(&self) -> io::Result<Stamp> {
        Ok(self.1)
    }

    fn length(&mut self, _: Stamp) -> io::Result<u64> {
        Ok(self.0.get_ref().len() as u64)
    }
}
