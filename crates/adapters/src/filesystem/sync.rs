//! Makes files and folders durable, as far as their disk allows.

use std::{
    collections::HashMap,
    fs::File,
    io,
    path::Path,
    sync::{Arc, LazyLock, Mutex},
};

use super::shared_sync::SharedSync;
use crate::locked;

/// On Apple's systems `fsync` only hands the bytes to the drive, and `sync_all` is `F_FULLFSYNC`, which
/// has the drive store all that it was handed. That is slow, so threads share one.
pub fn file(file: &File) -> io::Result<()> {
    static DRIVES: LazyLock<Mutex<HashMap<u64, Arc<SharedSync>>>> = LazyLock::new(Mutex::default);

    // SMB and some exFAT and FUSE disks refuse it. A plain `fsync` is the most that those offer.
    let flush = || unless_refused(file.sync_all(), || fsync(file));
    if !cfg!(target_vendor = "apple") {
        return flush();
    }
    fsync(file)?;
    let device = device(file)?;
    let drive = locked(&DRIVES).entry(device).or_default().clone();
    drive.run(flush)
}

/// Best effort: some disks cannot sync a folder, and Windows cannot open one.
pub fn folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { unless_refused(file(&File::open(folder)?), || Ok(())) } else { Ok(()) }
}

/// Runs `instead` if the disk does not support the sync. A real failure is never retried, because
/// the system may have dropped the data and would then report success.
fn unless_refused(
    synced: io::Result<()>,
    instead: impl FnOnce() -> io::Result<()>,
) -> io::Result<()> {
    synced.or_else(|error| if is_refusal(&error) { instead() } else { Err(error) })
}

#[cfg(unix)]
fn is_refusal(error: &io::Error) -> bool {
    use rustix::io::Errno;

    let refusals = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::INVAL, Errno::NOTTY, Errno::NOSYS];
    Errno::from_io_error(error).is_some_and(|errno| refusals.contains(&errno))
}

#[cfg(unix)]
fn fsync(file: &File) -> io::Result<()> {
    Ok(rustix::io::retry_on_intr(|| rustix::fs::fsync(file))?)
}

#[cfg(unix)]
fn device(file: &File) -> io::Result<u64> {
    file.metadata().map(|metadata| std::os::unix::fs::MetadataExt::dev(&metadata))
}

#[cfg(not(unix))]
fn device(_: &File) -> io::Result<u64> {
    Ok(0)
}

#[cfg(not(unix))]
fn is_refusal(_: &io::Error) -> bool {
    false
}

#[cfg(not(unix))]
fn fsync(file: &File) -> io::Result<()> {
    file.sync_all()
}

#[cfg(all(test, unix))]
mod tests {
    use rustix::io::Errno;

    use super::*;

    #[test]
    fn only_a_refusal_falls_back_to_a_plain_fsync() {
        let file = tempfile::tempfile().unwrap();
        let after = |errno: Errno| unless_refused(Err(errno.into()), || fsync(&file));
        for refusal in [Errno::NOTSUP, Errno::INVAL, Errno::NOTTY] {
            after(refusal).unwrap();
        }
        for failure in [Errno::IO, Errno::NOSPC] {
            assert_eq!(Errno::from_io_error(&after(failure).unwrap_err()), Some(failure));
        }
    }
}
