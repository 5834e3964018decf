//! Blocks purged sessions, and keeps a purge from removing objects that a commit is about to use.
//!
//! A writer first takes a shared lock, and then checks whether its session is purged. A purge
//! writes its record and then takes the lock exclusively. So every writer has either seen the
//! record or finished before the purge looks at the archive.

use std::{collections::HashSet, sync::Arc};

use hoarder_domain::{
    Digest,
    archive::{Catalog, CatalogKey, Content, FileInfo, SessionId},
};

use super::{
    Archive,
    ports::{Beginning, KnownNotice, PurgeNotice, PurgeRecord, PurgeRecords},
    stored_header,
};
use crate::{Lock, Locks, OrLog, Result, Task, memo::Once, sources::Header};

/// The lock that anything shares while it commits a catalog or downloads an object.
const LOCK: &str = "purge";

/// The lock that anything shares while it copies from the catalog `key`. Catalogs are spread over
/// 256 such locks, so that a long upload of other sessions seldom delays a purge.
fn lock_of(key: &CatalogKey) -> String {
    format!("{LOCK}-{:.2}", Digest::of(key.name()))
}

/// The purged sessions, and the locks between a purge and all other work.
pub(crate) struct Purges {
    pub task: Arc<Task>,
    pub records: Arc<dyn PurgeRecords>,
    pub locks: Arc<dyn Locks>,
    pub notices: Once<Vec<KnownNotice>>,
}

impl Purges {
    /// No purge removes anything until the lock is dropped.
    pub(crate) fn lock_shared(&self) -> Result<Lock> {
        self.locks.lock_shared(LOCK, &self.task.cancel)
    }

    /// Keeps the catalog `key` from being erased until the lock is dropped. Returns `None` if it
    /// has been purged.
    pub(crate) fn unless_purged(&self, key: &CatalogKey) -> Result<Option<Lock>> {
        let lock = self.locks.lock_shared(&lock_of(key), &self.task.cancel)?;
        Ok((!self.is_purged(key)?).then_some(lock))
    }

    /// For a purge: waits for all work that began before `record` was written, and blocks new work.
    pub(crate) fn lock_out_others(&self, record: &PurgeRecord) -> Result<Lock> {
        for key in &record.catalogs {
            drop(self.locks.lock(&lock_of(key), &self.task.cancel)?);
        }
        self.locks.lock(LOCK, &self.task.cancel)
    }

    /// Whether the catalog `key` has been purged, or is being purged.
    pub(crate) fn is_purged(&self, key: &CatalogKey) -> Result<bool> {
        Ok(self.record_for(key)?.is_some_and(|record| record.catalogs.contains(key)))
    }

    /// The notices that the user has not lifted, as they were when this task first asked.
    pub(crate) fn in_force(&self) -> Result<impl Iterator<Item = &PurgeNotice>> {
        Ok(self.known()?.iter().filter(|known| !known.lifted).map(|known| &known.notice))
    }

    pub(crate) fn known(&self) -> Result<&[KnownNotice]> {
        Ok(self.notices.get(|| self.records.notices())?)
    }

    /// The notice of a session's purge, unless a machine has undone that by keeping its copy.
    pub(crate) fn notice_about(
        &self,
        key: &CatalogKey,
        began: Option<Beginning>,
    ) -> Result<Option<&KnownNotice>> {
        Ok(self.known()?.iter().find(|it| !it.notice.kept && it.notice.covers(key, began)))
    }

    /// Whether a notice says that the catalog `key` was purged. It is then neither uploaded nor
    /// given to an agent, but stays in the archive until the user purges it here too.
    pub(crate) fn is_announced(&self, key: &CatalogKey) -> Result<bool> {
        Ok(self.in_force()?.any(|notice| notice.catalogs.contains(key)))
    }

    /// The catalogs for which [`Self::is_announced`] holds.
    pub(crate) fn announced(&self) -> Result<Vec<CatalogKey>> {
        Ok(self.in_force()?.flat_map(|notice| notice.catalogs.clone()).collect())
    }

    /// The objects of all purged sessions, including those that other sessions still need.
    pub(crate) fn objects(&self) -> Result<HashSet<Digest>> {
        let read = |name: String| self.records.read(&name).or_log("read the record of a purge")?;
        Ok(self.records.names()?.into_iter().filter_map(read).flat_map(|it| it.objects).collect())
    }

    /// The record for `key`. Two names are tried, because pi-session-hoarder named a catalog by its
    /// raw id even where that is not a safe name.
    fn record_for(&self, key: &CatalogKey) -> Result<Option<PurgeRecord>> {
        let mut names = vec![key.name().to_owned(), SessionId::pi(key.name()).safe_name()];
        names.dedup();
        for name in names {
            if let Some(record) = self.records.read(&name)?.filter(|it| key.fits(&it.session())) {
                return Ok(Some(record));
            }
        }
        Ok(None)
    }
}

impl Archive {
    /// Whether `key` is for a purged session. A project's id can change or differ between machines,
    /// so a new catalog with that session id is blocked too, unless it `began` differently.
    pub(crate) fn is_blocked(&self, key: &CatalogKey, began: Option<Beginning>) -> Result<bool> {
        let Some(record) = self.purges.record_for(key)? else { return Ok(false) };
        Ok(record.catalogs.contains(key)
            || (record.may_have_begun(began) && self.catalogs.inspect(key)?.catalog.is_none()))
    }

    /// Whether a session is not to be downloaded, because this machine or another has purged it.
    pub(crate) fn stays_out(&self, key: &CatalogKey, began: Option<Beginning>) -> Result<bool> {
        Ok(self.is_blocked(key, began)? || self.purges.in_force()?.any(|it| it.covers(key, began)))
    }

    /// The sessions that were purged on another machine, and that this one still has.
    pub(crate) fn purged_elsewhere(&self) -> Result<Vec<PurgeNotice>> {
        Ok(self.purges.in_force()?.filter(|notice| self.has_copy(notice)).cloned().collect())
    }

    /// Whether the archive has the session that `notice` is about.
    pub(crate) fn has_copy(&self, notice: &PurgeNotice) -> bool {
        notice.catalogs.iter().any(|key| !matches!(self.catalogs.read(key), Ok(None)))
    }

    /// The sessions that searches, memory and `restore --all` leave out.
    pub(crate) fn hidden(&self) -> Result<Vec<CatalogKey>> {
        Ok([self.decisions.deleted()?, self.purges.announced()?].concat())
    }

    /// Whether a purge has removed an object of `content`.
    pub(super) fn is_erased(&self, key: &CatalogKey, content: &Content) -> Result<bool> {
        for segment in &content.segments {
            if self.objects.is_lost(key, *segment)? {
                return Ok(self.purges.objects()?.contains(&segment.digest));
            }
        }
        Ok(false)
    }
}

impl PurgeRecord {
    /// Whether a session with the same id and this beginning may be the purged one.
    pub(crate) fn may_have_begun(&self, began: Option<Beginning>) -> bool {
        self.beginnings.is_empty() || began.is_none_or(|began| self.beginnings.contains(&began))
    }
}

impl PurgeNotice {
    /// Whether `key` is for the purged session, which another machine may file under another
    /// project.
    pub(crate) fn covers(&self, key: &CatalogKey, began: Option<Beginning>) -> bool {
        self.catalogs.contains(key)
            || (key.fits(&self.session()) && began.is_some_and(|it| self.beginnings.contains(&it)))
    }

    /// A sentence that says what happened, and what the user can do.
    pub fn explained(&self) -> String {
        let Self { session_id: id, machine, .. } = self;
        let name = super::shell::session_argument(id);
        format!(
            "session {id} was purged on {machine}, so it is no longer uploaded, found by `search` or \
             given to agents. `hoarder purge {name}` erases the copy here, and `hoarder purge --unblock \
             {name}` keeps it"
        )
    }
}

impl Beginning {
    pub(crate) fn of_header(header: &Header) -> Self {
        Self { cwd_digest: header.cwd.as_ref().map(Digest::of), started_at: header.started_at }
    }

    pub(crate) fn of_file_info(source: &FileInfo) -> Self {
        Self { cwd_digest: source.cwd_digest, started_at: source.started_at }
    }

    /// The beginning in each of a session's headers. Empty if pi-session-hoarder archived the
    /// session and its header is pruned.
    pub(crate) fn all(archive: &Archive, catalog: &Catalog) -> Vec<Self> {
        let headed = catalog.revisions().iter().filter(|revision| !revision.headerless);
        let recorded = headed.filter_map(|it| it.source.as_ref()).map(Self::of_file_info);
        let first = stored_header(archive, catalog, &catalog.revisions()[0]);
        recorded.chain(first.as_ref().map(Self::of_header)).collect()
    }
}
