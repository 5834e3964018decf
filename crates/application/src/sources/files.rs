use std::{
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use hoarder_domain::Time;
use serde::{Deserialize, Serialize};

use super::{SessionFolder, SidecarRef};
use crate::Result;

/// The sources' files. Nothing here can replace a file or change its existing bytes.
pub trait Files: Send + Sync {
    /// The files in `folder`, or `folder` itself if it is a file, with an error for each part
    /// that cannot be read.
    fn walk(&self, folder: &SessionFolder) -> Vec<Result<PathBuf>>;

    /// The state of whatever is at `path`, without opening it.
    fn stamp(&self, path: &Path) -> Result<Option<Stamp>>;

    /// Opens a regular file. A `.jsonl.zst` reads as what it unpacks to.
    fn open(&self, path: &Path) -> Result<Box<dyn SourceFile>>;

    /// The length of a file that [`Files::open_sidecar`] would open.
    fn sidecar_bytes(&self, sidecar: &SidecarRef) -> Result<u64, Refusal>;

    /// Opens a regular file that this user owns and that is not a link. It must be directly in a
    /// temp folder, or below `sidecar.within` with no link on the way.
    fn open_sidecar(&self, sidecar: &SidecarRef) -> Result<Box<dyn SourceFile>, Refusal>;

    /// Sets the time at which a file was last written.
    fn set_modified(&self, path: &Path, modified_at: Time) -> Result<()>;

    /// Deletes a session file that the user has asked to be deleted.
    fn delete(&self, path: &Path) -> Result<()>;

    /// Starts a private file in `folder`, which is created if need be.
    fn create(&self, folder: &Path) -> Result<Box<dyn NewFile>>;
}

/// An open file that its agent may still be writing.
pub trait SourceFile: Read + Seek {
    /// Its state now.
    fn stamp(&self) -> io::Result<Stamp>;

    /// How many bytes can be read from the file, given its `stamp`.
    fn length(&mut self, stamp: Stamp) -> io::Result<u64> {
        Ok(stamp.bytes)
    }
}

/// A file being restored. Dropping it leaves nothing behind.
pub trait NewFile: Write {
    /// Makes the file durable at `path`, in its folder. Returns false if that name is taken.
    fn publish(&mut self, path: &Path, modified_at: Time) -> Result<bool>;

    /// Durably appends it to the file at `path`. Returns false, and writes nothing, if that file's
    /// stamp is no longer `seen`. An interruption can leave it partly appended.
    fn append_to(&mut self, path: &Path, seen: Stamp, modified_at: Time) -> Result<bool>;
}

/// A file's state. Two equal stamps mean that the file has not changed since the first stamp
/// stopped being [racy](Stamp::racy_for).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    /// Its length.
    pub bytes: u64,
    /// When it was last written, in nanoseconds since the Unix epoch.
    pub modified: i64,
    /// When its inode last changed. Unlike `modified`, a program cannot set this.
    pub changed: i64,
    /// Its inode's number.
    pub inode: u64,
}

impl Stamp {
    /// File times come from a clock that ticks every 16 ms at worst. On Linux it ticks every 10 ms,
    /// and a file system may round by another 10 ms.
    const TICK: i64 = 20_000_000;
    /// FAT keeps even seconds, and HFS+ whole ones.
    const COARSE_TICK: i64 = 2_000_000_000 + Self::TICK;

    /// The stamp of a session in a container. `version` is any number that changes with the
    /// session, such as its count of rows or a hash of their times.
    pub fn of_version(modified_at: Time, version: u64) -> Self {
        let modified = modified_at.millis().saturating_mul(1_000_000);
        Self { bytes: 0, modified, changed: modified, inode: version }
    }

    /// For how long after `now` a write could leave these times unchanged, and go unnoticed.
    pub fn racy_for(&self, now: SystemTime) -> Duration {
        let now = now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos();
        let left = |time: i64| {
            let tick = if time % 1_000_000_000 == 0 { Self::COARSE_TICK } else { Self::TICK };
            let age = i64::try_from(now).unwrap_or(i64::MAX).saturating_sub(time);
            if (-tick..tick).contains(&age) { (tick - age).cast_unsigned() } else { 0 }
        };
        Duration::from_nanos(left(self.modified).max(left(self.changed)))
    }

    /// When the file was last written.
    pub fn modified_at(&self) -> Time {
        Time::from_millis(self.modified / 1_000_000)
    }
}

/// Why a sidecar was not read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Refusal {
    #[error("it is gone")]
    Missing,
    #[error("it is not named like an agent's output file")]
    Name,
    #[error("it is not directly in a temp folder")]
    Folder,
    #[error("it is reached through a link")]
    LinkedFolder,
    #[error("it is a link")]
    Link,
    #[error("it is not a regular file")]
    Irregular,
    #[error("it belongs to another user")]
    Owner,
    #[error("it is larger than the limit of 4 GB")]
    TooLarge,
    #[error("{0}")]
    Unreadable(String),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_is_racy_until_its_clock_has_ticked() {
        // All in milliseconds: the two times, now, and what is left.
        for (modified, changed, now, left) in [
            (9_001, 9_001, 9_006, 15),
            (9_001, 9_001, 9_021, 0),
            (1_001, 9_001, 9_006, 15),
            (8_000, 8_000, 9_500, 520),
            (8_000, 8_000, 10_020, 0),
            (99_001, 1_001, 9_006, 0),
        ] {
            let (modified, changed) = (modified * 1_000_000, changed * 1_000_000);
            let stamp = Stamp { bytes: 1, modified, changed, inode: 1 };
            let now = SystemTime::UNIX_EPOCH + Duration::from_millis(now);
            assert_eq!(stamp.racy_for(now), Duration::from_millis(left), "{stamp:?}");
        }
    }
}
