use std::{
    collections::HashMap,
    io::{self, Cursor, Read, Write},
    sync::{Arc, Mutex},
};

use hoarder_application::{
    Error, Result,
    archive::ports::{Draft, ObjectStore},
};
use hoarder_domain::Digest;

use crate::locked;

/// Objects in a map, which clones share.
#[derive(Clone, Debug, Default)]
pub struct MemoryObjects(Arc<Mutex<HashMap<Digest, Arc<[u8]>>>>);

impl ObjectStore for MemoryObjects {
    fn draft(&self) -> Result<Box<dyn Draft>> {
        Ok(Box::new(MemoryDraft { store: self.clone(), bytes: Vec::new(), sealed: None }))
    }

    fn sync(&self) -> Result<()> {
        Ok(())
    }

    fn open(&self, digest: Digest) -> Result<Box<dyn Read + Send>> {
        let bytes = locked(&self.0).get(&digest).cloned().ok_or(Error::ObjectMissing(digest))?;
        Ok(Box::new(Cursor::new(bytes)))
    }

    fn stored_bytes(&self, digest: Digest) -> Result<Option<u64>> {
        Ok(locked(&self.0).get(&digest).map(|bytes| bytes.len() as u64))
    }

    fn list(&self) -> Result<Vec<Digest>> {
        Ok(locked(&self.0).keys().copied().collect())
    }

    fn remove(&self, digest: Digest) -> Result<()> {
        locked(&self.0).remove(&digest);
        Ok(())
    }
}

struct MemoryDraft {
    store: MemoryObjects,
    bytes: Vec<u8>,
    sealed: Option<Arc<[u8]>>,
}

impl Write for MemoryDraft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Draft for MemoryDraft {
    fn seal(&mut self) -> Result<Box<dyn Read + Send>> {
        let sealed = self.sealed.insert(std::mem::take(&mut self.bytes).into());
        Ok(Box::new(Cursor::new(Arc::clone(sealed))))
    }

    /// Stricter than a disk: it refuses a draft that was never sealed, and so never checked.
    fn publish(self: Box<Self>, digest: Digest) -> Result<()> {
        let bytes = self.sealed.ok_or_else(|| io::Error::other("the draft was not sealed"))?;
        locked(&self.store.0).insert(digest, bytes);
        Ok(())
    }
}
