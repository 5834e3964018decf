#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::{
    collections::HashSet,
    fs::{self, File, Metadata},
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use hoarder_application::{
    Error, Result,
    sources::{Files, NewFile, Refusal, SessionFolder, SidecarRef, SourceFile, Stamp},
};
use hoarder_domain::Time;
use hoarder_failpoints::Failpoints;
use walkdir::WalkDir;

use super::{Disk, disk::if_found, outside, sidecars::TempFolders, unpacked::Unpacked};

const MAX_DEPTH: usize = 32;

/// The sources' files on this machine.
#[derive(Debug)]
pub struct FsFiles {
    archive: Arc<Disk>,
    temp_folders: TempFolders,
    tidied: Mutex<HashSet<PathBuf>>,
}

impl FsFiles {
    /// Files outside `archive`, with sidecars in `temp_folder` or the platform's usual ones.
    pub fn new(archive: Arc<Disk>, temp_folder: &Path) -> Self {
        Self { archive, temp_folders: TempFolders::with(temp_folder), tidied: Mutex::default() }
    }

    fn source(&self, file: File) -> Box<dyn SourceFile> {
        Box::new(OpenFile { file, failpoints: self.archive.failpoints.clone() })
    }
}

impl Files for FsFiles {
    fn walk(&self, folder: &SessionFolder) -> Vec<Result<PathBuf>> {
        let archive = self.archive.path("");
        let depth = if folder.nested { MAX_DEPTH } else { 1 };
        let entries = WalkDir::new(&folder.path).follow_links(true).max_depth(depth).into_iter();
        let found = entries.filter_entry(|entry| entry.depth() == 0 || entry.path() != archive);
        let file = |entry: Result<walkdir::DirEntry, walkdir::Error>| match entry {
            Ok(entry) if entry.depth() == MAX_DEPTH && entry.file_type().is_dir() => {
                let cause = format!(
                    "it is more than {MAX_DEPTH} folders deep; pass its path to `hoarder import`"
                );
                Some(Err(Error::source(entry.path())(io::Error::other(cause))))
            }
            Ok(entry) if entry.file_type().is_dir() => None,
            Ok(entry) => {
                (entry.file_type().is_file() || entry.depth() == 0).then(|| Ok(entry.into_path()))
            }
            Err(error) => {
                let (path, below) =
                    (error.path().unwrap_or(&folder.path).to_owned(), error.depth() > 0);
                // Ignore a looping or dangling link, or a file just deleted: no session is missed.
                let cause = error.into_io_error()?;
                let harmless = below && cause.kind() == io::ErrorKind::NotFound;
                (!harmless).then(|| Err(Error::source(&path)(cause)))
            }
        };
        found.filter_map(file).collect()
    }

    fn stamp(&self, path: &Path) -> Result<Option<Stamp>> {
        let stepped = self.archive.failpoints.step("look at the source");
        let metadata = stepped.and_then(|()| if_found(fs::metadata(path)));
        Ok(metadata.map_err(Error::source(path))?.as_ref().map(stamp))
    }

    fn open(&self, path: &Path) -> Result<Box<dyn SourceFile>> {
        let stepped = self.archive.failpoints.step("open the source");
        let file = stepped.and_then(|()| open_regular(path)).map_err(Error::source(path))?;
        if path.as_os_str().as_encoded_bytes().ends_with(b".jsonl.zst") {
            return Ok(Box::new(Unpacked::new(file).map_err(Error::source(path))?));
        }
        Ok(self.source(file))
    }

    fn sidecar_bytes(&self, sidecar: &SidecarRef) -> Result<u64, Refusal> {
        self.temp_folders.admit(sidecar).map(|(_, bytes)| bytes)
    }

    fn open_sidecar(&self, sidecar: &SidecarRef) -> Result<Box<dyn SourceFile>, Refusal> {
        self.temp_folders.open(sidecar).map(|file| self.source(file))
    }

    fn set_modified(&self, path: &Path, modified_at: Time) -> Result<()> {
        let file = File::options().append(true).open(path);
        file.and_then(|file| file.set_modified(modified_at.into()))
            .map_err(Error::io("set the time of", path))
    }

    fn delete(&self, path: &Path) -> Result<()> {
        fs::remove_file(path).map_err(Error::io("delete", path))
    }

    fn create(&self, folder: &Path) -> Result<Box<dyn NewFile>> {
        outside::create(folder, &self.tidied)
    }
}

/// Opens a regular file, without waiting for a writer if it turns out to be a FIFO.
pub fn open_regular(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    options.custom_flags(rustix::fs::OFlags::NONBLOCK.bits().cast_signed());
    let file = options.read(true).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("not a regular file")) }
}

struct OpenFile {
    file: File,
    failpoints: Failpoints,
}

impl Read for OpenFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.failpoints.step("read the source")?;
        self.file.read(buffer)
    }
}

impl Seek for OpenFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

impl SourceFile for OpenFile {
    fn stamp(&self) -> io::Result<Stamp> {
        self.file.metadata().map(|metadata| stamp(&metadata))
    }
}

#[cfg(unix)]
pub(crate) fn stamp(metadata: &Metadata) -> Stamp {
    let nanos = |seconds: i64, nanos| seconds.saturating_mul(1_000_000_000).saturating_add(nanos);
    Stamp {
        bytes: metadata.len(),
        modified: nanos(metadata.mtime(), metadata.mtime_nsec()),
        changed: nanos(metadata.ctime(), metadata.ctime_nsec()),
        inode: metadata.ino(),
    }
}

/// The standard library gives no change time or file id on Windows. The creation time stands in for
/// them, and tells most replaced files from the old ones.
#[cfg(not(unix))]
pub(crate) fn stamp(metadata: &Metadata) -> Stamp {
    let nanos = |time: io::Result<std::time::SystemTime>| {
        let since_epoch =
            time.ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        since_epoch.map_or(0, |since| since.as_nanos().try_into().unwrap_or(i64::MAX))
    };
    let (modified, changed) = (nanos(metadata.modified()), nanos(metadata.created()));
    Stamp { bytes: metadata.len(), modified, changed, inode: 0 }
}
