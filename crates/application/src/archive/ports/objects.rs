use std::io::{Read, Write};

use hoarder_domain::{Digest, Time};

use crate::Result;

/// Keeps gzip objects under the digest of their uncompressed bytes.
///
/// A store only keeps bytes: Hoarder compresses, hashes and checks them. Calls may block.
pub trait ObjectStore: Send + Sync {
    /// Starts writing an object, which stays invisible until it is published.
    fn draft(&self) -> Result<Box<dyn Draft>>;

    /// Makes every publication and removal survive a power cut, whichever process made it.
    fn sync(&self) -> Result<()>;

    /// The stored bytes, or [`Error::ObjectMissing`](crate::Error::ObjectMissing).
    fn open(&self, digest: Digest) -> Result<Box<dyn Read + Send>>;

    /// The length of the stored bytes, if the object is there.
    fn stored_bytes(&self, digest: Digest) -> Result<Option<u64>>;

    /// When an object's stored bytes were last written, if the store can tell.
    fn written_at(&self, _digest: Digest) -> Option<Time> {
        None
    }

    /// Every published object, in any order.
    fn list(&self) -> Result<Vec<Digest>>;

    /// Removes an object, if it is there. Only a prune and a purge call this.
    fn remove(&self, digest: Digest) -> Result<()>;

    /// Removes what crashed writers left behind, and nothing that is still in use.
    fn tidy(&self) -> Result<()> {
        Ok(())
    }
}

/// An object being written. Dropping it leaves nothing behind.
pub trait Draft: Write + Send {
    /// Ends the writing and reads back what was stored, so that it can be checked.
    fn seal(&mut self) -> Result<Box<dyn Read + Send>>;

    /// Atomically stores the sealed draft under `digest`, replacing any object there.
    fn publish(self: Box<Self>, digest: Digest) -> Result<()>;
}
