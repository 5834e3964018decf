//! Turns bytes into objects and back, checking them both ways.

use std::io::{self, BufReader, ErrorKind, Read, Write};

use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};
use hoarder_domain::{Digest, Hasher, archive::Segment, replica::MAX_ADOPTED_BYTES};

use super::ports::{Draft, ObjectStore};
use crate::{Cancel, Error, Result};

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

/// Makes one object of all that `produce` feeds to its sink.
pub fn encode(
    store: &dyn ObjectStore,
    cancel: &Cancel,
    produce: impl FnOnce(Sink<'_>) -> Result<()>,
) -> Result<Verified> {
    encode_and_hash(store, cancel, produce).map(|(object, _)| object)
}

/// The same, with the hasher that has seen the object's bytes.
pub(super) fn encode_and_hash(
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

    // The same bytes have many gzip forms, and a receipt may describe the one that is there.
    if read(store, segment, cancel, &mut |_| Ok(())).is_ok() {
        return Ok((Verified { segment, draft: None }, hasher));
    }
    decode(draft.seal()?, segment.digest, Some(segment.bytes), cancel, &mut |_| Ok(()))?;
    Ok((Verified { segment, draft: Some(draft) }, hasher))
}

/// Checks a draft that holds ready-made gzip bytes against the digest that they should have.
pub(crate) fn check(
    mut draft: Box<dyn Draft>,
    digest: Digest,
    cancel: &Cancel,
) -> Result<Verified> {
    let bytes = decode(draft.seal()?, digest, None, cancel, &mut |_| Ok(()))?;
    Ok(Verified { segment: Segment { digest, bytes }, draft: Some(draft) })
}

/// Puts objects in place and makes them durable, after which a catalog may name them.
pub fn publish(store: &dyn ObjectStore, objects: Vec<Verified>) -> Result<()> {
    if objects.is_empty() {
        return Ok(());
    }
    for Verified { segment, draft } in objects {
        draft.map_or(Ok(()), |draft| draft.publish(segment.digest))?;
    }
    store.sync()
}

/// Streams an object's bytes. They are right only if this returns `Ok`.
pub fn read(
    store: &dyn ObjectStore,
    segment: Segment,
    cancel: &Cancel,
    sink: Sink<'_>,
) -> Result<()> {
    decode(store.open(segment.digest)?, segment.digest, Some(segment.bytes), cancel, sink).map(drop)
}

/// Streams an object's first bytes, which cannot be checked without the rest.
pub(crate) fn read_start(
    store: &dyn ObjectStore,
    segment: Segment,
    bytes: u64,
    cancel: &Cancel,
    sink: Sink<'_>,
) -> Result<()> {
    let corrupt = |error: io::Error| Error::ObjectCorrupt {
        digest: segment.digest,
        reason: error.to_string(),
    };
    pump(MultiGzDecoder::new(store.open(segment.digest)?), bytes, cancel, corrupt, sink).map(drop)
}

/// Streams the bytes in `gzip`, checks them against their digest and any known length, and
/// returns their length. Of an unknown length, no more is unpacked than any object may hold.
pub(crate) fn decode(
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
        // A bad sector is mended like any other corruption.
        _ if error.raw_os_error().is_some() => corrupt(format!("it cannot be read ({error})")),
        _ => Error::Store(error),
    };
    pump(MultiGzDecoder::new(gzip), limit, cancel, failed, &mut |piece| {
        hasher.update(piece);
        sink(piece)
    })?;
    if hasher.digest() != digest || bytes.is_some_and(|bytes| bytes != hasher.bytes()) {
        return Err(corrupt("its bytes have another digest".into()));
    }
    Ok(hasher.bytes())
}

/// Feeds `sink` from `reader` until it ends or `limit` bytes have passed, and says how many did.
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

/// Gives `sink` the first `bytes` of a file's segments, unchecked. Says whether all could be read.
pub(crate) fn peek_start(
    store: &dyn ObjectStore,
    segments: &[Segment],
    bytes: u64,
    cancel: &Cancel,
    sink: Sink<'_>,
) -> bool {
    pump(peek(store, segments), bytes, cancel, Error::Store, sink).is_ok_and(|read| read == bytes)
}

/// Reads from the start of a file's segments without checking them, opening each when it is reached.
pub(crate) fn peek<'a>(store: &'a dyn ObjectStore, segments: &'a [Segment]) -> BufReader<Peek<'a>> {
    BufReader::new(Peek { store, rest: segments.iter(), current: Box::new(io::empty()) })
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
