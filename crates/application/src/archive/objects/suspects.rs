//! Remembers what has failed a check, so that reports and checkpoints look at it again.

use std::{
    collections::HashSet,
    sync::{Mutex, MutexGuard, OnceLock, PoisonError},
};

use hoarder_domain::{Digest, archive::CatalogKey};

use super::Objects;

/// Those that were noted before the task first asked, and its own, which a full disk cannot lose.
#[derive(Default)]
pub(super) struct Suspects(OnceLock<Mutex<HashSet<Digest>>>);

/// What stands among the suspects for a session as a whole.
pub(crate) fn suspect_name(key: &CatalogKey) -> Digest {
    Digest::of(key.to_string())
}

impl Objects {
    pub(crate) fn suspects(&self) -> HashSet<Digest> {
        self.locked_suspects().clone()
    }

    pub(crate) fn is_suspect(&self, digest: Digest) -> bool {
        self.locked_suspects().contains(&digest)
    }

    pub(crate) fn add_suspect(&self, digest: Digest) {
        if self.locked_suspects().insert(digest) {
            tracing::warn!(%digest, "an object or a catalog failed its check");
            self.findings.set_suspect(digest, true);
        }
    }

    fn locked_suspects(&self) -> MutexGuard<'_, HashSet<Digest>> {
        let suspects = self.suspects.0.get_or_init(|| Mutex::new(self.findings.suspects()));
        suspects.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
