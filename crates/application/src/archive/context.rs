//! The archive's context, and the lookups that all of its use cases share.

use std::{
    borrow::Cow,
    cmp::Reverse,
    collections::{HashMap, HashSet},
    ffi::OsString,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock},
};

use hoarder_domain::{
    Digest,
    archive::{Catalog, CatalogKey, SessionId, Sidecar},
};
use itertools::Itertools;

use super::{
    Objects, Purges,
    ancestors::FilesById,
    ports::{CachedFile, Catalogs, FileCache, Flaw, NewRevisions, UnitOfWork},
    stored_header, suspect_digest,
};
use crate::{
    Error, Result, Task,
    decisions::Decisions,
    locked,
    memo::Once,
    projects::Projects,
    sources::{SidecarRef, Source, Sources},
};

/// The ports and lookup tables through which one task uses the archive.
pub struct Archive {
    pub(crate) task: Arc<Task>,
    pub(crate) sources: Sources,
    pub(crate) projects: Projects,
    pub(crate) objects: Objects,
    pub(crate) purges: Purges,
    pub(crate) catalogs: Arc<dyn Catalogs>,
    pub(crate) cache: Arc<dyn FileCache>,
    pub(crate) new_revisions: Arc<dyn NewRevisions>,
    pub(crate) decisions: Arc<dyn Decisions>,
    pub(crate) lookups: Lookups,
}

/// Tables that take a pass over the whole archive, and so are built at most once for a task.
#[derive(Default)]
pub(crate) struct Lookups {
    keys_by_name: Once<HashMap<String, Vec<CatalogKey>>>,
    files_by_key: Once<HashMap<CatalogKey, Vec<CachedFile>>>,
    /// See [`Archive::preload_files`].
    files_by_path: OnceLock<foldhash::HashMap<OsString, CachedFile>>,
    /// The files that have a failure on record.
    pub(super) failed: OnceLock<Mutex<HashSet<PathBuf>>>,
    /// The number and digest of the newest revision in the catalogs that unchanged files are in.
    heads: Mutex<foldhash::HashMap<CatalogKey, (u32, Digest)>>,
    pub(super) files_by_id: Once<FilesById>,
    opted_out_elsewhere: Once<HashSet<CatalogKey>>,
    captures: Once<HashMap<String, Vec<(Digest, Sidecar)>>>,
}

impl Archive {
    /// The source that a session came from.
    pub(crate) fn source_of(&self, catalog: &Catalog) -> Result<&dyn Source> {
        self.sources.named(&catalog.session().provider)
    }

    /// Takes a session's lock, and starts a change to its catalog.
    pub(crate) fn begin(&self, key: &CatalogKey) -> Result<Box<dyn UnitOfWork + '_>> {
        self.catalogs.begin(key, &*self.objects.store, &self.task.cancel)
    }

    /// The keys of all sessions, in order.
    pub(crate) fn keys(&self) -> Result<Vec<CatalogKey>> {
        Ok(self.catalogs.keys()?.into_iter().sorted().collect())
    }

    /// The keys of the catalogs that `session` had before this task, in any project.
    pub(crate) fn keys_of(&self, session: &SessionId) -> Result<Vec<CatalogKey>> {
        let group = || Ok(self.keys()?.into_iter().into_group_map_by(|key| key.name().to_owned()));
        let by_name = self.lookups.keys_by_name.get(group)?;
        let mut names = vec![session.safe_name(), session.id.clone()];
        names.dedup();
        let keys = names.iter().filter_map(|name| by_name.get(name)).flatten();
        Ok(keys.filter(|key| key.fits(session)).cloned().collect())
    }

    /// Sorts one session id's keys, last written first. pi-session-hoarder began a new catalog
    /// whenever the project's id changed, and then updated only the new catalog.
    pub(super) fn last_written_first(&self, mut keys: Vec<CatalogKey>) -> Vec<CatalogKey> {
        if keys.len() > 1 {
            let written = |key: &_| self.catalog(key).ok().map(|it| it.current().modified_at);
            keys.sort_by_cached_key(|key| Reverse(written(key)));
        }
        keys
    }

    /// Reads a catalog, from its history log if need be. A failure is logged here, since many
    /// callers skip the session.
    pub(crate) fn catalog(&self, key: &CatalogKey) -> Result<Catalog> {
        self.read_catalog(key).inspect_err(|error| {
            if !matches!(error, Error::UnknownSession(_)) {
                error.log("read a catalog");
            }
        })
    }

    fn read_catalog(&self, key: &CatalogKey) -> Result<Catalog> {
        match self.catalogs.read(key) {
            Ok(Some(catalog)) => return Ok(catalog),
            Ok(None) | Err(Error::CatalogDamaged { .. }) => {}
            Err(error) => return Err(error),
        }
        let inspection = self.catalogs.inspect(key)?;
        if matches!(inspection.flaw, Some(Flaw::Damaged(_))) {
            self.objects.add_suspect(suspect_digest(key));
        }
        inspection.catalog.ok_or_else(|| match inspection.flaw {
            Some(Flaw::Damaged(reason)) => Error::CatalogDamaged { key: key.clone(), reason },
            _ => Error::UnknownSession(key.name().into()),
        })
    }

    /// The catalogs that can be read, one at a time and in order.
    pub(crate) fn readable_catalogs(&self) -> Result<impl Iterator<Item = Catalog>> {
        Ok(self.keys()?.into_iter().filter_map(|key| self.catalog(&key).ok()))
    }

    /// The catalog that the file at `path` was last saved in.
    pub(crate) fn key_of_file(&self, path: &Path) -> Option<CatalogKey> {
        Some(self.cache.file(path)?.archived?.key)
    }

    /// A session's working folder, from its header or, if that is pruned, from the cache.
    pub(crate) fn cwd_of(&self, catalog: &Catalog) -> Result<Option<String>> {
        if let Some(header) = stored_header(self, catalog, catalog.current()) {
            return Ok(header.cwd);
        }
        Ok(self.files_of(catalog.key())?.iter().find_map(|file| file.cwd.clone()))
    }

    /// For a session whose working folder is unknown, whether that folder could have opted out.
    pub(crate) fn may_have_opted_out(&self, catalog: &Catalog) -> Result<bool> {
        Ok(match catalog.source(catalog.current()) {
            Some(source) => source.cwd_digest.is_some(),
            // pi-session-hoarder recorded no folder. If it pruned the header too, the session is
            // excluded only while some opt-out is on record.
            None => {
                stored_header(self, catalog, catalog.current()).is_none()
                    && !self.projects.opt_outs.all()?.is_empty()
            }
        })
    }

    /// Whether a session that has worked in several folders, after a move or a restore for another
    /// folder, is left out by any of them.
    pub(crate) fn is_opted_out_elsewhere(&self, key: &CatalogKey) -> Result<bool> {
        let mut moved = self.files_of(key)?.iter().filter(|file| file.folders().nth(1).is_some());
        Ok(moved.any(|file| file.folders().any(|folder| !self.projects.collects(Some(folder)))))
    }

    /// All such sessions. To be quick, it looks only if some opt-out is on record, as one is after any
    /// import that has met it.
    pub(crate) fn opted_out_elsewhere(&self) -> Result<&HashSet<CatalogKey>> {
        self.lookups.opted_out_elsewhere.get(|| {
            if self.projects.opt_outs.all()?.is_empty() {
                return Ok(HashSet::new());
            }
            let keys = self.files_by_key()?.keys();
            Ok(keys
                .filter(|key| self.is_opted_out_elsewhere(key).unwrap_or(true))
                .cloned()
                .collect())
        })
    }

    /// All cached files, last written first.
    pub(super) fn cached_files(&self) -> impl Iterator<Item = CachedFile> {
        self.cache.files().into_iter().sorted_by_key(last_written_first)
    }

    /// A session's cached files, last written first. The cache is read once per task.
    pub(crate) fn files_of(&self, key: &CatalogKey) -> Result<&[CachedFile]> {
        Ok(self.files_by_key()?.get(key).map_or(&[], Vec::as_slice))
    }

    /// The same for every session.
    pub(crate) fn files_by_key(&self) -> Result<&HashMap<CatalogKey, Vec<CachedFile>>> {
        self.lookups.files_by_key.get(|| {
            let keyed = |file: CachedFile| Some((file.archived.as_ref()?.key.clone(), file));
            let mut by_key = self.cache.files().into_iter().filter_map(keyed).into_group_map();
            by_key.values_mut().for_each(|files| files.sort_by_key(last_written_first));
            Ok(by_key)
        })
    }

    /// Reads the whole cache at once, for a task that will look at many files.
    pub(crate) fn preload_files(&self) {
        let by_path = |file: CachedFile| (file.path.clone().into(), file);
        self.lookups
            .files_by_path
            .get_or_init(|| self.cache.files().into_iter().map(by_path).collect());
    }

    /// What the cache had about a file at some time during this task.
    pub(super) fn last_known(&self, path: &Path) -> Option<Cow<'_, CachedFile>> {
        match self.lookups.files_by_path.get() {
            Some(files) => files.get(path.as_os_str()).map(Cow::Borrowed),
            None => self.cache.file(path).map(Cow::Owned),
        }
    }

    /// Notes a catalog's newest revision, so that the index need not read the catalog again.
    pub(super) fn note_head(&self, catalog: &Catalog) {
        let mut heads = locked(&self.lookups.heads);
        heads.insert(catalog.key().clone(), (catalog.head().number, catalog.head().digest));
    }

    /// What [`Self::note_head`] has noted since the last call.
    pub(crate) fn take_heads(&self) -> foldhash::HashMap<CatalogKey, (u32, Digest)> {
        std::mem::take(&mut locked(&self.lookups.heads))
    }

    /// The sidecars in any session that may match `reference`, each with its project's id.
    pub(super) fn captures(&self, reference: &SidecarRef) -> Result<Vec<&(Digest, Sidecar)>> {
        let captures = self.lookups.captures.get(|| {
            let mut captures = HashMap::<_, Vec<_>>::new();
            for key in self.keys()? {
                self.task.cancel.check()?;
                let Ok(catalog) = self.catalog(&key) else { continue };
                for sidecar in catalog.captures() {
                    let alike = captures.entry(sidecar.label().to_owned()).or_default();
                    // Every fork repeats its parent's captures.
                    let capture = (key.repository(), sidecar.clone());
                    if !alike.contains(&capture) {
                        alike.push(capture);
                    }
                }
            }
            Ok(captures)
        })?;
        Ok(reference.labels().filter_map(|label| captures.get(label)).flatten().collect())
    }
}

fn last_written_first(file: &CachedFile) -> Reverse<Option<i64>> {
    Reverse(file.archived.as_ref().map(|archived| archived.stamp.modified))
}
