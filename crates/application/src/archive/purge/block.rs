//! Keeps a purged session out, and keeps a purge from removing what others are about to name.
//!
//! Whatever stores a session's data first holds off purges, and then asks whether the session is
//! purged. A purge writes its record and then waits for all of them, so each has either seen the
//! record or finished before the purge looks at the archive.

use std::collections::HashSet;

use hoarder_domain::{
    Digest,
    archive::{Catalog, CatalogKey, Content, SessionId, Source},
};

use crate::{
    Result,
    archive::{
        Run,
        ports::{Beginning, Header, PurgeRecord},
        stored_header,
    },
};

/// Shared by all that commit a catalog or download an object.
pub(super) const TURN: &str = "purge";

/// Shared by all that copy from the catalog `key`, so that a long upload of other sessions seldom
/// holds up a purge. There are 256 of these.
pub(super) fn turn_of(key: &CatalogKey) -> String {
    format!("{TURN}-{:.2}", Digest::of(key.name()))
}

impl Run {
    /// No purge removes anything until this is dropped.
    pub(crate) fn hold_off_purges(&self) -> Result<Box<dyn Send + Sync>> {
        self.turns.share(TURN, &self.cancel)
    }

    /// Keeps the catalog `key` from being erased until this is dropped, unless it has been purged.
    pub(crate) fn unless_purged(&self, key: &CatalogKey) -> Result<Option<Box<dyn Send + Sync>>> {
        let held = self.turns.share(&turn_of(key), &self.cancel)?;
        Ok((!self.is_purged(key)?).then_some(held))
    }

    /// Whether the catalog `key` has been purged, or is being purged.
    pub(crate) fn is_purged(&self, key: &CatalogKey) -> Result<bool> {
        Ok(self.purge_under(key)?.is_some_and(|record| record.catalogs.contains(key)))
    }

    /// Whether what would be filed under `key` is a purged session. Its project may have another id
    /// by now or on another machine, so a new catalog of that id must show that it is of another.
    pub(crate) fn is_blocked(&self, key: &CatalogKey, began: Option<Beginning>) -> Result<bool> {
        let Some(record) = self.purge_under(key)? else { return Ok(false) };
        Ok(record.catalogs.contains(key)
            || (record.may_have_begun(began) && self.catalogs.inspect(key)?.catalog.is_none()))
    }

    /// Whether a purge has removed an object of `content`.
    pub(in crate::archive) fn is_erased(
        &self,
        key: &CatalogKey,
        content: &Content,
    ) -> Result<bool> {
        for segment in &content.segments {
            if self.is_lost(key, *segment)? {
                return Ok(self.purged_objects()?.contains(&segment.digest));
            }
        }
        Ok(false)
    }

    /// The objects of all purged sessions, including those that other sessions still need.
    pub(crate) fn purged_objects(&self) -> Result<HashSet<Digest>> {
        let records =
            self.purges.names()?.into_iter().filter_map(|it| self.purges.read(&it).ok()?);
        Ok(records.flat_map(|record| record.objects).collect())
    }

    /// pi-session-hoarder named a catalog by its id, even where that is not a safe name.
    fn purge_under(&self, key: &CatalogKey) -> Result<Option<PurgeRecord>> {
        let mut names = vec![key.name().to_owned(), SessionId::pi(key.name()).safe_name()];
        names.dedup();
        for name in names {
            if let Some(record) = self.purges.read(&name)?.filter(|it| key.fits(&it.session())) {
                return Ok(Some(record));
            }
        }
        Ok(None)
    }
}

impl PurgeRecord {
    /// Whether a session with the same id may be this one.
    pub(super) fn may_have_begun(&self, began: Option<Beginning>) -> bool {
        self.beginnings.is_empty() || began.is_none_or(|it| self.beginnings.contains(&it))
    }
}

impl Beginning {
    pub(crate) fn of_header(header: &Header) -> Self {
        Self { cwd_digest: header.cwd.as_ref().map(Digest::of), started_at: header.started_at }
    }

    pub(crate) fn of_source(source: &Source) -> Self {
        Self { cwd_digest: source.cwd_digest, started_at: source.started_at }
    }

    /// What each header of an archived session said. That of a pruned, adopted one is unknown.
    pub(super) fn all(run: &Run, catalog: &Catalog) -> Vec<Self> {
        let headed = catalog.revisions().iter().filter(|it| !it.headerless);
        let recorded = headed.filter_map(|it| it.source.as_ref()).map(Self::of_source);
        let first = stored_header(run, catalog, &catalog.revisions()[0]);
        recorded.chain(first.as_ref().map(Self::of_header)).collect()
    }
}
