//! Lists and opens sessions, whether each is a file or one of many in a container.

use std::{
    collections::BTreeMap,
    io::{self, Cursor, Read},
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use itertools::Itertools;

use super::{
    Container, Contents, Listing, SessionFolder, Source, SourceFile, Sources, Stamp,
    container::Extracted,
};
use crate::{Error, Result};

/// How much of a file is read to tell whether it is a container.
const START_BYTES: u64 = 65_536;

impl Sources {
    /// The paths of what may be sessions in `folder`, with an error for each part that cannot be read.
    pub(crate) fn list(&self, folder: &SessionFolder) -> Vec<Result<PathBuf>> {
        let mut found = Vec::new();
        for file in self.files.walk(folder) {
            match file.as_ref().ok().and_then(|path| Some((path, self.container_at(path)?.1))) {
                None => found.push(file),
                Some((path, container)) => match self.versions(container, path) {
                    // A file that the user named is reported as skipped.
                    Ok(versions) if versions.is_empty() && *path == folder.path => found.push(file),
                    Ok(versions) => found.extend(versions.keys().map(|name| Ok(path.join(name)))),
                    Err(error) => found.push(Err(error)),
                },
            }
        }
        found
    }

    /// The version of what is at `path`, found without reading it.
    pub(crate) fn stamp(&self, path: &Path) -> Result<Option<Stamp>> {
        match self.container_of(path) {
            None => self.files.stamp(path),
            Some((_, file, _)) if self.files.stamp(file)?.is_none() => Ok(None),
            Some((container, file, name)) => Ok(self.versions(container, file)?.get(name).copied()),
        }
    }

    /// Opens a session. Only a session in a container needs its `archived` bytes.
    pub(crate) fn open(
        &self,
        path: &Path,
        archived: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<Box<dyn SourceFile>> {
        let Some((container, file, name)) = self.container_of(path) else {
            return self.files.open(path);
        };
        let stamp =
            self.stamp(path)?.ok_or_else(|| Error::source(path)(io::ErrorKind::NotFound.into()))?;
        let contents = self.contents(container, file)?;
        // The file is enough to name its only session, and is a path that the user can find.
        let named = if self.versions(container, file)?.len() == 1 { file } else { path };
        let bytes = contents.read(name, &archived()?).map_err(Error::source(named))?;
        Ok(Box::new(Extracted(Cursor::new(bytes), stamp)))
    }

    /// Whether something is known to be at `path`.
    pub(crate) fn exists(&self, path: &Path) -> bool {
        matches!(self.stamp(path), Ok(Some(_)))
    }

    /// Whether nothing is at `path`. If `path` cannot be checked, this and `exists` are both false.
    pub(crate) fn is_gone(&self, path: &Path) -> bool {
        matches!(self.stamp(path), Ok(None))
    }

    /// Whether the session at `path` is in a container, where Hoarder must not write.
    pub(crate) fn is_contained(&self, path: &Path) -> bool {
        self.container_of(path).is_some()
    }

    /// The file that holds the session at `path`.
    pub(crate) fn file_of<'a>(&self, path: &'a Path) -> &'a Path {
        self.container_of(path).map_or(path, |(_, file, _)| file)
    }

    /// The container at `path` and the source that reads it, if `path` is a container.
    pub(crate) fn container_at(&self, path: &Path) -> Option<(&dyn Source, &dyn Container)> {
        if let Some(owner) = self.owner_of(path) {
            return Some((owner, owner.container().filter(|container| container.has_name(path))?));
        }
        let position = self.containers.get(path.into(), || Ok(self.find_container(path))).ok()?;
        let source = self.all().nth((*position)?)?;
        Some((source, source.container()?))
    }

    /// The position of the source whose container a file outside the sources' folders is.
    fn find_container(&self, path: &Path) -> Option<usize> {
        if self.folders().iter().flatten().any(|folder| folder.path.starts_with(path)) {
            return None;
        }
        let mut start = Vec::new();
        self.files.open(path).ok()?.take(START_BYTES).read_to_end(&mut start).ok()?;
        self.all()
            .position(|source| source.container().is_some_and(|it| it.recognises(path, &start)))
    }

    fn container_of<'a>(&self, path: &'a Path) -> Option<(&dyn Container, &'a Path, &'a str)> {
        let file = path.parent()?;
        Some((self.container_at(file)?.1, file, path.file_name()?.to_str()?))
    }

    fn contents(&self, container: &dyn Container, file: &Path) -> Result<Arc<Box<dyn Contents>>> {
        self.opened.get(file.to_owned(), || container.open(file).map_err(Error::source(file)))
    }

    fn versions(
        &self,
        container: &dyn Container,
        file: &Path,
    ) -> Result<Arc<BTreeMap<String, Stamp>>> {
        self.versions.get(file.to_owned(), || {
            let mut files: Vec<_> =
                container.files(file).iter().map(|path| self.files.stamp(path)).try_collect()?;
            // Run as root, SQLite sets the owner of a `-wal` file even to read it, which changes its inode.
            for journal in files.iter_mut().skip(1).flatten() {
                journal.changed = journal.modified;
            }
            let is_settled = |stamp: &Stamp| stamp.racy_for(SystemTime::now()).is_zero();
            let may_cache = !files.is_empty() && files.iter().flatten().all(is_settled);
            let cached = may_cache.then(|| self.listings.listing(file)).flatten();
            if let Some(cached) = cached.filter(|cached| cached.files == files) {
                return Ok(cached.sessions);
            }
            let sessions = self.contents(container, file)?.list().map_err(Error::source(file))?;
            let listing = Listing { files, sessions };
            if may_cache {
                self.listings.set_listing(file, &listing);
            }
            Ok(listing.sessions)
        })
    }
}
