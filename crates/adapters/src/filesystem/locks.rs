use std::sync::Arc;

use hoarder_application::{Cancel, Lock, Locks, Result};

use super::Disk;

/// File locks under `locks/`.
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
