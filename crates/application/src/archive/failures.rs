//! Remembers the files and folders that could not be archived, until an attempt succeeds.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard},
};

use super::{Archive, ports::Failure};
use crate::{Error, locked, sources::SessionFolder};

impl Archive {
    /// The sources' files and folders that still exist and whose last attempt failed, longest
    /// failing first.
    pub(crate) fn failures(&self) -> Vec<Failure> {
        let mut failures = self.cache.failures();
        failures.retain(|failure| self.sources.collects(self.sources.at(&failure.path)));
        failures.retain(|failure| !self.sources.is_gone(&failure.path));
        failures.sort_by(|a, b| (a.since, &a.path).cmp(&(b.since, &b.path)));
        failures
    }

    pub(crate) fn record_failure(&self, path: &Path, error: &Error) {
        if !matches!(error, Error::Cancelled) {
            tracing::warn!(?path, error = ?error.redacted(), "could not archive");
            let failure = Failure::after(self.cache.failure(path), path, error);
            self.cache.set_failure(path, Some(&failure));
            self.failed().insert(path.to_owned());
        }
    }

    pub(super) fn clear_failure(&self, path: &Path) {
        if self.failed().remove(path) {
            self.cache.set_failure(path, None);
        }
    }

    fn failed(&self) -> MutexGuard<'_, HashSet<PathBuf>> {
        let read =
            || Mutex::new(self.cache.failures().into_iter().map(|failure| failure.path).collect());
        locked(self.lookups.failed.get_or_init(read))
    }

    /// Records a failure for each path that a search of `folders` could not read, and clears it for
    /// paths now readable. Files in `found`, which is sorted, are left to their checkpoints.
    pub(super) fn record_search(
        &self,
        folders: &[SessionFolder],
        found: &[PathBuf],
        unread: &[(PathBuf, Error)],
    ) {
        for Failure { path, .. } in self.cache.failures() {
            if folders.iter().any(|folder| self.sources.is_in(folder, &path))
                && found.binary_search(&path).is_err()
                && !unread.iter().any(|(above, _)| path.starts_with(above))
            {
                self.cache.set_failure(&path, None);
            }
        }
        for (path, error) in unread.iter().filter(|(path, _)| !self.sources.is_gone(path)) {
            self.record_failure(path, error);
        }
    }
}
