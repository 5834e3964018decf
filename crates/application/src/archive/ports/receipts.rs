use std::collections::HashSet;

use hoarder_domain::{Digest, archive::CatalogKey, replica::Receipt};

use crate::Result;

/// The local record of what has reached a bucket. Calls may block.
///
/// A receipt that cannot be read proves nothing, and is skipped.
pub trait Receipts: Send + Sync {
    /// One session's receipts, for any target.
    fn of(&self, session: &CatalogKey) -> Result<Vec<Receipt>>;

    /// Every receipt.
    fn all(&self) -> Result<Vec<Receipt>>;

    /// Adds a receipt durably. It never replaces an existing receipt.
    fn add(&self, session: &CatalogKey, receipt: &Receipt) -> Result<()>;

    /// Removes one session's receipts, durably. Only a purge calls this.
    fn erase(&self, session: &CatalogKey) -> Result<()>;

    /// The objects and records that must be uploaded again to the location with this id.
    fn requeued(&self, location: Digest) -> Result<HashSet<Digest>>;

    /// Durably adds an object or a record to that set, or removes it.
    fn set_requeued(&self, location: Digest, digest: Digest, requeued: bool) -> Result<()>;
}
