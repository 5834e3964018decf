//! Catalogs and their history logs.
//!
//! The rename of the catalog is the commit. The log is appended to afterwards, so a crash can leave
//! the log behind the catalog but never ahead. The next commit brings it up to date.

use std::{
    mem,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use hoarder_application::{
    Cancel, Error, Result,
    archive::{
        objects::{self, Verified},
        ports::{Catalogs, Flaw, Inspection, ObjectStore, UnitOfWork},
    },
};
use hoarder_domain::{
    Digest,
    archive::{Catalog, CatalogKey},
    format::{self, FormatError, history::History},
};

use super::{Disk, disk::parent, locks::Held};
use crate::locked;

/// Catalogs as `catalog/<repo-id>/<name>.json`, each with a log at `history/<repo-id>/<name>.jsonl`.
#[derive(Debug)]
pub struct FsCatalogs {
    disk: Arc<Disk>,
    /// The last long catalog that was read or written. One checkpoint reads its catalog several times.
    last: Mutex<Option<Arc<Decoded>>>,
}

#[derive(Debug)]
struct Decoded {
    json: Vec<u8>,
    catalog: Catalog,
}

/// A catalog of fewer bytes is decoded each time.
const LONG: usize = 16_000;

/// The folder and file suffix of each of a catalog's two copies.
const CATALOG: (&str, &str) = ("catalog", ".json");
const HISTORY: (&str, &str) = ("history", ".jsonl");

impl FsCatalogs {
    /// The catalogs of the archive on `disk`.
    pub fn new(disk: Arc<Disk>) -> Self {
        Self { disk, last: Mutex::default() }
    }

    fn decode(&self, key: &CatalogKey, json: &[u8]) -> Result<Catalog, FormatError> {
        let last = (json.len() >= LONG).then(|| locked(&self.last).clone()).flatten();
        match last.filter(|last| last.json == json && last.catalog.key() == key) {
            Some(last) => Ok(last.catalog.clone()),
            None => {
                format::catalog::decode(key, json).inspect(|catalog| self.remember(json, catalog))
            }
        }
    }

    fn remember(&self, json: &[u8], catalog: &Catalog) {
        if json.len() >= LONG {
            *locked(&self.last) =
                Some(Arc::new(Decoded { json: json.into(), catalog: catalog.clone() }));
        }
    }

    fn path(&self, (folder, suffix): (&str, &str), key: &CatalogKey) -> PathBuf {
        self.disk.path(folder).join(format!("{key}{suffix}"))
    }

    /// Reads both copies. The log is written last, so it is read first and never seems ahead.
    fn copies(&self, key: &CatalogKey) -> Result<Copies> {
        let history = self.disk.read(&self.path(HISTORY, key))?.unwrap_or_default();
        Ok(Copies { history, catalog: self.disk.read(&self.path(CATALOG, key))? })
    }
}

impl Catalogs for FsCatalogs {
    fn keys(&self) -> Result<Vec<CatalogKey>> {
        let mut keys = Vec::new();
        for (folder, suffix) in [CATALOG, HISTORY] {
            let folder = self.disk.path(folder);
            for repository in self.disk.list(&folder, "")? {
                let Ok(id) = repository.parse() else { continue };
                let names = self.disk.list(&folder.join(repository), suffix)?;
                keys.extend(names.iter().filter_map(|name| CatalogKey::found(id, name).ok()));
            }
        }
        keys.sort_unstable();
        keys.dedup();
        Ok(keys)
    }

    fn read(&self, key: &CatalogKey) -> Result<Option<Catalog>> {
        let json = self.disk.read(&self.path(CATALOG, key))?;
        json.map(|json| self.decode(key, &json).map_err(format_error(key))).transpose()
    }

    fn inspect(&self, key: &CatalogKey) -> Result<Inspection> {
        self.copies(key)?.inspect(self, key).map_err(format_error(key))
    }

    fn begin<'a>(
        &'a self,
        key: &CatalogKey,
        objects: &'a dyn ObjectStore,
        cancel: &Cancel,
    ) -> Result<Box<dyn UnitOfWork + 'a>> {
        // Sessions share 1,024 locks, so no thread may begin a second change during one.
        let lock = self
            .disk
            .lock(&format!("session-{}", Digest::of(key.name()).number() & 1023), cancel)?;
        let copies = self.copies(key)?;
        let found = copies.inspect(self, key).map_err(format_error(key))?;
        let (key, staged) = (key.clone(), Vec::new());
        Ok(Box::new(FsWork { store: self, objects, key, copies, found, staged, _lock: lock }))
    }
}

fn format_error(key: &CatalogKey) -> impl Fn(FormatError) -> Error {
    move |error| match error {
        FormatError::Newer(version) => {
            Error::NewerFormat { what: format!("catalog {key}"), version }
        }
        FormatError::Invalid(reason) => Error::CatalogDamaged { key: key.clone(), reason },
    }
}

#[derive(PartialEq)]
struct Copies {
    catalog: Option<Vec<u8>>,
    history: Vec<u8>,
}

impl Copies {
    fn inspect(&self, store: &FsCatalogs, key: &CatalogKey) -> Result<Inspection, FormatError> {
        let log = || format::history::decode(key, &self.history);
        let damaged = |catalog, reason| Inspection { catalog, flaw: Some(Flaw::Damaged(reason)) };
        let catalog = match self.catalog.as_ref().map(|json| store.decode(key, json)) {
            Some(Ok(catalog)) => catalog,
            Some(Err(FormatError::Invalid(reason))) => return Ok(damaged(log()?.catalog, reason)),
            Some(Err(newer)) => return Err(newer),
            None if self.history.is_empty() => return Ok(Inspection { catalog: None, flaw: None }),
            None => return Ok(damaged(log()?.catalog, "the file is gone".into())),
        };

        let expected = format::history::encode(&catalog);
        if expected == self.history || (self.history.is_empty() && catalog.is_adopted()) {
            return Ok(Inspection { catalog: Some(catalog), flaw: None });
        }
        Ok(match log()? {
            History { catalog: Some(mut logged), .. }
                if !logged.revisions().iter().all(|revision| catalog.holds(revision)) =>
            {
                catalog.revisions().iter().try_for_each(|revision| logged.absorb(revision))?;
                damaged(Some(logged), "it lacks revisions that its history log has".into())
            }
            History { damage: Some(damage), .. } => {
                damaged(Some(catalog), format!("in its history log, {damage}"))
            }
            _ => Inspection { catalog: Some(catalog), flaw: Some(Flaw::SpareBehind) },
        })
    }
}

struct FsWork<'a> {
    store: &'a FsCatalogs,
    objects: &'a dyn ObjectStore,
    key: CatalogKey,
    copies: Copies,
    found: Inspection,
    staged: Vec<Verified>,
    _lock: Held,
}

impl UnitOfWork for FsWork<'_> {
    fn found(&self) -> &Inspection {
        &self.found
    }

    fn stage(&mut self, object: Verified) {
        self.staged.push(object);
    }

    fn commit(&mut self, catalog: &Catalog) -> Result<()> {
        // pi-session-hoarder takes no lock, and a network disk may not honour ours.
        let untouched = self.store.copies(&self.key)? == self.copies;
        if !untouched || *catalog.key() != self.key || !self.found.is_continued_by(catalog) {
            return Err(Error::Conflict(self.key.clone()));
        }
        objects::publish(self.objects, mem::take(&mut self.staged))?;

        let disk = &self.store.disk;
        let damaged = matches!(self.found.flaw, Some(Flaw::Damaged(_)));
        let path = self.store.path(CATALOG, &self.key);
        if damaged || self.found.catalog.as_ref() != Some(catalog) {
            let json = format::catalog::encode(catalog);
            if let Some(old) = self.copies.catalog.as_ref().filter(|old| damaged && **old != json) {
                self.save_damaged(&path, old)?;
            }
            disk.replace(&path, &json)?;
            self.store.remember(&json, catalog);
        } else if catalog.is_adopted() && self.copies.history.is_empty() {
            return Ok(());
        } else {
            disk.sync_folder(parent(&path))?;
        }

        let path = self.store.path(HISTORY, &self.key);
        if let Inspection { catalog: Some(found), flaw: None } = &self.found
            && !self.copies.history.is_empty()
        {
            return disk
                .append(&path, &format::history::encode_from(catalog, found.revisions().len()));
        }
        let log = format::history::encode(catalog);
        if let Some(rest) = log.strip_prefix(self.copies.history.as_slice()) {
            return disk.append(&path, rest);
        }
        if damaged {
            self.save_damaged(&path, &self.copies.history)?;
        }
        disk.replace(&path, &log)
    }

    /// The log is removed first, since a log without its catalog counts as damage.
    fn erase(&mut self) -> Result<()> {
        let (disk, name) = (&self.store.disk, self.key.name());
        let folder = |name| disk.path(name).join(self.key.repository().to_string());
        let mut damaged_copies = disk.list(&folder("damaged"), "")?;
        damaged_copies.retain(|file| file.rsplitn(3, '.').nth(2) == Some(name));
        disk.erase(&folder("damaged"), &damaged_copies)?;
        for (kind, suffix) in [HISTORY, CATALOG] {
            disk.erase(&folder(kind), &[format!("{name}{suffix}")])?;
        }
        Ok(())
    }
}

impl FsWork<'_> {
    /// Saves a damaged copy under `damaged/` before it is replaced.
    fn save_damaged(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let extension = path.extension().unwrap_or_default().display();
        let name = format!("damaged/{}.{}.{extension}", self.key, Digest::of(bytes).short());
        self.store.disk.replace(&self.store.disk.path(name), bytes)
    }
}
