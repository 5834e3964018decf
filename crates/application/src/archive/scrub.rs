//! Verifies the archive a few sessions at a time, so that all of it is read about once a month.

use std::time::SystemTime;

use hoarder_domain::{Time, archive::CatalogKey};

use super::{Archive, ports::Coverage, suspect_digest};
use crate::{Result, archive};

const PASS_MILLIS: i64 = 30 * 24 * 60 * 60 * 1000;
/// The length of a pass, in the units of [`position_in_pass`].
const WHOLE: u64 = 1 << 32;
/// Progress is saved after this many sessions, so an interruption repeats at most that many.
const BATCH: usize = 16;

/// Verifies the sessions that are due, and records any damage as suspects.
pub fn scrub(archive: &Archive) -> Result<()> {
    let mut keys = archive.keys()?;
    if keys.is_empty() {
        return Ok(());
    }
    let now = Time::from(SystemTime::now());
    let known = archive.objects.findings.coverage().filter(|coverage| coverage.began <= now);
    let mut coverage = known.unwrap_or(Coverage { verified_at: None, began: now, done: 0 });
    let due = due(&coverage, now);
    keys.retain(|key| (coverage.done..due).contains(&position_in_pass(key)));
    keys.sort_by_cached_key(position_in_pass);
    for batch in keys.chunks(BATCH) {
        for key in batch {
            archive::verify_session(archive, key);
            archive.task.cancel.check()?;
            coverage.done = position_in_pass(key);
        }
        archive.objects.findings.set_coverage(&coverage);
    }
    if due == WHOLE {
        archive.objects.findings.set_coverage(&Coverage::after_pass(coverage.began));
    } else if !keys.is_empty() {
        archive.objects.findings.set_coverage(&Coverage { done: due, ..coverage });
    }
    Ok(())
}

/// How far the pass should be by `now`. An archive that was never verified is due in full at once.
fn due(coverage: &Coverage, now: Time) -> u64 {
    let elapsed = (now.millis() - coverage.began.millis()).clamp(0, PASS_MILLIS).cast_unsigned();
    match coverage.verified_at {
        Some(_) => elapsed * WHOLE / PASS_MILLIS.cast_unsigned(),
        None => WHOLE,
    }
}

/// A session's position in a pass, which does not change as others are added or removed.
fn position_in_pass(key: &CatalogKey) -> u64 {
    suspect_digest(key).number().cast_unsigned() >> 32
}
