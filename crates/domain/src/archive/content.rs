use std::ops::Range;

use crate::Digest;

/// The largest size of a new object before gzip. It keeps each upload to a single request.
pub const MAX_SEGMENT_BYTES: u64 = 32_000_000;

/// One stored object, as a piece of a session or a sidecar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Segment {
    /// The digest of the uncompressed bytes, which is the object's name.
    pub digest: Digest,
    /// The length of the uncompressed bytes.
    pub bytes: u64,
}

/// A whole file: its segments in order, and the digest of their bytes together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    /// The digest of the whole file.
    pub digest: Digest,
    /// The objects that hold the file. An empty file has none.
    pub segments: Vec<Segment>,
}

impl Content {
    /// The length of the whole file.
    pub fn bytes(&self) -> u64 {
        total_bytes(&self.segments)
    }

    /// Each segment, with its byte range in the file.
    pub fn ranges(&self) -> impl Iterator<Item = (Segment, Range<u64>)> + '_ {
        self.segments.iter().scan(0, |end, segment| {
            let start = *end;
            *end += segment.bytes;
            Some((*segment, start..*end))
        })
    }
}

pub(super) fn total_bytes(segments: &[Segment]) -> u64 {
    segments.iter().fold(0, |sum, segment| sum.saturating_add(segment.bytes))
}
