//! Records an import, and forgets stray files that are gone. A stray file is a session outside its
//! source's usual folders.

use std::time::{Duration, SystemTime};

use itertools::Itertools;

use super::{Archive, Checkpoint};
use crate::sources::Source;

/// How long a missing file is remembered. Pi names a file before writing it, and a disk may be
/// unplugged for a while.
const GRACE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

impl Archive {
    /// Records that an import has just read these files. `whole` means that it also searched every
    /// installed source and every stray file.
    pub(crate) fn record_import(&self, checkpoints: &[Checkpoint], whole: bool) {
        let read = checkpoints.iter().filter_map(|it| Some(it.saved()?.session.provider.clone()));
        let searched = self.sources.collected().filter(|source| whole && source.is_installed());
        for source in read.chain(searched.map(Source::name)).unique() {
            self.cache.mark_import(&source);
        }
        if whole {
            expire(self);
        }
    }
}

/// Forgets the stray files that are gone, unless a restore would put their session back there.
fn expire(archive: &Archive) {
    for path in archive.cache.strays().iter().filter(|path| archive.sources.is_gone(path)) {
        let archived = archive.cache.file(path).is_some_and(|cached| cached.archived.is_some());
        if !archived || path.parent().is_none_or(|folder| archive.sources.is_gone(folder)) {
            archive.cache.expire_stray(path, SystemTime::now() - GRACE);
        }
    }
}
