//! Sessions that are not files of their own.

use std::{
    collections::BTreeMap,
    io::{self, Cursor, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use hoarder_domain::archive::FileName;
use serde::{Deserialize, Serialize};

use super::{SourceFile, Stamp};

/// Reads a file that holds sessions: a database, a JSON file that is rewritten, or an export.
///
/// A session in a container has the path `<file>/<name>`. Hoarder archives each session separately,
/// never the whole file, which may hold login tokens. It never writes to the container.
pub trait Container: Send + Sync {
    /// Whether a file in the source's own folders is a container. It may be gone, so only its name
    /// counts.
    fn has_name(&self, path: &Path) -> bool;

    /// Whether a file in any other folder is a container. `start` is its first 64 kB.
    fn recognises(&self, path: &Path, start: &[u8]) -> bool;

    /// The files that hold all of the container's content: itself, and then its journals. If there
    /// are any, its list of sessions is cached until one of them changes.
    fn files(&self, _path: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Opens it. A task does so once, and only if the cached list is not enough.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Contents>>;

    /// The files from which the agent can take back the session in `log`, the main one last. They
    /// go in the folder of `place`. If there are none, a restore writes the log itself at `place`.
    fn export(&self, _place: &Path, _log: &[u8]) -> Vec<(FileName, Vec<u8>)> {
        Vec::new()
    }
}

/// The sessions in one container.
pub trait Contents: Send + Sync {
    /// The version of each session that has a message, by a name that is valid for a file.
    fn list(&self) -> io::Result<BTreeMap<String, Stamp>>;

    /// One session as a log of JSON lines, read in one transaction.
    ///
    /// `archived` is its latest revision, or empty if that is unavailable. The log is `archived`,
    /// then a line for each record added, edited or deleted since. Only the added lines are stored.
    fn read(&self, name: &str, archived: &[u8]) -> io::Result<Vec<u8>>;
}

/// Caches what containers hold. No method can fail: an unreadable entry counts as absent.
pub trait Listings: Send + Sync {
    /// The last list of the container at `path`.
    fn listing(&self, path: &Path) -> Option<Listing>;

    /// Replaces that list.
    fn set_listing(&self, path: &Path, listing: &Listing);
}

/// A container's sessions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    /// The stamps of its [files](Container::files) before they were read.
    pub files: Vec<Option<Stamp>>,
    /// See [`Contents::list`].
    pub sessions: BTreeMap<String, Stamp>,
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
