//! What is known about copies of the archive in S3.

use hoarder_domain::replica::Receipt;

use crate::Result;

/// The local record of what has reached a bucket.
pub trait Receipts: Send + Sync {
    /// Every receipt that can be read. One that cannot proves nothing, and is passed over.
    fn all(&self) -> Result<Vec<Receipt>>;
}
