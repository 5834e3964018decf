use hoarder_domain::archive::{Catalog, CatalogKey};

use super::ObjectStore;
use crate::{Cancel, Error, Result, archive::objects::Verified};

/// Keeps each session's catalog. Calls may block.
pub trait Catalogs: Send + Sync {
    /// The key of every session, in any order, including those whose catalog is damaged.
    fn keys(&self) -> Result<Vec<CatalogKey>>;

    /// The last committed catalog. It never waits for a unit of work.
    fn read(&self, key: &CatalogKey) -> Result<Option<Catalog>>;

    /// Reads every copy that the store keeps of a catalog, and reports what is wrong with them.
    fn inspect(&self, key: &CatalogKey) -> Result<Inspection> {
        Ok(Inspection { catalog: self.read(key)?, flaw: None })
    }

    /// Takes the session's cross-process lock, waiting until it is free or `cancel` is triggered.
    /// Hoarder never holds two of these on one thread, so sessions may share a lock.
    fn begin<'a>(
        &'a self,
        key: &CatalogKey,
        objects: &'a dyn ObjectStore,
        cancel: &Cancel,
    ) -> Result<Box<dyn UnitOfWork + 'a>>;
}

/// One checkpoint's transaction. Dropping it rolls it back and frees the lock.
pub trait UnitOfWork {
    /// The catalog as it was when the lock was taken.
    fn found(&self) -> &Inspection;

    /// Adds an object, which stays invisible until the commit.
    fn stage(&mut self, object: Verified);

    /// Publishes the staged objects with [`publish`](crate::archive::objects::publish), and only
    /// then stores `catalog`, which repairs any flaw. All of it is durable on return.
    ///
    /// Fails with [`Error::Conflict`] if the stored catalog has changed since the lock was taken,
    /// or if `catalog` does not begin with all of its revisions. A unit of work commits only once,
    /// and holds the lock until it is dropped.
    fn commit(&mut self, catalog: &Catalog) -> Result<()>;

    /// Removes every copy of the catalog, but no object. The removal is durable on return, and an
    /// interruption leaves the catalog either readable or gone. Only a purge calls this.
    ///
    /// By default it fails with [`Error::CannotErase`], and so does a purge.
    fn erase(&mut self) -> Result<()> {
        Err(Error::CannotErase)
    }
}

/// All that a store knows about one catalog.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inspection {
    /// Every revision that could be read.
    pub catalog: Option<Catalog>,
    /// What the next commit would repair.
    pub flaw: Option<Flaw>,
}

impl Inspection {
    /// Whether committing `next` would keep every revision that was found.
    pub fn is_continued_by(&self, next: &Catalog) -> bool {
        self.catalog.as_ref().is_none_or(|found| next.revisions().starts_with(found.revisions()))
    }
}

/// Something wrong with the copies of a catalog.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// The spare copy (the history log) lacks the newest revisions after a crash. Not damage.
    SpareBehind,
    /// A copy is corrupt or gone, for the reason given.
    Damaged(String),
}
