//! One job's view of the archive, which asks each costly question only once.

use std::{
    cmp::Reverse,
    collections::HashMap,
    ops::Deref,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use hoarder_domain::{
    Digest, Repository,
    archive::{Catalog, CatalogKey, SessionId, Sidecar},
    settings::{ProjectSettings, Settings},
};

use super::{
    Archive, Job, Policy,
    ancestors::FilesById,
    job::Collecting,
    memo::{Memo, Once},
    opt_outs,
    ports::{Checkouts, Flaw, OptOut, Refusal, SessionFolder, SidecarRef, SourceNote, Unshared},
    stored_header,
    suspects::{Suspects, suspect_name},
    whereabouts::Whereabouts,
};
use crate::{Cancel, Error, OnProgress, Result, parallel};

/// The largest sidecar that is captured.
const MAX_SIDECAR_BYTES: u64 = 4_000_000_000;

/// One job, such as an import or a checkpoint. Start a new one to see what changed meanwhile.
pub struct Run {
    archive: Arc<Archive>,
    /// The user's settings, as they were when the job began.
    pub settings: Settings,
    pub(crate) cancel: Cancel,
    on_progress: Arc<OnProgress>,
    pub(crate) workers: usize,
    pub(super) collecting: Collecting,
    /// Each agent's folders, in the agents' order.
    pub(super) folders: OnceLock<Vec<Vec<SessionFolder>>>,
    keys: Once<HashMap<String, Vec<CatalogKey>>>,
    pub(super) whereabouts: Whereabouts,
    pub(super) suspects: Suspects,
    notes_by_key: Once<HashMap<CatalogKey, Vec<SourceNote>>>,
    pub(super) files_by_id: Once<FilesById>,
    captures: Once<HashMap<String, Vec<(Digest, Sidecar)>>>,
    known_opt_outs: Once<Vec<OptOut>>,
    objects_synced: Once<()>,
    repositories: Memo<String, Repository>,
    checkouts: Memo<PathBuf, Option<Checkouts>>,
    project_settings: Memo<PathBuf, ProjectSettings>,
    policies: Memo<Option<String>, Policy>,
}

impl Deref for Run {
    type Target = Archive;

    fn deref(&self) -> &Archive {
        &self.archive
    }
}

impl Run {
    pub(super) fn start(job: Job, cancel: Cancel) -> Result<Self> {
        job.archive.location.check()?;
        Ok(Self {
            settings: job.archive.settings_file.read()?,
            archive: job.archive,
            cancel,
            on_progress: job.on_progress,
            workers: job.workers,
            collecting: job.collecting,
            folders: OnceLock::new(),
            keys: Once::default(),
            whereabouts: Whereabouts::default(),
            suspects: Suspects::default(),
            notes_by_key: Once::default(),
            files_by_id: Once::default(),
            captures: Once::default(),
            known_opt_outs: Once::default(),
            objects_synced: Once::default(),
            repositories: Memo::default(),
            checkouts: Memo::default(),
            project_settings: Memo::default(),
            policies: Memo::default(),
        })
    }

    /// Another job like this one, with the spare index in place of the archive's own.
    pub(crate) fn on_spare_index(&self) -> Result<Self> {
        let (index, turns) = (self.spare_index.clone(), Arc::new(Unshared));
        let archive = Archive { index, turns, ..Archive::clone(self) };
        Self::start(Job::on(archive), self.cancel.clone())
    }

    /// The rules for sessions whose working folder is `cwd`.
    pub(crate) fn policy(&self, cwd: Option<&str>) -> Result<Arc<Policy>> {
        self.policies.get(cwd.map(Into::into), || Policy::of(self, cwd))
    }

    pub(crate) fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Result<Vec<R>> {
        parallel::map(items, self.workers, &self.cancel, &*self.on_progress, work)
    }

    /// The same for work that never waits for the disk, and so gains nothing from more threads.
    pub(crate) fn each_of_few<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Result<Vec<R>> {
        parallel::map(items, self.workers.min(2), &self.cancel, &*self.on_progress, work)
    }

    pub(crate) fn repository(&self, cwd: &str) -> Result<Arc<Repository>> {
        self.repositories.get(cwd.into(), || Ok(self.projects.repository(cwd)))
    }

    pub(super) fn checkouts(&self, folder: &Path) -> Result<Arc<Option<Checkouts>>> {
        self.checkouts.get(folder.into(), || Ok(self.projects.checkouts(folder)))
    }

    pub(super) fn project_settings(&self, folder: &Path) -> Result<Arc<ProjectSettings>> {
        self.project_settings.get(folder.into(), || opt_outs::settings_in(self, folder))
    }

    /// The opt-outs that were remembered before this job.
    pub(super) fn known_opt_outs(&self) -> Result<&[OptOut]> {
        self.known_opt_outs.get(|| self.opt_outs.all()).map(Vec::as_slice)
    }

    /// The keys of all sessions, in order.
    pub(crate) fn keys(&self) -> Result<Vec<CatalogKey>> {
        let mut keys = self.catalogs.keys()?;
        keys.sort();
        Ok(keys)
    }

    /// The keys under which `session` was filed before this job, in any project.
    pub(crate) fn keys_of(&self, session: &SessionId) -> Result<Vec<CatalogKey>> {
        let by_name = self.keys.get(|| {
            let mut by_name = HashMap::<_, Vec<_>>::new();
            for key in self.keys()? {
                by_name.entry(key.name().to_owned()).or_default().push(key);
            }
            Ok(by_name)
        })?;
        let mut names = vec![session.safe_name(), session.id.clone()];
        names.dedup();
        let keys = names.iter().filter_map(|name| by_name.get(name)).flatten();
        Ok(keys.filter(|key| key.fits(session)).cloned().collect())
    }

    /// Orders the keys of one id. pi-session-hoarder began another catalog for a session whenever
    /// its project's id had changed, and went on only with that one.
    pub(super) fn last_written_first(&self, mut keys: Vec<CatalogKey>) -> Vec<CatalogKey> {
        if keys.len() > 1 {
            let written = |key: &_| self.catalog(key).ok().map(|it| it.current().modified_at);
            keys.sort_by_cached_key(|key| Reverse(written(key)));
        }
        keys
    }

    /// A catalog, read from its spare copy if need be.
    pub(crate) fn catalog(&self, key: &CatalogKey) -> Result<Catalog> {
        match self.catalogs.read(key) {
            Ok(Some(catalog)) => return Ok(catalog),
            Ok(None) | Err(Error::CatalogDamaged { .. }) => {}
            Err(error) => return Err(error),
        }
        let inspection = self.catalogs.inspect(key)?;
        if matches!(inspection.flaw, Some(Flaw::Damaged(_))) {
            self.add_suspect(suspect_name(key));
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

    /// The catalog that the file at `path` was last saved in, by its note.
    pub(crate) fn noted_key(&self, path: &Path) -> Option<CatalogKey> {
        Some(self.notes.source(path)?.archived?.key)
    }

    /// Whether something is known to be at `path`.
    pub(crate) fn exists(&self, path: &Path) -> bool {
        matches!(self.files.stamp(path), Ok(Some(_)))
    }

    /// Whether `path` is known to be free. What cannot be looked at neither exists nor is gone.
    pub(crate) fn is_gone(&self, path: &Path) -> bool {
        matches!(self.files.stamp(path), Ok(None))
    }

    /// The working folder of an archived session, from its header or, if that is pruned, from its
    /// note or the index.
    pub(crate) fn cwd_of(&self, catalog: &Catalog) -> Result<Option<String>> {
        if let Some(header) = stored_header(self, catalog, catalog.current()) {
            return Ok(header.cwd);
        }
        let noted = self.notes_of(catalog.key())?.iter().find_map(|note| note.cwd.clone());
        Ok(noted.or_else(|| {
            let index = self.index.reader().ok()??;
            let number =
                index.numbers(Some(catalog.key()), None, false).ok()?.into_iter().next()?;
            index.session(number).ok()?.opening.cwd
        }))
    }

    /// Whether a session whose working folder was not found may have one, which may have opted out.
    pub(crate) fn may_have_opted_out(&self, catalog: &Catalog) -> Result<bool> {
        Ok(match catalog.source(catalog.current()) {
            Some(source) => source.cwd_digest.is_some(),
            // An adopted revision is one object, so without its header none of its text is here.
            None => {
                stored_header(self, catalog, catalog.current()).is_none()
                    && !self.opt_outs.all()?.is_empty()
            }
        })
    }

    /// The notes about a session's files, as they were when first asked for, last written first.
    pub(crate) fn notes_of(&self, key: &CatalogKey) -> Result<&[SourceNote]> {
        let by_key = self.notes_by_key.get(|| {
            let mut notes = self.notes.sources();
            notes.sort_by_key(|note| {
                std::cmp::Reverse(note.archived.as_ref().map(|it| it.stamp.modified))
            });
            let mut by_key = HashMap::<_, Vec<_>>::new();
            for (key, note) in
                notes.into_iter().filter_map(|it| Some((it.archived.as_ref()?.key.clone(), it)))
            {
                by_key.entry(key).or_default().push(note);
            }
            Ok(by_key)
        })?;
        Ok(by_key.get(key).map_or(&[], Vec::as_slice))
    }

    /// The captures in any session that may be of `reference`, each with its project's id.
    pub(super) fn captures(&self, reference: &SidecarRef) -> Result<Vec<&(Digest, Sidecar)>> {
        let captures = self.captures.get(|| {
            let mut captures = HashMap::<_, Vec<_>>::new();
            for key in self.keys()? {
                self.cancel.check()?;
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

    /// Makes the objects that this job only found in place durable, before it vouches for them. A
    /// process that was storing one again may have died before its sync.
    pub(super) fn sync_found_objects(&self) -> Result<()> {
        self.objects_synced.get(|| self.objects.sync()).copied()
    }

    /// The length of a sidecar that may be read.
    pub(super) fn sidecar_bytes(&self, reference: &SidecarRef) -> Result<u64, Refusal> {
        if reference.within.is_none() && !self.agents.is_spill_name(reference.name()) {
            return Err(Refusal::Name);
        }
        let bytes = self.files.sidecar_bytes(reference)?;
        if bytes > MAX_SIDECAR_BYTES { Err(Refusal::TooLarge) } else { Ok(bytes) }
    }
}
