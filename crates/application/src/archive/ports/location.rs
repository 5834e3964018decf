use crate::Result;

/// Where the archive is kept.
pub trait Location: Send + Sync {
    /// Fails with [`Error::ArchiveMissing`](crate::Error::ArchiveMissing) if an archive has been
    /// there and is not now, as when its disk is not mounted. Otherwise it remembers any that is.
    fn check(&self) -> Result<()>;
}
