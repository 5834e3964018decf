use std::sync::Arc;

use hoarder_application::{Cancel, Result, archive::ports::Turns};

use super::Disk;

/// Turns as file locks under `locks/`.
#[derive(Debug)]
pub struct FsTurns(pub Arc<Disk>);

impl Turns for FsTurns {
    fn try_take(&self, work: &str) -> Result<Option<Box<dyn Send + Sync>>> {
        Ok(self.0.try_lock(work)?.map(|lock| Box::new(lock) as _))
    }

    fn take(&self, work: &str, cancel: &Cancel) -> Result<Box<dyn Send + Sync>> {
        Ok(Box::new(self.0.lock(work, cancel)?))
    }

    fn share(&self, work: &str, cancel: &Cancel) -> Result<Box<dyn Send + Sync>> {
        Ok(Box::new(self.0.lock_shared(work, cancel)?))
    }
}
