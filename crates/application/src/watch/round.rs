//! One look at the agents' folders.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    time::Duration,
};

use crate::{
    Error, Result,
    archive::{
        self, Checkpoint, ImportOptions, Outcome, Policy, Run, Saved, Warning,
        ports::{Consent, SessionFolder, Stamp},
    },
    index, project, worktree,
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
    pub fn of(run: &Run) -> Self {
        let stamp = |path: &Path| run.files.stamp(path).ok().flatten();
        let folders = archive::usual_folders(run).concat();
        Self {
            roots: folders.iter().filter(|it| it.nested).filter_map(|it| stamp(&it.path)).collect(),
            folders,
            debounce: run.settings.timings.debounce,
            settings: stamp(&run.settings.file),
            consent: Consent::selected(run).unwrap_or_default(),
        }
    }
}

/// How each file was just before it was last dealt with.
pub type Stamps = HashMap<PathBuf, Stamp>;

/// Archives and indexes the files that have changed, or with `whole` imports all. Gives the new
/// revisions, and what went wrong. A file that failed counts as changed the next time.
pub fn save(run: &Run, stamps: &mut Stamps, whole: bool) -> Result<(Vec<Saved>, Vec<String>)> {
    Policy::check_global(&run.settings)?;
    let [own, extra] = archive::usual_folders(run);
    let mut failures = Vec::new();
    let files = archive::collect(run, &[&own[..], &extra].concat(), &mut failures);
    let stamped = files.into_iter().filter(|path| run.may_be_session(path));
    let mut now: Stamps = stamped
        .filter_map(|path| Some((run.files.stamp(&path).ok()??, path)))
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
        let import = archive::import(run, &ImportOptions::default())?;
        troubles.extend(
            import.index_failure.iter().chain(&import.project_failures).map(Error::explained),
        );
        (checkpoints, failures) = (import.checkpoints, import.failures);
    } else {
        for path in changed {
            match one(run, path, own.iter().any(|folder| folder.holds(path))) {
                Ok(checkpoint) => checkpoints.push(checkpoint),
                Err(error) => failures.push((path.clone(), error)),
            }
        }
        let saved =
            checkpoints.iter().filter(|it| it.saved().is_some()).map(|it| it.path.as_path());
        troubles.extend(project::keep_current(run, saved).iter().map(Error::explained));
        run.note_import(&checkpoints, false);
    }
    run.cancel.check()?;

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

fn one(run: &Run, path: &Path, is_own: bool) -> Result<Checkpoint> {
    let mut checkpoint = archive::checkpoint(run, path)?;
    if is_own {
        worktree::record(run, &mut checkpoint);
    }
    index::record(run, &mut checkpoint);
    Ok(checkpoint)
}
