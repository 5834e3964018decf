//! Catalogs and their history logs.
//!
//! The commit is the rename of the catalog, or the end of a line added to a long one. The log is
//! appended to afterwards, so a crash can leave it behind the catalog but never ahead. The next
//! commit brings it up to date.

use std::{
    collections::BTreeMap,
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
    format::{self, FormatError, catalog::is_long, history::History},
};
use itertools::Itertools;
use memchr::memchr;

use super::{Disk, disk::parent, locks::Held};
use crate::locked;

/// Catalogs as `catalog/<repo-id>/<name>.json`, each with a log at `history/<repo-id>/<name>.jsonl`.
#[derive(Debug)]
pub struct FsCatalogs {
    disk: Arc<Disk>,
    /// The last large catalog that was read or written. One checkpoint reads its catalog several times.
    last: Mutex<Option<Arc<Decoded>>>,
}

#[derive(Debug)]
struct Decoded {
    json: Vec<u8>,
    catalog: Catalog,
}

/// A catalog of fewer bytes is not long, and is quick to decode.
const LARGE: usize = 16_000;

/// The folder and file suffix of each of a catalog's two copies.
const CATALOG: (&str, &str) = ("catalog", ".json");
const HISTORY: (&str, &str) = ("history", ".jsonl");

impl FsCatalogs {
    /// The catalogs of the archive on `disk`.
    pub fn new(disk: Arc<Disk>) -> Self {
        Self { disk, last: Mutex::default() }
    }

    fn decode(&self, key: &CatalogKey, json: &[u8]) -> Result<Catalog, FormatError> {
        let last = (json.len() >= LARGE).then(|| locked(&self.last).clone()).flatten();
        match last.filter(|last| last.json == json && last.catalog.key() == key) {
            Some(last) => Ok(last.catalog.clone()),
            None => {
                format::catalog::decode(key, json).inspect(|catalog| self.remember(json, catalog))
            }
        }
    }

    fn remember(&self, json: impl AsRef<[u8]> + Into<Vec<u8>>, catalog: &Catalog) {
        if json.as_ref().len() >= LARGE {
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
        let mut by_repository = BTreeMap::<Digest, Vec<_>>::new();
        for (folder, suffix) in [CATALOG, HISTORY] {
            let folder = self.disk.path(folder);
            for repository in self.disk.digests::<Vec<Digest>>(&folder, "")? {
                let names = self.disk.list(&folder.join(repository.to_string()), suffix)?;
                by_repository.entry(repository).or_default().extend(names);
            }
        }
        let keys = by_repository.into_iter().flat_map(|(repository, names)| {
            let names = names.into_iter().sorted_unstable().dedup();
            names.filter_map(move |name| CatalogKey::found(repository, &name).ok())
        });
        Ok(keys.collect())
    }

    fn read(&self, key: &CatalogKey) -> Result<Option<Catalog>> {
        let Some(json) = self.disk.read(&self.path(CATALOG, key))? else { return Ok(None) };
        let has_many_lines = json.len() >= LARGE && memchr(b'\n', json.trim_ascii_end()).is_some();
        let is_as_long_as_log = || {
            let log = self.path(HISTORY, key).metadata();
            json.ends_with(b"\n") && log.is_ok_and(|log| log.len() == json.len() as u64)
        };
        if !has_many_lines || is_as_long_as_log() {
            return self.decode(key, &json).map(Some).map_err(format_error(key));
        }
        // Only the log shows whether a catalog of many lines has lost its last ones.
        match self.inspect(key)? {
            Inspection { flaw: Some(Flaw::Damaged(reason)), .. } => {
                Err(Error::CatalogDamaged { key: key.clone(), reason })
            }
            Inspection { catalog, .. } => Ok(catalog),
        }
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
    /// Whether both have the same whole lines, as a long catalog and its log do.
    fn are_alike(&self) -> bool {
        self.catalog.as_ref() == Some(&self.history) && self.history.ends_with(b"\n")
    }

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

        if (is_long(&catalog) && self.are_alike())
            || format::history::encode(&catalog) == self.history
            || (self.history.is_empty() && catalog.is_adopted())
        {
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
            // A crash in the middle of a line leaves the log with all the lines before it.
            _ if self
                .catalog
                .as_ref()
                .is_some_and(|json| format::catalog::is_cut_short(key, json)) =>
            {
                damaged(Some(catalog), "it is cut short, and so is its history log".into())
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

        let is_untouched_adoption = catalog.is_adopted()
            && self.copies.history.is_empty()
            && self.found == Inspection { catalog: Some(catalog.clone()), flaw: None };
        if is_untouched_adoption {
            return Ok(());
        }
        // The lines that the log lacks, if it is intact and has some.
        let lines = match &self.found {
            Inspection { catalog: Some(found), flaw: None } if !self.copies.history.is_empty() => {
                Some(format::history::encode_from(catalog, found.revisions().len()))
            }
            _ => None,
        };
        self.write_catalog(catalog, lines.as_deref())?;
        match lines {
            Some(lines) => self.store.disk.append(&self.store.path(HISTORY, &self.key), &lines),
            None => self.write_history(catalog),
        }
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
    fn is_damaged(&self) -> bool {
        matches!(self.found.flaw, Some(Flaw::Damaged(_)))
    }

    fn write_catalog(&self, catalog: &Catalog, new_lines: Option<&[u8]>) -> Result<()> {
        let (disk, path) = (&self.store.disk, self.store.path(CATALOG, &self.key));
        // A crash could leave only some of several lines.
        let is_one = |lines: &&[u8]| memchr(b'\n', lines.trim_ascii_end()).is_none();
        if let Some(lines) = new_lines.filter(is_one).filter(|_| self.copies.are_alike()) {
            disk.append(&path, lines)?;
            self.store.remember([&self.copies.history, lines].concat(), catalog);
            return Ok(());
        } else if !self.is_damaged() && self.found.catalog.as_ref() == Some(catalog) {
            // Its last writer may have died before it synced.
            return if is_long(catalog) {
                disk.append(&path, b"")
            } else {
                disk.sync_folder(parent(&path))
            };
        }
        let json = format::catalog::encode(catalog);
        if let Some(old) =
            self.copies.catalog.as_ref().filter(|old| self.is_damaged() && **old != json)
        {
            self.save_damaged(&path, old)?;
        }
        disk.replace(&path, &json)?;
        self.store.remember(json, catalog);
        Ok(())
    }

    /// Writes a log that is new, behind or damaged.
    fn write_history(&self, catalog: &Catalog) -> Result<()> {
        let (disk, path) = (&self.store.disk, self.store.path(HISTORY, &self.key));
        let log = format::history::encode(catalog);
        if let Some(rest) = log.strip_prefix(self.copies.history.as_slice()) {
            return disk.append(&path, rest);
        }
        if self.is_damaged() {
            self.save_damaged(&path, &self.copies.history)?;
        }
        disk.replace(&path, &log)
    }

    /// Saves a damaged copy under `damaged/` before it is replaced.
    fn save_damaged(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let extension = path.extension().unwrap_or_default().display();
        let name = format!("damaged/{}.{}.{extension}", self.key, Digest::of(bytes).short());
        self.store.disk.replace(&self.store.disk.path(name), bytes)
    }
}
