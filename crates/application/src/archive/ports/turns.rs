use crate::{Cancel, Result};

/// Lets one process at a time do a kind of work on an archive.
pub trait Turns: Send + Sync {
    /// Takes the turn at `work` if nobody has it. It ends with the drop, or with the process.
    fn try_take(&self, work: &str) -> Result<Option<Box<dyn Send + Sync>>>;

    /// Waits until nobody has or shares the turn, and takes it. The wait holds up nobody.
    fn take(&self, work: &str, cancel: &Cancel) -> Result<Box<dyn Send + Sync>>;

    /// Waits until nobody has taken the turn, and keeps it from being taken. Any number can share it.
    fn share(&self, work: &str, cancel: &Cancel) -> Result<Box<dyn Send + Sync>>;
}

/// Turns that are always free, for work whose result no other process sees.
pub(crate) struct Unshared;

impl Turns for Unshared {
    fn try_take(&self, _: &str) -> Result<Option<Box<dyn Send + Sync>>> {
        Ok(Some(Box::new(())))
    }

    fn take(&self, _: &str, _: &Cancel) -> Result<Box<dyn Send + Sync>> {
        Ok(Box::new(()))
    }

    fn share(&self, _: &str, _: &Cancel) -> Result<Box<dyn Send + Sync>> {
        Ok(Box::new(()))
    }
}
