//! A suspect is an object, file or catalog that failed a check. Reports and checkpoints recheck it.

use std::{
    collections::HashSet,
    sync::{Mutex, MutexGuard, OnceLock},
};

use hoarder_domain::{Digest, archive::CatalogKey};

use super::Objects;

use crate::locked;

/// The stored suspects and this task's new ones, kept in memory in case the disk is full.
#[derive(Default)]
pub(super) struct Suspects(OnceLock<Mutex<HashSet<Digest>>>);

/// The digest under which a whole session is listed as a suspect.
pub(crate) fn suspect_digest(key: &CatalogKey) -> Digest {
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
        locked(suspects)
    }
}
