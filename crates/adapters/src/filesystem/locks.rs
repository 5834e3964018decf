//! File locks under `locks/`. The system frees one when its process ends, even in a crash.

use std::{
    fs::{File, TryLockError},
    sync::Arc,
    time::{Duration, Instant},
};

use hoarder_application::{Cancel, Error, Lock, Locks, Result};

use super::{
    Disk,
    disk::{parent, private},
};

/// How long to wait for a lock. Only a suspended process holds one for longer.
const TIMEOUT: Duration = Duration::from_secs(300);

/// One way to take a lock.
type Attempt = fn(&File) -> Result<(), TryLockError>;

/// A lock, which is held until this is dropped.
#[derive(Debug)]
pub struct Held(File);

impl Drop for Held {
    /// Closing the file is not enough while another thread is starting a program, since the new
    /// process has a copy of every open file until that program runs.
    fn drop(&mut self) {
        drop(self.0.unlock());
    }
}

impl Disk {
    /// Takes the lock `name` if it is free.
    pub(super) fn try_lock(&self, name: &str) -> Result<Option<Held>> {
        self.lock_by(name, File::try_lock)
    }

    /// Waits for the lock `name`, by polling, as a blocking wait could not be cancelled.
    pub(crate) fn lock(&self, name: &str, cancel: &Cancel) -> Result<Held> {
        self.wait_for(name, File::try_lock, TIMEOUT, cancel)
    }

    pub(super) fn lock_shared(&self, name: &str, cancel: &Cancel) -> Result<Held> {
        self.wait_for(name, File::try_lock_shared, TIMEOUT, cancel)
    }

    pub(super) fn lock_shared_within(&self, name: &str, timeout: Duration) -> Result<Held> {
        self.wait_for(name, File::try_lock_shared, timeout, &Cancel::default())
    }

    fn lock_by(&self, name: &str, attempt: Attempt) -> Result<Option<Held>> {
        let path = self.path("locks").join(format!("{name}.lock"));
        self.ensure_folder(parent(&path))?;
        let open = || private().write(true).create(true).truncate(false).open(&path);
        let file = self.step("create", &path, open)?;
        self.step("lock", &path, || match attempt(&file) {
            Ok(()) => Ok(Some(Held(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        })
    }

    fn wait_for(
        &self,
        name: &str,
        attempt: Attempt,
        timeout: Duration,
        cancel: &Cancel,
    ) -> Result<Held> {
        let start = Instant::now();
        loop {
            if let Some(held) = self.lock_by(name, attempt)? {
                return Ok(held);
            }
            if start.elapsed() > timeout {
                return Err(Error::Busy(format!("the lock {name}")));
            }
            let pause =
                (start.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(50));
            cancel.sleep(pause)?;
        }
    }
}

/// The locks of an archive.
#[derive(Debug)]
pub struct FsLocks(pub Arc<Disk>);

impl Locks for FsLocks {
    fn try_lock(&self, name: &str) -> Result<Option<Lock>> {
        Ok(self.0.try_lock(name)?.map(|lock| Box::new(lock) as _))
    }

    fn lock(&self, name: &str, cancel: &Cancel) -> Result<Lock> {
        Ok(Box::new(self.0.lock(name, cancel)?))
    }

    fn lock_shared(&self, name: &str, cancel: &Cancel) -> Result<Lock> {
        Ok(Box::new(self.0.lock_shared(name, cancel)?))
    }
}

#[cfg(test)]
mod tests {
    use hoarder_failpoints::Failpoints;

    use super::*;

    #[test]
    fn a_dropped_lock_is_free_while_a_copy_of_its_file_is_open() {
        let folder = tempfile::tempdir().unwrap();
        let disk = Disk::new(folder.path().join("archive"), Failpoints::default());
        let held = disk.try_lock("test").unwrap().unwrap();
        let _in_a_child = held.0.try_clone().unwrap();
        assert!(disk.try_lock("test").unwrap().is_none());
        drop(held);
        assert!(disk.try_lock("test").unwrap().is_some());
    }
}
