//! Temp files in `tmp/`.
//!
//! A process holds a shared lock while it has a temp file. So whoever gets the exclusive lock knows
//! that every file in `tmp/` was left by a crash, whatever its age.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use hoarder_application::{Cancel, Result};

use super::{Disk, locks::Held, long_paths::unlimited};
use crate::locked;

const FOLDER: &str = "tmp";

/// A file that is removed on drop, unless it was renamed.
pub struct Temp {
    pub disk: Arc<Disk>,
    path: PathBuf,
    /// Closed once synced, so that staging many objects does not use up file handles.
    file: Option<File>,
    renamed: bool,
    _in_use: Arc<Held>,
}

impl Temp {
    pub fn new(disk: &Arc<Disk>) -> Result<Self> {
        let in_use = share_lock(disk)?;
        let folder = disk.path(FOLDER);
        disk.ensure_folder(&folder)?;
        let (file, path) = disk.step("create a file in", &folder, || {
            Ok(tempfile::Builder::new()
                .prefix("")
                .suffix(".tmp")
                .tempfile_in(unlimited(&folder))?
                .keep()?)
        })?;
        Ok(Self { disk: Arc::clone(disk), path, file: Some(file), renamed: false, _in_use: in_use })
    }

    /// Syncs and closes the file.
    pub fn sync(&mut self) -> Result<()> {
        self.file.take().map_or(Ok(()), |file| self.disk.sync_file(&file, &self.path))
    }

    pub fn open(&self) -> Result<File> {
        self.disk.step("read", &self.path, || File::open(&self.path))
    }

    pub fn rename(mut self, to: &Path) -> Result<()> {
        self.file = None;
        self.disk.step("move a file to", to, || fs::rename(&self.path, to))?;
        self.renamed = true;
        Ok(())
    }
}

impl Write for Temp {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let file = self.file.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        let written = self.disk.failpoints.step("write").and_then(|()| file.write(bytes));
        let folder = self.disk.path(FOLDER);
        written.map_err(|error| {
            io::Error::new(error.kind(), format!("cannot write in {}: {error}", folder.display()))
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Temp {
    fn drop(&mut self) {
        if !self.renamed {
            // If this fails, the next tidy removes the file.
            drop(self.disk.remove(&self.path));
        }
    }
}

fn share_lock(disk: &Disk) -> Result<Arc<Held>> {
    let mut shared = locked(&disk.temp_lock);
    if let Some(held) = shared.upgrade() {
        return Ok(held);
    }
    let held = Arc::new(disk.lock_shared(FOLDER, &Cancel::default())?);
    *shared = Arc::downgrade(&held);
    Ok(held)
}

/// Removes leftover temp files, unless any process is using one.
pub fn tidy(disk: &Disk) -> Result<()> {
    let folder = disk.path(FOLDER);
    let names = disk.list(&folder, ".tmp")?;
    if !names.is_empty()
        && let Some(_alone) = disk.try_lock(FOLDER)?
    {
        // A file that cannot be removed must not stop the removal of the others.
        let remove = |name| disk.remove(&folder.join(format!("{name}.tmp"))).map(drop);
        return names.iter().map(remove).fold(Ok(()), Result::and);
    }
    Ok(())
}
