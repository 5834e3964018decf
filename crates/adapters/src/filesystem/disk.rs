//! Every change to the archive's folder goes through here, so that tests can make each one fail.

use std::{
    collections::{HashMap, HashSet},
    fs::{self, DirBuilder, File, OpenOptions},
    io::{self, ErrorKind, Read, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, Weak},
    time::SystemTime,
};

use hoarder_application::{Error, OrLog, Result, workflows::ports::Location};
use hoarder_domain::Digest;
use hoarder_failpoints::Failpoints;

use super::{FsLocation, locks::Held, shared_sync::SharedSync, sync, temp::Temp};
use crate::locked;

/// An archive's folder. Nothing is created in it until something is written.
#[derive(Debug)]
pub struct Disk {
    location: FsLocation,
    pub(super) failpoints: Failpoints,
    /// The folders that this process has made durable by syncing their parent.
    durable: Mutex<HashSet<PathBuf>>,
    /// The syncs of the folders that threads are syncing.
    syncing: Mutex<HashMap<PathBuf, Weak<SharedSync>>>,
    /// A shared lock, held for as long as this process has a temp file.
    pub(super) temp_lock: Mutex<Weak<Held>>,
}

impl Disk {
    /// The archive at `location`.
    pub fn new(location: impl Into<FsLocation>, failpoints: Failpoints) -> Arc<Self> {
        let (durable, syncing, temp_lock) = Default::default();
        Arc::new(Self { location: location.into(), failpoints, durable, syncing, temp_lock })
    }

    pub(crate) fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.location.root.join(relative)
    }

    /// Makes one I/O call on `path`.
    pub(super) fn step<T>(
        &self,
        action: &'static str,
        path: &Path,
        call: impl FnOnce() -> io::Result<T>,
    ) -> Result<T> {
        self.failpoints.step(action).and_then(|()| call()).map_err(Error::io(action, path))
    }

    pub(crate) fn read(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        // Most files are small, so asking for the size first, as `fs::read` does, is a wasted call.
        let read = || {
            let mut bytes = Vec::with_capacity(4096);
            File::open(path)?.take(u64::MAX).read_to_end(&mut bytes).map(|_| bytes)
        };
        self.step("read", path, || if_found(read()))
    }

    /// The names in a folder, if it exists, that end in `suffix`, without that suffix.
    pub(crate) fn list(&self, folder: &Path, suffix: &str) -> Result<Vec<String>> {
        self.step("list", folder, || {
            let mut names = Vec::new();
            for entry in if_found(fs::read_dir(folder))?.into_iter().flatten() {
                let name = entry?.file_name();
                // Skip the `._` companion that macOS adds to each file on a non-Apple file system.
                let name = name.to_str().filter(|name| !name.starts_with("._"));
                names.extend(name.and_then(|name| name.strip_suffix(suffix)).map(Into::into));
            }
            Ok(names)
        })
    }

    /// The names from [`Self::list`] that parse as digests.
    pub(super) fn digests<C: FromIterator<Digest>>(
        &self,
        folder: &Path,
        suffix: &str,
    ) -> Result<C> {
        Ok(self.list(folder, suffix)?.iter().filter_map(|name| name.parse().ok()).collect())
    }

    /// Writes `bytes` to `path` atomically and durably.
    pub(crate) fn replace(self: &Arc<Self>, path: &Path, bytes: &[u8]) -> Result<()> {
        let mut temp = Temp::new(self)?;
        temp.write_all(bytes)?;
        temp.sync()?;
        self.ensure_durable_folder(parent(path))?;
        temp.rename(path)?;
        self.sync_folder(parent(path))
    }

    /// Writes `bytes` to `path` atomically, without a sync. A power cut may leave anything there.
    pub(super) fn replace_unsynced(self: &Arc<Self>, path: &Path, bytes: &[u8]) -> Result<()> {
        let mut temp = Temp::new(self)?;
        temp.write_all(bytes)?;
        self.ensure_folder(parent(path))?;
        temp.rename(path)
    }

    /// Adds `bytes` to the file at `path`, and makes the whole file durable.
    pub(super) fn append(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.ensure_durable_folder(parent(path))?;
        let mut file =
            self.step("create", path, || private().append(true).create(true).open(path))?;
        self.step("write", path, || file.write_all(bytes))?;
        self.sync_file(&file, path)?;
        self.sync_folder(parent(path))
    }

    /// Creates an empty private file if there is none. An existing file is not opened, because
    /// closing it would drop every lock that SQLite has on it in this process.
    pub(crate) fn touch(&self, path: &Path) -> Result<()> {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _lock = locked(&ONE_AT_A_TIME);
        self.location.check()?;
        let create = || {
            create_private_folder(parent(path))?;
            private().write(true).create_new(true).open(path).map(drop)
        };
        match create() {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
            created => created.map_err(Error::io("create", path)),
        }
    }

    /// Creates or removes an empty file in the cache. That often works even on a full disk.
    pub(crate) fn set_flag(&self, path: &Path, is_set: bool) {
        let result = if is_set { self.touch(path) } else { self.remove(path).map(drop) };
        result.or_log("write the cache");
    }

    /// Removes the file at `path`, and says whether there was one.
    pub(super) fn remove(&self, path: &Path) -> Result<bool> {
        self.step("remove", path, || Ok(if_found(fs::remove_file(path))?.is_some()))
    }

    /// Removes the file at `path`, if there is one, so that a power cut does not bring it back.
    pub(super) fn remove_durably(&self, path: &Path) -> Result<()> {
        if self.remove(path)? { self.sync_folder(parent(path)) } else { Ok(()) }
    }

    /// Durably removes the files in `folder` that have these names. It syncs even if they are
    /// already gone, as the process that removed them may have died before its own sync.
    pub(crate) fn erase(&self, folder: &Path, names: &[String]) -> Result<()> {
        if !folder.is_dir() {
            return Ok(());
        }
        names.iter().try_for_each(|name| self.remove(&folder.join(name)).map(drop))?;
        self.sync_folder(folder)
    }

    pub(super) fn sync_file(&self, file: &File, path: &Path) -> Result<()> {
        self.step("sync", path, || sync::file(file))?;
        self.failpoints.synced(path);
        Ok(())
    }

    pub(super) fn sync_folder(&self, folder: &Path) -> Result<()> {
        let sync = || sync::folder(folder).inspect(|()| self.failpoints.synced(folder));
        self.step("sync the folder", folder, || self.syncs_of(folder).run(sync))
    }

    fn syncs_of(&self, folder: &Path) -> Arc<SharedSync> {
        let mut syncing = locked(&self.syncing);
        syncing.retain(|_, syncs| syncs.strong_count() > 0);
        syncing.get(folder).and_then(Weak::upgrade).unwrap_or_else(|| {
            let syncs = Arc::default();
            syncing.insert(folder.to_owned(), Arc::downgrade(&syncs));
            syncs
        })
    }

    pub(super) fn ensure_folder(&self, folder: &Path) -> Result<()> {
        if folder.is_dir() {
            return Ok(());
        }
        // Do not recreate the archive's folder if its disk has been unmounted.
        self.location.check()?;
        // Folders that were known to be durable may have been deleted since.
        for missing in folder.ancestors().take_while(|it| !it.is_dir()) {
            locked(&self.durable).remove(missing);
        }
        self.step("create the folder", folder, || create_private_folder(folder))?;
        self.location.check()
    }

    /// Creates `folder`, and syncs each folder above it that another process may have left unsynced.
    pub(super) fn ensure_durable_folder(&self, folder: &Path) -> Result<()> {
        self.ensure_folder(folder)?;
        let known = || locked(&self.durable);
        for child in folder.ancestors() {
            let Some(above) = child.parent().filter(|_| !known().contains(child)) else { continue };
            match self.sync_folder(above) {
                // Ignore errors above the archive, where the user may lack permission to sync.
                Err(Error::Io { cause, .. })
                    if !above.starts_with(&self.location.root)
                        && cause.raw_os_error().is_some() => {}
                synced => synced?,
            }
            known().insert(child.to_owned());
        }
        Ok(())
    }
}

pub(super) fn modified_at(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

pub(super) fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

pub(super) fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// Options for a file that only its owner can read.
pub(super) fn private() -> OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

pub(super) fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
