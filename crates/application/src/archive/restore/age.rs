//! Keeps an agent that deletes old files from deleting those of a restored session.

use std::{path::PathBuf, time::SystemTime};

use hoarder_domain::Time;

use crate::{Result, archive::Archive, sources::Source};

/// The mtime for a restored file. Agents resume the newest session, so this is normally the
/// original mtime. If the agent deletes old files, each day of age becomes a second, so that the
/// files look recent but keep their order.
pub fn restored_mtime(source: &dyn Source, written: Time) -> Time {
    let now = Time::from(SystemTime::now()).millis();
    match source.resumer().habits().deletes_old_files {
        true => Time::from_millis(now - 1000 - (now - written.millis()).max(0) / 86_400),
        false => written,
    }
}

/// Updates the mtime of files that a restore found in place, if their agent deletes old files.
pub fn refresh_mtimes(archive: &Archive, source: &dyn Source, files: &[PathBuf]) -> Result<()> {
    for path in files.iter().filter(|_| source.resumer().habits().deletes_old_files) {
        let Some(stamp) = archive.sources.stamp(path)? else { continue };
        let written = stamp.modified_at();
        // Ignore a difference of up to a day, since the file may be in use.
        if restored_mtime(source, written).millis() - written.millis() > 86_400_000 {
            archive.sources.files.set_modified(path, restored_mtime(source, written))?;
        }
    }
    Ok(())
}
