//! Archives every session in a set of folders.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use hoarder_domain::{Time, archive::Provider};

use super::App;
use crate::{
    Error, OrLog, Result,
    archive::{
        Checkpoint, Outcome, Saved, Skip, Warning, checkpoint, checkpoint_named,
        discover::{collect, named_folder, usual_folders},
    },
    git_catalog,
    index::{self, IndexReport},
    predecessors::PiArchives,
    project_database,
    words::count,
};

/// With more files than this, it is quicker to read the whole cache than to look each one up.
const MANY_FILES: usize = 500;

/// What to import.
#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// Files and folders to read in place of the sources' own folders.
    pub paths: Vec<PathBuf>,
    /// Leave out files that were last written before this time.
    pub since: Option<Time>,
}

/// What happened to each file.
#[derive(Debug, Default)]
pub struct Import {
    /// The files and folders that were searched.
    pub searched: Vec<PathBuf>,
    /// The files that were archived, unchanged or skipped.
    pub checkpoints: Vec<Checkpoint>,
    /// The files and folders that could not be archived. None of them stopped the others.
    pub failures: Vec<(PathBuf, Error)>,
    /// What was added to the search index.
    pub index: IndexReport,
    /// Why the index could not be brought up to date. The sessions are archived all the same.
    pub index_failure: Option<Error>,
    /// Why projects' databases could not be brought up to date.
    pub project_failures: Vec<Error>,
}

impl Import {
    /// The files that got a new revision.
    pub fn archived(&self) -> impl Iterator<Item = (&Path, &Saved)> {
        self.checkpoints.iter().filter_map(|checkpoint| match &checkpoint.outcome {
            Outcome::Archived(saved) => Some((&*checkpoint.path, saved)),
            _ => None,
        })
    }

    /// The files that were left out, each with the reason.
    pub fn skipped(&self) -> impl Iterator<Item = (&Path, &Skip)> {
        self.checkpoints.iter().filter_map(|checkpoint| match &checkpoint.outcome {
            Outcome::Skipped(skip) => Some((&*checkpoint.path, skip)),
            _ => None,
        })
    }

    /// Every warning, with the file that it is about.
    pub fn warnings(&self) -> impl Iterator<Item = (&Path, &Warning)> {
        self.checkpoints.iter().flat_map(|checkpoint| {
            checkpoint.warnings.iter().map(|warning| (&*checkpoint.path, warning))
        })
    }

    /// Whether none of its sessions was in the archive before.
    pub fn is_first(&self) -> bool {
        let created = self.archived().filter(|(_, saved)| saved.revision == 1);
        let created: BTreeSet<_> = created.map(|(_, saved)| &saved.key).collect();
        let mut saved = self.checkpoints.iter().filter_map(Checkpoint::saved);
        saved.all(|saved| created.contains(&saved.key))
    }

    /// One sentence for all the warnings about lost sidecars, if there are several.
    pub fn lost_sidecars_summary(&self) -> Option<String> {
        let lost = self.warnings().filter(|(_, warning)| warning.is_lost_sidecar()).count();
        let files = self.checkpoints.iter();
        let files = files.filter(|file| file.warnings.iter().any(Warning::is_lost_sidecar));
        let sessions: BTreeSet<_> = files.filter_map(|file| Some(&file.saved()?.key)).collect();
        (lost > 1).then(|| {
            format!(
                "{} (files with a tool's full output) of {} had already been deleted, so only the \
                 shortened output is archived",
                count(lost as u64, "sidecar"),
                count(sessions.len() as u64, "session"),
            )
        })
    }

    /// Turns unreadable paths into skips, except in Pi's folders, where they stay failures.
    fn skip_unreadable(&mut self, app: &App) {
        self.failures.retain(|(path, error)| {
            let Error::Source { cause, .. } = error else { return true };
            if app.archive.sources.at(path).name() == Provider::pi() {
                return true;
            }
            self.checkpoints.push(Checkpoint::skipped(path, Skip::Unreadable(cause.to_string())));
            false
        });
    }

    /// The files whose sessions are now in the archive.
    pub(crate) fn saved_files(&self) -> impl Iterator<Item = &Path> {
        self.checkpoints.iter().filter(|it| it.saved().is_some()).map(|it| it.path.as_path())
    }
}

/// Archives what `options` names, whose paths must be absolute.
pub fn import(app: &App, options: &ImportOptions) -> Result<Import> {
    let import = import_except(app, options, None)?;
    let project_failures = project_database::keep_current(&app.databases, import.saved_files());
    Ok(Import { project_failures, ..import })
}

/// Like `import`, but leaves out the live session's file and does not update project databases.
pub(crate) fn import_except(
    app: &App,
    options: &ImportOptions,
    except: Option<&Path>,
) -> Result<Import> {
    let _span = tracing::debug_span!("import").entered();
    app.archive.projects.check_enabled()?;
    let mut import = Import::default();
    let [own, extra] = match options.paths.as_slice() {
        [] => usual_folders(&app.archive),
        paths => [paths.iter().map(|path| named_folder(path)).collect(), Vec::new()],
    };
    import.searched = own.iter().chain(&extra).map(|folder| folder.path.clone()).collect();
    let given: BTreeSet<_> = import.searched.iter().cloned().collect();
    let [mut own, mut extra] =
        [own, extra].map(|folders| collect(&app.archive, &folders, &mut import.failures));
    if options.paths.is_empty() {
        import.skip_unreadable(app);
    }
    extra.retain(|path| own.binary_search(path).is_err() && Some(path.as_path()) != except);
    own.retain(|path| Some(path.as_path()) != except);
    // With nothing to do, return before the index's lock creates the archive's folder.
    if own.is_empty()
        && extra.is_empty()
        && app.indexer.store.bytes() == 0
        && app.archive.keys().is_ok_and(|it| it.is_empty())
    {
        app.archive.objects.store.tidy().or_log("remove leftover temp files");
        return Ok(import);
    }

    let is_container = |path: &&PathBuf| app.archive.sources.container_at(path).is_some();
    let others = given.iter().filter(|path| !is_container(path)).cloned().collect();
    let databases = PiArchives::take_from(&mut own, &others, &*app.predecessors, &app.task.cancel);
    let mut from_databases = Vec::new();

    // Temp files take space that this import may need. Failing to remove them does not stop it.
    app.archive.objects.store.tidy().or_log("remove leftover temp files");
    if own.len() + extra.len() > MANY_FILES {
        app.archive.preload_files();
    }
    let (results, indexed) = index::index_during(&app.indexer, |announce| {
        let save = |path: &Path| match skip_unopened(app, options, path, given.contains(path))? {
            Some(skip) => Ok(Checkpoint::skipped(path, skip)),
            None if options.paths.is_empty() => checkpoint(&app.archive, path),
            None => checkpoint_named(&app.archive, path),
        };
        let one = |path: &PathBuf, is_own: bool| {
            let mut checkpoint = save(path)?;
            if let Outcome::Archived(saved) = &checkpoint.outcome {
                announce(saved.key.clone(), path.clone());
                if is_own
                    && options.paths.is_empty()
                    && app.archive.sources.is_stray(app.archive.sources.at(path), path)
                {
                    app.archive.cache.add_stray(path);
                }
                if is_own {
                    git_catalog::record(&app.git, &mut checkpoint);
                }
            }
            Ok(checkpoint)
        };
        // The user's own files go first, or their backup in an extra root would count as foreign.
        let mut results = app.task.each_with_syncs(&own, |path| one(path, true))?;
        if !extra.is_empty() {
            results.extend(app.task.each_with_syncs(&extra, |path| one(path, false))?);
        }
        // These go last, as they only add what no file has.
        from_databases = databases.import(&app.archive, |path| one(path, false), save);
        Ok::<_, Error>(results)
    });
    for (path, result) in own.into_iter().chain(extra).zip(results?).chain(from_databases) {
        match result {
            Ok(checkpoint) => import.checkpoints.push(checkpoint),
            Err(error) => import.failures.push((path, error)),
        }
    }
    match indexed {
        Ok(report) => import.index = report,
        Err(error) => import.index_failure = Some(error),
    }
    app.task.cancel.check()?;
    let archived = import.archived().count();
    if archived > 0 || !import.failures.is_empty() {
        let (files, failed) = (import.checkpoints.len(), import.failures.len());
        tracing::info!(files, archived, failed, "imported");
    }
    app.archive.record_import(&import.checkpoints, options.paths.is_empty());
    Ok(import)
}

/// Why a file is skipped without being opened.
fn skip_unopened(
    app: &App,
    options: &ImportOptions,
    path: &Path,
    given: bool,
) -> Result<Option<Skip>> {
    if !given && !app.archive.sources.may_be_session(path) {
        return Ok(Some(Skip::NoSession("it is not named like a session file")));
    }
    if given && app.archive.sources.container_at(path).is_some() {
        return Ok(Some(Skip::NoSession("it has no session with a message")));
    }
    let Some(since) = options.since else { return Ok(None) };
    let stamp = app.archive.sources.stamp(path)?;
    Ok(stamp.filter(|stamp| stamp.modified_at() < since).map(|_| Skip::TooOld))
}
