//! Many small texts in a few files, since a file for each would cost a disk block and a lookup.
//!
//! A text's key picks one of 256 files, to which it is appended as a line: the key, a tab and the text.
//! A line has a line feed at both ends, so a write that was cut short spoils no other. Appends hold a
//! shared lock, and a rewrite holds it alone.

use std::{
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use hoarder_application::{Cancel, Result};
use hoarder_domain::Digest;
use memchr::{memchr, memrchr_iter};

use super::{Disk, disk::private, locks::Held};

const SUFFIX: &str = ".lines";
/// How long an unsynced append waits for a rewrite. Only a suspended process takes longer.
const PATIENCE: Duration = Duration::from_secs(1);

/// A line's key and its text, which may be cut short. Neither has a line feed, nor the key a tab.
pub type Line<'a> = (&'a [u8], &'a [u8]);

/// The lines in one folder.
#[derive(Debug)]
pub struct KeyedLines {
    pub disk: Arc<Disk>,
    pub folder: PathBuf,
    lock: String,
}

/// What one file holds.
pub struct Contents(Vec<u8>);

impl Contents {
    /// It leaves out a line with a NUL, which is how a power cut leaves what was not written.
    pub fn latest_first(&self) -> impl Iterator<Item = Line<'_>> {
        let mut end = self.0.len();
        memrchr_iter(b'\n', &self.0).filter_map(move |start| {
            let line = &self.0[start + 1..std::mem::replace(&mut end, start)];
            let tab = memchr(b'\t', line).filter(|_| memchr(0, line).is_none());
            tab.map(|tab| (&line[..tab], &line[tab + 1..]))
        })
    }

    /// The texts under `key`, latest first.
    pub fn of<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a [u8]> {
        self.latest_first().filter(|(own, _)| *own == key.as_bytes()).map(|(_, text)| text)
    }
}

impl KeyedLines {
    pub fn new(disk: &Arc<Disk>, folder: &str) -> Self {
        Self { disk: disk.clone(), folder: disk.path(folder), lock: folder.replace('/', "-") }
    }

    pub fn file_of(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{:.2}{SUFFIX}", Digest::of(key)))
    }

    pub fn read(&self, file: &Path) -> Result<Contents> {
        Ok(Contents(self.disk.read(file)?.unwrap_or_default()))
    }

    /// Reads the files one at a time.
    pub fn each_file(&self) -> Result<impl Iterator<Item = Result<Contents>>> {
        let names = self.disk.list(&self.folder, SUFFIX)?.into_iter();
        Ok(names.map(|name| self.read(&self.folder.join(name + SUFFIX))))
    }

    /// Keeps rewrites and [`Self::erase`] away until it is dropped.
    pub fn lock_shared(&self) -> Result<Held> {
        self.disk.lock_shared_within(&self.lock, PATIENCE)
    }

    pub fn append(&self, key: &str, text: &[u8]) -> Result<()> {
        let _shared = self.disk.lock_shared(&self.lock, &Cancel::default())?;
        self.disk.append(&self.file_of(key), &joined([(key.as_bytes(), text)]))
    }

    /// Appends without a sync, and returns the file's length.
    pub fn append_unsynced(&self, key: &str, text: &[u8]) -> Result<u64> {
        let (path, line) = (self.file_of(key), joined([(key.as_bytes(), text)]));
        self.disk.ensure_folder(&self.folder)?;
        let _shared = self.lock_shared()?;
        self.disk.step("write", &path, || {
            let mut file = private().append(true).create(true).open(&path)?;
            file.write_all(&line).and_then(|()| Ok(file.metadata()?.len()))
        })
    }

    /// Durably removes every line of `key`, and adds the `replacement` in the same step. Damaged lines
    /// go too, as they may have been that key's.
    pub fn erase(&self, key: &str, replacement: Option<&[u8]>) -> Result<()> {
        if replacement.is_none() && !self.folder.is_dir() {
            return Ok(());
        }
        let _alone = self.disk.lock(&self.lock, &Cancel::default())?;
        let (file, key) = (self.file_of(key), key.as_bytes());
        let contents = self.read(&file)?;
        let others = contents.latest_first().filter(|(own, _)| *own != key);
        let kept: Vec<_> = replacement.map(|text| (key, text)).into_iter().chain(others).collect();
        match joined(kept.into_iter().rev()) {
            // The process that removed them may have died before its own sync.
            bytes if bytes == contents.0 => self.disk.erase(&self.folder, &[]),
            bytes if bytes.is_empty() => self.disk.remove_durably(&file),
            bytes => self.disk.replace(&file, &bytes),
        }
    }

    /// Rewrites the file of `key` with the lines that `keep` gives, if that halves it and no one is writing.
    pub fn compact(&self, key: &str, keep: impl Fn(&Contents) -> Vec<Line<'_>>) -> Result<()> {
        let Some(_alone) = self.disk.try_lock(&self.lock)? else { return Ok(()) };
        let file = self.file_of(key);
        let contents = self.read(&file)?;
        let kept = joined(keep(&contents).into_iter().rev());
        if kept.len() <= contents.0.len() / 2 { self.disk.replace(&file, &kept) } else { Ok(()) }
    }
}

fn joined<'a>(lines: impl IntoIterator<Item = Line<'a>>) -> Vec<u8> {
    lines
        .into_iter()
        .flat_map(|(key, text)| [b"\n", key, b"\t", text, b"\n"])
        .collect::<Vec<_>>()
        .concat()
}
