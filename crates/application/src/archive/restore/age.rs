//! Keeps an agent that deletes old files from deleting those of a restored session.

use std::{path::PathBuf, time::SystemTime};

use hoarder_domain::Time;

use crate::{Result, archive::Archive, sources::Source};

/// Agents go on with the session that was written last, so a file keeps its time. If its agent
/// would delete it for that, it gets one second of age for each day, which keeps the order.
pub fn time_to_keep(source: &dyn Source, written: Time) -> Time {
    let now = Time::from(SystemTime::now()).millis();
    match source.resumer().habits().deletes_old_files {
        true => Time::from_millis(now - 1000 - (now - written.millis()).max(0) / 86_400),
        false => written,
    }
}

/// Has an agent that deletes old files keep these, which a restore found in place.
pub fn keep(archive: &Archive, source: &dyn Source, files: &[PathBuf]) -> Result<()> {
    for path in files.iter().filter(|_| source.resumer().habits().deletes_old_files) {
        let Some(written) = archive.sources.stamp(path)?.map(|stamp| stamp.modified_at()) else {
            continue;
        };
        // A day's difference is no matter, and the file may be in use.
        if time_to_keep(source, written).millis() - written.millis() > 86_400_000 {
            archive.sources.files.set_modified(path, time_to_keep(source, written))?;
        }
    }
    Ok(())
}
