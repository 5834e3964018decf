//! Turns bytes into objects and back, checking them both ways.

mod pruned;
mod suspects;

use std::{
    collections::HashMap,
    io::{self, BufReader, ErrorKind, Read, Write},
    sync::Arc,
};

pub(crate) use suspects::suspect_digest;

use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};
use hoarder_domain::{Digest, Hasher, Time, archive::Segment, replica::MAX_ADOPTED_BYTES};
use itertools::Itertools;

use super::ports::{Draft, Findings, ObjectStore, Receipts};
use crate::{Cancel, Error, Result, Task, memo::Once};

/// On sessions this comes within 8% of the size of `gzip -6`, in much less time.
const LEVEL: Compression = Compression::new(3);

/// Receives a stream, a piece at a time.
pub type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// Proof that an object was decoded and re-hashed after it was stored.
pub struct Verified {
    segment: Segment,
    /// Absent when the store already holds the same bytes, intact.
    draft: Option<Box<dyn Draft>>,
}

impl Verified {
    /// The object's name and length.
    pub fn segment(&self) -> Segment {
        self.segment
    }
}

/// The archive's objects, and what is known about those that are damaged or only in a bucket.
pub(crate) struct Objects {
    task: Arc<Task>,
    pub store: Arc<dyn ObjectStore>,
    pub receipts: Arc<dyn Receipts>,
    pub findings: Arc<dyn Findings>,
    suspects: suspects::Suspects,
    pruned: pruned::ReceiptCache,
    synced: Once<()>,
}

impl Objects {
    pub(crate) fn new(
        task: Arc<Task>,
        store: Arc<dyn ObjectStore>,
        receipts: Arc<dyn Receipts>,
        findings: Arc<dyn Findings>,
    ) -> Self {
        let (suspects, pruned, synced) = Default::default();
        Self { task, store, receipts, findings, suspects, pruned, synced }
    }

    /// Streams an object's bytes. Trust them only if this returns `Ok`.
    pub(crate) fn read(&self, segment: Segment, sink: Sink<'_>) -> Result<()> {
        read(&*self.store, segment, &self.task.cancel, sink)
    }

    /// Streams an object's first bytes, which cannot be checked without the rest.
    pub(crate) fn read_start(&self, segment: Segment, bytes: u64, sink: Sink<'_>) -> Result<()> {
        let digest = segment.digest;
        let corrupt = |error: io::Error| Error::ObjectCorrupt { digest, reason: error.to_string() };
        let decoded = MultiGzDecoder::new(self.store.open(digest)?);
        pump(decoded, bytes, &self.task.cancel, corrupt, sink).map(drop)
    }

    /// Streams a file's first `bytes` to `sink`, unchecked. Returns whether all could be read.
    pub(crate) fn peek_start(&self, segments: &[Segment], bytes: u64, sink: Sink<'_>) -> bool {
        pump(self.peek(segments), bytes, &self.task.cancel, Error::Store, sink)
            .is_ok_and(|read| read == bytes)
    }

    /// Reads from the start of a file's segments without checking them, opening each when it is reached.
    pub(crate) fn peek<'a>(&'a self, segments: &'a [Segment]) -> BufReader<Peek<'a>> {
        let current = Box::new(io::empty());
        BufReader::new(Peek { store: &*self.store, rest: segments.iter(), current })
    }

    pub(crate) fn check(&self, segment: Segment) -> Result<()> {
        self.read(segment, &mut |_| Ok(()))
    }

    /// Checks an object's stored bytes against its digest and any known length. Returns its length.
    pub(crate) fn check_gzip(
        &self,
        gzip: impl Read,
        digest: Digest,
        bytes: Option<u64>,
    ) -> Result<u64> {
        decode(gzip, digest, bytes, &self.task.cancel, &mut |_| Ok(()))
    }

    /// Checks bytes that are already gzipped, and stores them unchanged and durably.
    pub(crate) fn store_gzip(
        &self,
        gzip: &[u8],
        digest: Digest,
        bytes: Option<u64>,
    ) -> Result<Segment> {
        let mut draft = self.store.draft()?;
        draft.write_all(gzip)?;
        let segment = Segment { digest, bytes: self.check_gzip(draft.seal()?, digest, bytes)? };
        publish(&*self.store, vec![Verified { segment, draft: Some(draft) }]).map(|()| segment)
    }

    pub(crate) fn encode(
        &self,
        produce: impl FnOnce(Sink<'_>) -> Result<()>,
    ) -> Result<(Verified, Hasher)> {
        encode(&*self.store, &self.task.cancel, produce)
    }

    /// When the last full verification began. It covered every session archived before then.
    pub(crate) fn verified_at(&self) -> Option<Time> {
        self.findings.coverage()?.verified_at
    }

    /// The stored size of each local object.
    pub(crate) fn sizes(&self) -> Result<HashMap<Digest, u64>> {
        let size =
            |digest: &Digest| Ok(self.store.stored_bytes(*digest)?.map(|bytes| (*digest, bytes)));
        self.task.each(&self.store.list()?, size)?.into_iter().flatten_ok().collect()
    }

    /// Syncs the store before this task relies on objects that were already there, because the
    /// process that wrote them may have died before its own sync.
    pub(crate) fn sync_found(&self) -> Result<()> {
        self.synced.get(|| self.store.sync()).copied()
    }
}

/// Makes one object from the bytes that `produce` writes to its sink. Also returns their hasher.
pub fn encode(
    store: &dyn ObjectStore,
    cancel: &Cancel,
    produce: impl FnOnce(Sink<'_>) -> Result<()>,
) -> Result<(Verified, Hasher)> {
    let mut hasher = Hasher::default();
    let mut encoder = GzEncoder::new(store.draft()?, LEVEL);
    produce(&mut |bytes| {
        hasher.update(bytes);
        Ok(encoder.write_all(bytes)?)
    })?;
    let mut draft = encoder.finish()?;
    let segment = Segment { digest: hasher.digest(), bytes: hasher.bytes() };

    // Keep an intact object: gzip output can vary, and a receipt may describe the stored one.
    if read(store, segment, cancel, &mut |_| Ok(())).is_ok() {
        return Ok((Verified { segment, draft: None }, hasher));
    }
    decode(draft.seal()?, segment.digest, Some(segment.bytes), cancel, &mut |_| Ok(()))?;
    Ok((Verified { segment, draft: Some(draft) }, hasher))
}

/// Streams an object's bytes. Trust them only if this returns `Ok`.
pub fn read(
    store: &dyn ObjectStore,
    segment: Segment,
    cancel: &Cancel,
    sink: Sink<'_>,
) -> Result<()> {
    decode(store.open(segment.digest)?, segment.digest, Some(segment.bytes), cancel, sink).map(drop)
}

/// All the bytes that `read` streams.
pub(crate) fn read_all(read: impl FnOnce(Sink<'_>) -> Result<()>) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    read(&mut |bytes| Ok(all.write_all(bytes)?)).map(|()| all)
}

/// Puts objects in place and makes them durable. Only then may a catalog refer to them.
pub fn publish(store: &dyn ObjectStore, objects: Vec<Verified>) -> Result<()> {
    if objects.is_empty() {
        return Ok(());
    }
    for Verified { segment, draft } in objects {
        draft.map_or(Ok(()), |draft| draft.publish(segment.digest))?;
    }
    store.sync()
}

/// Decompresses `gzip` into `sink`, checks the digest and any known length, and returns the length.
/// If the length is unknown, it stops at the most that any object may hold.
fn decode(
    gzip: impl Read,
    digest: Digest,
    bytes: Option<u64>,
    cancel: &Cancel,
    sink: Sink<'_>,
) -> Result<u64> {
    let corrupt = |reason: String| Error::ObjectCorrupt { digest, reason };
    let mut hasher = Hasher::default();
    let limit = bytes.unwrap_or(MAX_ADOPTED_BYTES).saturating_add(1);
    let failed = |error: io::Error| match error.kind() {
        ErrorKind::InvalidData | ErrorKind::InvalidInput | ErrorKind::UnexpectedEof => {
            corrupt(format!("its gzip does not decode ({error})"))
        }
        // A bad sector is repaired like any other corruption.
        _ if error.raw_os_error().is_some() => corrupt(format!("it cannot be read ({error})")),
        _ => Error::Store(error),
    };
    pump(MultiGzDecoder::new(gzip), limit, cancel, failed, &mut |piece| {
        hasher.update(piece);
        sink(piece)
    })?;
    if hasher.digest() != digest || bytes.is_some_and(|bytes| bytes != hasher.bytes()) {
        return Err(corrupt("its content does not match its digest".into()));
    }
    Ok(hasher.bytes())
}

/// Copies up to `limit` bytes from `reader` to `sink`, and returns how many were copied.
pub(crate) fn pump(
    reader: impl Read,
    limit: u64,
    cancel: &Cancel,
    failed: impl FnOnce(io::Error) -> Error,
    sink: Sink<'_>,
) -> Result<u64> {
    let mut buffer = vec![0; limit.min(128 * 1024) as usize];
    let mut reader = reader.take(limit);
    loop {
        cancel.check()?;
        match reader.read(&mut buffer) {
            Ok(0) => return Ok(limit - reader.limit()),
            Ok(length) => sink(&buffer[..length])?,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(failed(error)),
        }
    }
}

pub(crate) struct Peek<'a> {
    store: &'a dyn ObjectStore,
    rest: std::slice::Iter<'a, Segment>,
    current: Box<dyn Read>,
}

impl Read for Peek<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.current.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            let Some(next) = self.rest.next() else { return Ok(0) };
            let gzip = self.store.open(next.digest).map_err(io::Error::other)?;
            self.current = Box::new(MultiGzDecoder::new(gzip).take(next.bytes));
        }
    }
}
