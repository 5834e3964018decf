//! Where each revision of a session is kept.

use std::collections::HashMap;

use hoarder_domain::archive::Catalog;

use super::Archive;
use crate::Result;

/// Which places have one revision's whole session file and the sidecars that it adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Copies {
    /// Whether this machine has all the objects. Only their presence is checked, not their content.
    pub local: bool,
    /// Whether the receipts say that the bucket has them all. `None` if no bucket is configured.
    pub remote: Option<bool>,
}

/// Where each revision is kept, oldest first.
pub fn copies(archive: &Archive, catalog: &Catalog) -> Result<Vec<Copies>> {
    let target = archive.task.settings.target.as_ref();
    let ledger = target.map(|target| archive.objects.ledger(target, catalog.key())).transpose()?;
    let is_remote = |digest| ledger.as_ref().is_some_and(|ledger| ledger.claimed(digest).is_some());
    let (mut all, mut texts) = (Vec::new(), HashMap::new());
    for revision in catalog.revisions() {
        let extended = catalog.appended_to(revision);
        let (mut local, mut remote) = extended.map_or((true, true), |base| texts[&base.number]);
        for segment in &revision.segments {
            local = local && archive.objects.has(segment.digest)?;
            remote &= is_remote(segment.digest);
        }
        texts.insert(revision.number, (local, remote));
        for segment in revision.sidecars.iter().flat_map(|sidecar| &sidecar.content.segments) {
            local = local && archive.objects.has(segment.digest)?;
            remote &= is_remote(segment.digest);
        }
        all.push(Copies { local, remote: target.map(|_| remote) });
    }
    Ok(all)
}
