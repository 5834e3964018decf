//! Lists and opens sessions, whether each is a file or one of many in a container.

use std::{
    collections::BTreeMap,
    io::{self, Cursor},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Container, SessionFolder, Source, SourceFile, Sources, Stamp, container::Extracted};
use crate::{Error, Result};

impl Sources {
    /// The paths of what may be sessions in `folder`, with an error for each part that cannot be read.
    pub(crate) fn list(&self, folder: &SessionFolder) -> Vec<Result<PathBuf>> {
        let mut found = Vec::new();
        for file in self.files.walk(folder) {
            match file.as_ref().ok().and_then(|path| Some((path, self.container_at(path)?.1))) {
                None => found.push(file),
                Some((path, container)) => match self.versions(container, path) {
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
        let bytes = container.read(file, name, &archived()?).map_err(Error::source(path))?;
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

    /// The container at `path` and the source that reads it, if `path` is a container.
    pub(super) fn container_at(&self, path: &Path) -> Option<(&dyn Source, &dyn Container)> {
        let mut containers = self.all().filter_map(|source| Some((source, source.container()?)));
        containers.find(|(_, container)| container.is_container(path))
    }

    fn container_of<'a>(&self, path: &'a Path) -> Option<(&dyn Container, &'a Path, &'a str)> {
        let file = path.parent()?;
        Some((self.container_at(file)?.1, file, path.file_name()?.to_str()?))
    }

    fn versions(
        &self,
        container: &dyn Container,
        file: &Path,
    ) -> Result<Arc<BTreeMap<String, Stamp>>> {
        self.versions.get(file.to_owned(), || container.list(file).map_err(Error::source(file)))
    }
}
