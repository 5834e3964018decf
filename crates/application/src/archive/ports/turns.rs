use crate::Result;

/// Lets one process at a time do a kind of work on an archive.
pub trait Turns: Send + Sync {
    /// Takes the turn at `work` if nobody has it. It ends with the drop, or with the process.
    fn try_take(&self, work: &str) -> Result<Option<Box<dyn Send + Sync>>>;
}
