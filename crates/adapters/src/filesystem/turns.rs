use std::sync::Arc;

use hoarder_application::{Result, archive::ports::Turns};

use super::Disk;

/// Turns as file locks under `locks/`.
#[derive(Debug)]
pub struct FsTurns(pub Arc<Disk>);

impl Turns for FsTurns {
    fn try_take(&self, work: &str) -> Result<Option<Box<dyn Send + Sync>>> {
        Ok(self.0.try_lock(work)?.map(|lock| Box::new(lock) as _))
    }
}
