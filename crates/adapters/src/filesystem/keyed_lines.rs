//! Many small texts in a few files, since a file for each would cost a disk block and a lookup.
//!
//! A text's key picks one of 256 files, to which it is appended as a line: the key, a tab and the text.
//! A line begins with its line feed, so a write that was cut short spoils no other. Appends hold a shared
//! lock, and a rewrite holds it alone.

use std::{
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use hoarder_application::{Cancel, Result};
use hoarder_domain::Digest;
use memchr::{memchr, memrchr_iter};

use super::{Disk, disk::private};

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
    pub fn latest_first(&self) -> impl Iterator<Item = Line<'_>> {
        let mut end = self.0.len();
        memrchr_iter(b'\n', &self.0).filter_map(move |start| {
            let line = &self.0[start + 1..std::mem::replace(&mut end, start)];
            memchr(b'\t', line).map(|tab| (&line[..tab], &line[tab + 1..]))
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
    pub fn each_file(&self, mut visit: impl FnMut(&Contents)) -> Result<()> {
        let names = self.disk.list(&self.folder, SUFFIX)?;
        names
            .into_iter()
            .try_for_each(|name| self.read(&self.folder.join(name + SUFFIX)).map(|it| visit(&it)))
    }

    pub fn append(&self, key: &str, text: &[u8]) -> Result<()> {
        let _shared = self.disk.lock_shared(&self.lock, &Cancel::default())?;
        self.disk.append(&self.file_of(key), &joined([(key.as_bytes(), text)]))
    }

    /// Appends without a sync, and returns the file's length.
    pub fn append_unsynced(&self, key: &str, text: &[u8]) -> Result<u64> {
        let (path, line) = (self.file_of(key), joined([(key.as_bytes(), text)]));
        self.disk.ensure_folder(&self.folder)?;
        let _shared = self.disk.lock_shared_within(&self.lock, PATIENCE)?;
        self.disk.step("write", &path, || {
            let mut file = private().append(true).create(true).open(&path)?;
            file.write_all(&line).and_then(|()| Ok(file.metadata()?.len()))
        })
    }

    /// Durably removes every line of `key`, and adds the `replacement` in the same step.
    pub fn erase(&self, key: &str, replacement: Option<&[u8]>) -> Result<()> {
        let file = self.file_of(key);
        if replacement.is_none() && self.read(&file)?.of(key).next().is_none() {
            // The process that removed them may have died before its own sync.
            return self.disk.erase(&self.folder, &[]);
        }
        let _alone = self.disk.lock(&self.lock, &Cancel::default())?;
        let (contents, key) = (self.read(&file)?, key.as_bytes());
        let others = contents.latest_first().filter(|(own, _)| *own != key);
        self.write(&file, replacement.map(|text| (key, text)).into_iter().chain(others).collect())
    }

    /// Rewrites the file of `key` with the lines that `keep` gives, if that halves it and no one is writing.
    pub fn compact(&self, key: &str, keep: impl Fn(&Contents) -> Vec<Line<'_>>) -> Result<()> {
        let Some(_alone) = self.disk.try_lock(&self.lock)? else { return Ok(()) };
        let file = self.file_of(key);
        let contents = self.read(&file)?;
        let kept = keep(&contents);
        let bytes: usize = kept.iter().map(|(key, text)| key.len() + text.len() + 2).sum();
        if bytes <= contents.0.len() / 2 { self.write(&file, kept) } else { Ok(()) }
    }

    fn write(&self, file: &Path, latest_first: Vec<Line<'_>>) -> Result<()> {
        match latest_first.is_empty() {
            true => self.disk.remove_durably(file),
            false => self.disk.replace(file, &joined(latest_first.into_iter().rev())),
        }
    }
}

fn joined<'a>(lines: impl IntoIterator<Item = Line<'a>>) -> Vec<u8> {
    lines.into_iter().flat_map(|(key, text)| [b"\n", key, b"\t", text]).collect::<Vec<_>>().concat()
}
