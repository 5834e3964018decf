//! Files written outside the archive. A new one appears whole or not at all.

use std::{
    collections::HashSet,
    fs::{self, File, TryLockError},
    io::{self, ErrorKind, Seek, Write},
    path::{Path, PathBuf},
    sync::Mutex,
    time::Duration,
};

use hoarder_application::{
    Error, Result,
    sources::{NewFile, Stamp},
};
use hoarder_domain::Time;
use tempfile::NamedTempFile;

use super::{
    disk::{create_private_folder, parent},
    files::stamp,
    long_paths::unlimited,
    sync,
};
use crate::locked;

const PREFIX: &str = ".hoarder-";
/// A temp file that has not been written for this long was left by a process that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);

/// Starts a restored file in `folder`. Leftover temp files are removed once per folder, which
/// `tidied` keeps track of.
pub fn create(folder: &Path, tidied: &Mutex<HashSet<PathBuf>>) -> Result<Box<dyn NewFile>> {
    let created: Vec<_> = folder.ancestors().take_while(|above| !above.exists()).collect();
    create_private_folder(folder).map_err(Error::io("create the folder", folder))?;
    for above in created.into_iter().map(parent) {
        sync::folder(above).map_err(Error::io("sync the folder", above))?;
    }
    if locked(tidied).insert(folder.to_owned()) {
        tidy(folder);
    }
    let temp = temp_name().tempfile_in(unlimited(folder));
    Ok(Box::new(Restoring(Some(temp.map_err(Error::io("create a file in", folder))?))))
}

/// Atomically writes one of the user's files. An existing file keeps its mode.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = || {
        fs::create_dir_all(parent(path))?;
        tidy(parent(path));
        let mut temp = temp_name().make_in(parent(path), |temp| File::create_new(temp))?;
        if let Some(old) = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file) {
            temp.as_file().set_permissions(old.permissions())?;
        }
        temp.write_all(bytes)?;
        sync::file(temp.as_file())?;
        // Unlike `persist`, this replaces a file that is being read on Windows too.
        fs::rename(temp.path(), path)?;
        temp.disable_cleanup(true);
        sync::folder(parent(path))
    };
    replace().map_err(Error::io("write", path))
}

/// Durably writes a new file that only its owner can read. It never replaces a file.
#[cfg(feature = "s3")]
pub fn create_secret_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let create = || {
        fs::create_dir_all(parent(path))?;
        let mut temp = temp_name().tempfile_in(unlimited(parent(path)))?;
        temp.write_all(bytes)?;
        sync::file(temp.as_file())?;
        temp.persist_noclobber(unlimited(path))?;
        sync::folder(parent(path))
    };
    create().map_err(Error::io("create", path))
}

fn temp_name() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX).suffix(".tmp");
    builder
}

fn tidy(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let ours = name.to_str().is_some_and(|it| it.starts_with(PREFIX) && it.ends_with(".tmp"));
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if ours && age().is_some_and(|age| age > ABANDONED) {
            drop(fs::remove_file(entry.path()));
        }
    }
}

/// A file being restored, which is a temp file until it is published.
struct Restoring(Option<NamedTempFile>);

impl Write for Restoring {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.as_mut().ok_or(ErrorKind::BrokenPipe)?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl NewFile for Restoring {
    fn publish(&mut self, path: &Path, modified_at: Time) -> Result<bool> {
        let mut publish = || {
            let temp = self.0.take().ok_or(ErrorKind::BrokenPipe)?;
            sync::file(temp.as_file())?;
            match temp.persist_noclobber(unlimited(path)) {
                Ok(file) => {
                    file.set_modified(modified_at.into())?;
                    sync::folder(parent(path)).map(|()| true)
                }
                Err(refused) if refused.error.kind() == ErrorKind::AlreadyExists => {
                    self.0 = Some(refused.file);
                    Ok(false)
                }
                Err(refused) => Err(refused.error),
            }
        };
        publish().map_err(Error::io("write", path))
    }

    fn append_to(&mut self, path: &Path, seen: Stamp, modified_at: Time) -> Result<bool> {
        let mut append = || {
            let end = self.0.as_mut().ok_or(ErrorKind::BrokenPipe)?;
            // Windows cannot lock a file that is open only for appending.
            let mut file = File::options().read(true).append(true).open(path)?;
            // The lock keeps two restores from both appending. Agents do not take it.
            if matches!(file.try_lock(), Err(TryLockError::WouldBlock))
                || stamp(&file.metadata()?) != seen
            {
                return Ok(false);
            }
            end.rewind()?;
            io::copy(end, &mut file)?;
            sync::file(&file)?;
            file.set_modified(modified_at.into()).map(|()| true)
        };
        append().map_err(Error::io("add to", path))
    }
}
