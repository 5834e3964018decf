//! Forgets the files outside the agent's folders that are gone for good.

use std::time::{Duration, SystemTime};

use super::Run;

/// Pi names its file before it writes it, and a disk may be unplugged for a while.
const GRACE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Keeps a stray file that exists, or whose session a restore would put back there.
pub(super) fn expire(run: &Run) {
    for path in run.notes.strays().iter().filter(|path| run.is_gone(path)) {
        let archived = run.notes.source(path).is_some_and(|note| note.archived.is_some());
        if !archived || path.parent().is_none_or(|folder| run.is_gone(folder)) {
            run.notes.expire_stray(path, SystemTime::now() - GRACE);
        }
    }
}
