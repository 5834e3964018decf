//! One look at the agents' folders.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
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
const MANY: usize = 50;

/// What the watcher works from.
#[derive(Debug, Default)]
pub struct Outlook {
    pub folders: Vec<SessionFolder>,
    pub debounce: Duration,
    /// Of the settings file.
    pub settings: Option<Stamp>,
    /// To the selected bucket.
    pub consent: Option<Consent>,
    /// Of the folders themselves. One that is deleted and made again gives no more events.
    pub roots: Vec<Stamp>,
}

impl Outlook {
    pub fn of(app: &App) -> Self {
        let stamp = |path: &Path| app.archive.sources.stamp(path).ok().flatten();
        let folders = archive::usual_folders(&app.archive).concat();
        Self {
            roots: folders.iter().filter(|it| it.nested).filter_map(|it| stamp(&it.path)).collect(),
            folders,
            debounce: app.task.settings.timings.debounce,
            settings: stamp(&app.task.settings.file),
            consent: Consent::selected(&app.replica).unwrap_or_default(),
        }
    }
}

/// How each file was just before it was last dealt with.
pub type Stamps = HashMap<PathBuf, Stamp>;

/// Archives and indexes the files that have changed, or with `whole` imports all. Gives the new
/// revisions, and what went wrong. A file that failed counts as changed the next time.
pub fn save(app: &App, stamps: &mut Stamps, whole: bool) -> Result<(Vec<Saved>, Vec<String>)> {
    app.archive.projects.check_enabled()?;
    let [own, extra] = archive::usual_folders(&app.archive);
    let mut failures = Vec::new();
    let files = archive::collect(&app.archive, &[&own[..], &extra].concat(), &mut failures);
    let stamped = files.into_iter().filter(|path| app.archive.sources.may_be_session(path));
    let mut now: Stamps = stamped
        .filter_map(|path| Some((app.archive.sources.stamp(&path).ok()??, path)))
        .map(|(stamp, path)| (path, stamp))
        .collect();
    let changed: Vec<_> = now
        .iter()
        .filter(|(path, stamp)| stamps.get(*path) != Some(stamp))
        .map(|it| it.0)
        .collect();

    let mut troubles = Vec::new();
    let mut checkpoints = Vec::new();
    if whole || changed.len() > MANY {
        let import = import(app, &ImportOptions::default())?;
        troubles.extend(
            import.index_failure.iter().chain(&import.project_failures).map(Error::explained),
        );
        (checkpoints, failures) = (import.checkpoints, import.failures);
    } else {
        for path in changed {
            match one(app, path, own.iter().any(|folder| folder.holds(path))) {
                Ok(checkpoint) => checkpoints.push(checkpoint),
                Err(error) => failures.push((path.clone(), error)),
            }
        }
        let saved =
            checkpoints.iter().filter(|it| it.saved().is_some()).map(|it| it.path.as_path());
        troubles.extend(
            project_database::keep_current(&app.databases, saved).iter().map(Error::explained),
        );
        app.archive.record_import(&checkpoints, false);
    }
    app.task.cancel.check()?;

    for (path, error) in failures {
        troubles.push(format!("{} is not archived: {}", path.display(), error.explained()));
        now.remove(&path);
    }
    *stamps = now;
    let mut saved = Vec::new();
    for Checkpoint { outcome, warnings, .. } in checkpoints {
        troubles.extend(
            warnings.iter().filter(|it| matches!(it, Warning::Index(_))).map(Warning::to_string),
        );
        if let Outcome::Archived(new) = outcome {
            saved.push(new);
        }
    }
    Ok((saved, troubles))
}

fn one(app: &App, path: &Path, is_own: bool) -> Result<Checkpoint> {
    let mut checkpoint = archive::checkpoint(&app.archive, path)?;
    if is_own {
        git_catalog::record(&app.git, &mut checkpoint);
    }
    index::record(&app.indexer, &mut checkpoint);
    Ok(checkpoint)
}
