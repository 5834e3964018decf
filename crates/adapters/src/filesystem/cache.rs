use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use hoarder_application::{
    OrLog, Result,
    archive::ports::{CachedFile, Failure, FileCache, NewRevisions, Origins},
    sources::{Listing, Listings},
};
use hoarder_domain::{
    Digest, Time,
    archive::{CatalogKey, Provider},
};
use serde::{Serialize, de::DeserializeOwned};

use super::{Disk, disk::modified_at, records::Records};

const FILES: &str = "cache/sources";
const FAILURES: &str = "cache/failures";
const LAST_FAILURE: &str = "cache/last-failure.json";
const NEW_REVISIONS: &str = "cache/unindexed";
const IMPORTS: &str = "cache/imports";
const CONTAINERS: &str = "cache/containers";
const ORIGINS: &str = "cache/changes/origins.json";
const STRAYS: &str = "cache/strays";

/// The file cache: small records under `cache/`, each named by a path's digest.
#[derive(Debug)]
pub struct FsCache {
    pub(super) disk: Arc<Disk>,
    files: Records,
}

fn key_of(subject: &Path) -> String {
    // Windows takes both kinds of slash.
    let subject = if cfg!(windows) { subject.components().collect() } else { subject.to_owned() };
    Digest::of(subject.as_os_str().as_encoded_bytes()).into()
}

/// The file in `folder` that holds the record about `subject`.
pub(super) fn record_path(disk: &Disk, folder: &str, subject: &Path) -> PathBuf {
    disk.path(folder).join(format!("{}.json", key_of(subject)))
}

impl FsCache {
    /// The cache of the archive on `disk`.
    pub fn new(disk: Arc<Disk>) -> Self {
        Self { files: Records::new(&disk, FILES), disk }
    }

    pub(super) fn read<T: DeserializeOwned>(&self, file: &Path) -> Option<T> {
        serde_json::from_slice(&self.disk.read(file).or_log("read the cache")??).ok()
    }

    fn read_all<T: DeserializeOwned>(&self, folder: &str) -> Vec<T> {
        let folder = self.disk.path(folder);
        let names = self.disk.list(&folder, "").or_log("read the cache").unwrap_or_default();
        names.iter().filter_map(|name| self.read(&folder.join(name))).collect()
    }

    pub(super) fn write(&self, file: &Path, value: &impl Serialize) {
        if let Ok(json) = serde_json::to_vec(value) {
            self.disk.replace_unsynced(file, &json).or_log("write the cache");
        }
    }

    pub(super) fn write_failure(&self, file: &Path, failure: Option<&Failure>) {
        let Some(failure) = failure else { return self.disk.set_flag(file, false) };
        self.write(file, failure);
        self.write(&self.disk.path(LAST_FAILURE), failure);
    }
}

impl FileCache for FsCache {
    fn file(&self, path: &Path) -> Option<CachedFile> {
        self.files.get(&key_of(path)).or_log("read the cache")?
    }

    fn files(&self) -> Vec<CachedFile> {
        self.files.all().or_log("read the cache").unwrap_or_default()
    }

    fn set_file(&self, file: &CachedFile) {
        // JSON cannot hold a path that is not Unicode.
        if file.path.to_str().is_some() {
            self.files.set(&key_of(&file.path), file).or_log("write the cache");
        }
    }

    fn forget(&self, path: &Path) -> Result<()> {
        self.set_failure(path, None);
        self.files.remove(&key_of(path))
    }

    fn failure(&self, path: &Path) -> Option<Failure> {
        self.read(&record_path(&self.disk, FAILURES, path))
    }

    fn failures(&self) -> Vec<Failure> {
        self.read_all(FAILURES)
    }

    fn set_failure(&self, path: &Path, failure: Option<&Failure>) {
        self.write_failure(&record_path(&self.disk, FAILURES, path), failure);
    }

    fn last_failure(&self) -> Option<Failure> {
        self.read(&self.disk.path(LAST_FAILURE))
    }

    fn strays(&self) -> Vec<PathBuf> {
        self.read_all(STRAYS)
    }

    fn add_stray(&self, path: &Path) {
        self.write(&record_path(&self.disk, STRAYS, path), &path);
    }

    fn expire_stray(&self, path: &Path, unused_since: SystemTime) {
        let file = record_path(&self.disk, STRAYS, path);
        if modified_at(&file).is_some_and(|used| used < unused_since) {
            self.disk.set_flag(&file, false);
        }
    }

    fn last_import(&self, source: &Provider) -> Option<Time> {
        modified_at(&self.disk.path(IMPORTS).join(source.as_str())).map(Time::from)
    }

    /// The time is an empty file's mtime, so an import that finds nothing new writes no data.
    fn mark_import(&self, source: &Provider) {
        let file = self.disk.path(IMPORTS).join(source.as_str());
        self.disk.set_flag(&file, true);
        let opened = File::options().write(true).open(file);
        drop(opened.and_then(|file| file.set_modified(SystemTime::now())));
    }

    fn origins(&self) -> Origins {
        self.read(&self.disk.path(ORIGINS)).unwrap_or_default()
    }

    fn set_origins(&self, origins: &Origins) {
        self.write(&self.disk.path(ORIGINS), origins);
    }
}

impl Listings for FsCache {
    fn listing(&self, path: &Path) -> Option<Listing> {
        self.read(&record_path(&self.disk, CONTAINERS, path))
    }

    fn set_listing(&self, path: &Path, listing: &Listing) {
        self.write(&record_path(&self.disk, CONTAINERS, path), listing);
    }
}

impl NewRevisions for FsCache {
    fn all(&self) -> Vec<(CatalogKey, u32)> {
        let parse = |name: &String| {
            let (repository, rest) = name.split_once('.')?;
            let (revision, name) = rest.split_once('.')?;
            Some((CatalogKey::found(repository.parse().ok()?, name).ok()?, revision.parse().ok()?))
        };
        let names = self.disk.list(&self.disk.path(NEW_REVISIONS), "").or_log("read the cache");
        names.unwrap_or_default().iter().filter_map(parse).collect()
    }

    /// All data is in the file's name, as an empty file is much quicker to create and remove.
    fn set(&self, key: &CatalogKey, revision: u32, is_new: bool) {
        let name = format!("{}.{revision}.{}", key.repository(), key.name());
        self.disk.set_flag(&self.disk.path(NEW_REVISIONS).join(name), is_new);
    }
}
