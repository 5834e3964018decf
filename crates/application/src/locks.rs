use crate::{Cancel, Result};

/// A lock that is held until it is dropped, or until the process ends.
pub type Lock = Box<dyn Send + Sync>;

/// Named locks, shared by every process that uses the archive.
pub trait Locks: Send + Sync {
    /// Takes the lock if it is free.
    fn try_lock(&self, name: &str) -> Result<Option<Lock>>;

    /// Waits until the lock is free, and takes it exclusively. Others can still share it meanwhile.
    fn lock(&self, name: &str, cancel: &Cancel) -> Result<Lock>;

    /// Waits until nobody holds the lock exclusively, and takes it shared.
    fn lock_shared(&self, name: &str, cancel: &Cancel) -> Result<Lock>;
}
