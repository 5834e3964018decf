use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use hoarder_application::archive::ports::{Failure, Notes, SourceNote};
use hoarder_domain::{
    Digest, Time,
    archive::{CatalogKey, Provider},
};
use serde::{Serialize, de::DeserializeOwned};

use super::Disk;

const SOURCES: &str = "cache/sources";
const FAILURES: &str = "cache/failures";
const LAST_FAILURE: &str = "cache/last-failure.json";
const UPLOAD_FAILURE: &str = "cache/upload-failure.json";
const INDEX_BEHIND: &str = "cache/index-behind";
const UNINDEXED: &str = "cache/unindexed";
const IMPORTS: &str = "cache/imports";
const STRAYS: &str = "cache/strays";

/// Notes as one small file each under `cache/`, named by the digest of the path that they are about.
#[derive(Debug)]
pub struct FsNotes(pub Arc<Disk>);

/// The file in `folder` that holds the record about `subject`.
pub(super) fn file_about(disk: &Disk, folder: &str, subject: &Path) -> PathBuf {
    disk.path(folder).join(format!("{}.json", Digest::of(subject.as_os_str().as_encoded_bytes())))
}

impl FsNotes {
    pub(super) fn read<T: DeserializeOwned>(&self, file: &Path) -> Option<T> {
        serde_json::from_slice(&self.0.read(file).ok()??).ok()
    }

    fn read_all<T: DeserializeOwned>(&self, folder: &str) -> Vec<T> {
        let folder = self.0.path(folder);
        let names = self.0.list(&folder, "").unwrap_or_default();
        names.iter().filter_map(|name| self.read(&folder.join(name))).collect()
    }

    pub(super) fn write(&self, file: &Path, note: &impl Serialize) {
        if let Ok(json) = serde_json::to_vec(note) {
            drop(self.0.replace_lazily(file, &json));
        }
    }

    fn write_failure(&self, file: &Path, failure: Option<&Failure>) {
        let Some(failure) = failure else { return drop(self.0.remove(file)) };
        self.write(file, failure);
        self.write(&self.0.path(LAST_FAILURE), failure);
    }
}

impl Notes for FsNotes {
    fn source(&self, path: &Path) -> Option<SourceNote> {
        self.read(&file_about(&self.0, SOURCES, path))
    }

    fn sources(&self) -> Vec<SourceNote> {
        self.read_all(SOURCES)
    }

    fn set_source(&self, note: &SourceNote) {
        self.write(&file_about(&self.0, SOURCES, &note.path), note);
    }

    fn forget(&self, path: &Path) {
        for folder in [SOURCES, FAILURES] {
            drop(self.0.remove(&file_about(&self.0, folder, path)));
        }
    }

    fn failure(&self, path: &Path) -> Option<Failure> {
        self.read(&file_about(&self.0, FAILURES, path))
    }

    fn failures(&self) -> Vec<Failure> {
        self.read_all(FAILURES)
    }

    fn set_failure(&self, path: &Path, failure: Option<&Failure>) {
        self.write_failure(&file_about(&self.0, FAILURES, path), failure);
    }

    fn upload_failure(&self) -> Option<Failure> {
        self.read(&self.0.path(UPLOAD_FAILURE))
    }

    fn set_upload_failure(&self, failure: Option<&Failure>) {
        self.write_failure(&self.0.path(UPLOAD_FAILURE), failure);
    }

    fn last_failure(&self) -> Option<Failure> {
        self.read(&self.0.path(LAST_FAILURE))
    }

    fn is_index_behind(&self) -> bool {
        self.0.path(INDEX_BEHIND).exists()
    }

    fn set_index_behind(&self, behind: bool) {
        let file = self.0.path(INDEX_BEHIND);
        if behind { self.write(&file, &true) } else { drop(self.0.remove(&file)) }
    }

    fn unindexed(&self) -> Vec<(CatalogKey, u32)> {
        let parse = |name: &String| {
            let (repository, rest) = name.split_once('.')?;
            let (revision, name) = rest.split_once('.')?;
            Some((CatalogKey::found(repository.parse().ok()?, name).ok()?, revision.parse().ok()?))
        };
        let names = self.0.list(&self.0.path(UNINDEXED), "").unwrap_or_default();
        names.iter().filter_map(parse).collect()
    }

    /// The name says it all: a file without data is much quicker to make and to remove.
    fn set_unindexed(&self, key: &CatalogKey, revision: u32, unindexed: bool) {
        let name = format!("{}.{revision}.{}", key.repository(), key.name());
        let file = self.0.path(UNINDEXED).join(name);
        if unindexed { drop(self.0.touch(&file)) } else { drop(self.0.remove(&file)) }
    }

    fn strays(&self) -> Vec<PathBuf> {
        self.read_all(STRAYS)
    }

    fn add_stray(&self, path: &Path) {
        self.write(&file_about(&self.0, STRAYS, path), &path);
    }

    fn expire_stray(&self, path: &Path, unused_since: SystemTime) {
        let file = file_about(&self.0, STRAYS, path);
        if file.metadata().and_then(|it| it.modified()).is_ok_and(|used| used < unused_since) {
            drop(self.0.remove(&file));
        }
    }

    fn last_import(&self, source: &Provider) -> Option<Time> {
        let file = self.0.path(IMPORTS).join(source.as_str());
        file.metadata().and_then(|it| it.modified()).ok().map(Time::from)
    }

    /// The time is that of an empty file, so that an import which finds nothing new writes no data.
    fn mark_import(&self, source: &Provider) {
        let file = self.0.path(IMPORTS).join(source.as_str());
        drop(self.0.touch(&file));
        drop(
            File::options()
                .write(true)
                .open(file)
                .and_then(|it| it.set_modified(SystemTime::now())),
        );
    }
}
