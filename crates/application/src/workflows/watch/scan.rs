//! One scan of the sources' folders.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use crate::{
    Error, Result,
    archive::{self, Checkpoint, Outcome, Saved, Warning},
    git_catalog, index, project_database,
    replica::Consent,
    sources::{SessionFolder, Stamp},
    workflows::{App, ImportOptions, import::import},
};

/// With more changed files than this, an import is quicker than checkpoints one by one.
const MAX_SINGLE_CHECKPOINTS: usize = 50;

/// The folders and settings that the watcher works from.
#[derive(Debug, Default)]
pub struct WatchConfig {
    pub folders: Vec<SessionFolder>,
    pub debounce: Duration,
    /// The stamp of the settings file.
    pub settings: Option<Stamp>,
    /// The consent for the selected bucket.
    pub consent: Option<Consent>,
    /// The stamps of the folders, to detect one that was recreated and so sends no more events.
    pub roots: Vec<Stamp>,
    /// The stamps of the lists of titles, which are outside the folders and so send no events.
    pub titles: Vec<Stamp>,
}

impl WatchConfig {
    pub fn of(app: &App) -> Self {
        let stamp = |path: &Path| app.archive.sources.stamp(path).ok().flatten();
        let folders = archive::usual_folders(&app.archive).concat();
        let list_for = |folder: &SessionFolder| {
            app.archive.sources.all().find_map(|source| source.titles()?.path_for(&folder.path))
        };
        Self {
            titles: folders.iter().filter_map(list_for).filter_map(|list| stamp(&list)).collect(),
            roots: folders.iter().filter(|it| it.nested).filter_map(|it| stamp(&it.path)).collect(),
            folders,
            debounce: app.task.settings.timings.debounce,
            settings: stamp(&app.task.settings.file),
            consent: Consent::selected(&app.replica).unwrap_or_default(),
        }
    }
}

/// Each file's stamp, and its line in a list of titles, just before it was last handled.
pub type Stamps = HashMap<PathBuf, (Stamp, Option<Arc<str>>)>;

/// How far a scan goes.
#[derive(PartialEq, Eq)]
pub enum Extent {
    /// It compares the stamps of the files in these parts of the sources' folders.
    Within(Vec<SessionFolder>),
    /// It compares the stamps of all files.
    All,
    /// It runs a full import.
    Import,
}

/// Archives and indexes the changed files. Returns the new revisions and the problems. A file that
/// failed counts as changed the next time.
pub fn save(app: &App, stamps: &mut Stamps, extent: &Extent) -> Result<(Vec<Saved>, Vec<String>)> {
    app.archive.projects.check_enabled()?;
    let [own, extra] = archive::usual_folders(&app.archive);
    let folders = match extent {
        Extent::Within(parts) => parts,
        Extent::All | Extent::Import => &[&own[..], &extra].concat(),
    };
    let mut failures = Vec::new();
    let files = archive::collect(&app.archive, folders, &mut failures);
    let stamped = files.into_iter().filter(|path| app.archive.sources.may_be_session(path));
    let stamp = |path: PathBuf| {
        let state = (app.archive.sources.stamp(&path).ok()??, title_line(app, &path));
        Some((path, state))
    };
    let mut now: Stamps = stamped.filter_map(stamp).collect();
    let changed: Vec<_> = now.keys().filter(|path| stamps.get(*path) != now.get(*path)).collect();

    let mut problems = Vec::new();
    let mut checkpoints = Vec::new();
    if *extent == Extent::Import || changed.len() > MAX_SINGLE_CHECKPOINTS {
        let import = import(app, &ImportOptions::default())?;
        let errors = import.index_failure.iter().chain(&import.project_failures);
        problems.extend(errors.map(Error::explained));
        (checkpoints, failures) = (import.checkpoints, import.failures);
    } else {
        for path in changed {
            match save_file(
                app,
                path,
                own.iter().any(|folder| app.archive.sources.is_in(folder, path)),
            ) {
                Ok(checkpoint) => checkpoints.push(checkpoint),
                Err(error) => failures.push((path.clone(), error)),
            }
        }
        let saved =
            checkpoints.iter().filter(|it| it.saved().is_some()).map(|it| it.path.as_path());
        let errors = project_database::keep_current(&app.databases, saved);
        problems.extend(errors.iter().map(Error::explained));
        app.archive.record_import(&checkpoints, false);
    }
    app.task.cancel.check()?;

    for (path, error) in failures {
        problems.push(format!("{} is not archived: {}", path.display(), error.explained()));
        now.remove(&path);
    }
    match extent {
        Extent::Within(_) => stamps.extend(now),
        Extent::All | Extent::Import => *stamps = now,
    }
    let mut saved = Vec::new();
    for Checkpoint { outcome, warnings, .. } in checkpoints {
        let of_index = warnings.iter().filter(|warning| matches!(warning, Warning::Index(_)));
        problems.extend(of_index.map(Warning::to_string));
        if let Outcome::Archived(new) = outcome {
            saved.push(new);
        }
    }
    Ok((saved, problems))
}

fn title_line(app: &App, path: &Path) -> Option<Arc<str>> {
    let sources = &app.archive.sources;
    sources.all().filter(|source| source.titles().is_some()).find_map(|source| {
        let id = source.layout().header_from_path(path)?.id;
        Some(sources.title_line(source, path, &id)?.text)
    })
}

fn save_file(app: &App, path: &Path, is_own: bool) -> Result<Checkpoint> {
    let mut checkpoint = archive::checkpoint(&app.archive, path)?;
    if is_own {
        git_catalog::record(&app.git, &mut checkpoint);
    }
    index::record(&app.indexer, &mut checkpoint);
    Ok(checkpoint)
}
