use std::{
    collections::{HashMap, HashSet},
    mem,
    sync::{Arc, Mutex},
    time::Duration,
};

use hoarder_application::{
    Cancel, Error, Result,
    archive::{
        objects::{self, Verified},
        ports::{Catalogs, Inspection, ObjectStore, UnitOfWork},
    },
};
use hoarder_domain::archive::{Catalog, CatalogKey};

use crate::locked;

/// Catalogs in a map, which clones share.
#[derive(Clone, Debug, Default)]
pub struct MemoryCatalogs {
    catalogs: Arc<Mutex<HashMap<CatalogKey, Catalog>>>,
    held: Arc<Mutex<HashSet<CatalogKey>>>,
}

impl Catalogs for MemoryCatalogs {
    fn keys(&self) -> Result<Vec<CatalogKey>> {
        Ok(locked(&self.catalogs).keys().cloned().collect())
    }

    fn read(&self, key: &CatalogKey) -> Result<Option<Catalog>> {
        Ok(locked(&self.catalogs).get(key).cloned())
    }

    fn begin<'a>(
        &'a self,
        key: &CatalogKey,
        objects: &'a dyn ObjectStore,
        cancel: &Cancel,
    ) -> Result<Box<dyn UnitOfWork + 'a>> {
        while !locked(&self.held).insert(key.clone()) {
            cancel.sleep(Duration::from_millis(1))?;
        }
        let found = Inspection { catalog: locked(&self.catalogs).get(key).cloned(), flaw: None };
        Ok(Box::new(MemoryWork { store: self, objects, key: key.clone(), found, staged: vec![] }))
    }
}

struct MemoryWork<'a> {
    store: &'a MemoryCatalogs,
    objects: &'a dyn ObjectStore,
    key: CatalogKey,
    found: Inspection,
    staged: Vec<Verified>,
}

impl UnitOfWork for MemoryWork<'_> {
    fn found(&self) -> &Inspection {
        &self.found
    }

    fn stage(&mut self, object: Verified) {
        self.staged.push(object);
    }

    fn commit(&mut self, catalog: &Catalog) -> Result<()> {
        let untouched = self.store.read(&self.key)? == self.found.catalog;
        if !untouched || *catalog.key() != self.key || !self.found.is_continued_by(catalog) {
            return Err(Error::Conflict(self.key.clone()));
        }
        objects::publish(self.objects, mem::take(&mut self.staged))?;
        locked(&self.store.catalogs).insert(self.key.clone(), catalog.clone());
        Ok(())
    }

    fn erase(&mut self) -> Result<()> {
        locked(&self.store.catalogs).remove(&self.key);
        Ok(())
    }
}

impl Drop for MemoryWork<'_> {
    fn drop(&mut self) {
        locked(&self.store.held).remove(&self.key);
    }
}
