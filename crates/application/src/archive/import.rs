//! Archives every session in a set of folders.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use hoarder_domain::Time;

use super::{Checkpoint, Outcome, Policy, Run, Skip, checkpoint, ports::SessionFolder};
use crate::{Error, Result, worktree};

/// What to import.
#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// Files and folders to read in place of the agent's own folders.
    pub paths: Vec<PathBuf>,
    /// Leave out files that were last written before this time.
    pub since: Option<Time>,
}

/// What became of each file.
#[derive(Debug, Default)]
pub struct Import {
    /// The files and folders that were searched.
    pub searched: Vec<PathBuf>,
    /// The files that were archived, unchanged or skipped.
    pub checkpoints: Vec<Checkpoint>,
    /// The files and folders that could not be archived. None of them stopped the others.
    pub failures: Vec<(PathBuf, Error)>,
}

/// Archives what `options` names, whose paths must be absolute.
pub fn import(run: &Run, options: &ImportOptions) -> Result<Import> {
    import_except(run, options, None)
}

/// The same, leaving one file to whoever is following it.
pub(crate) fn import_except(
    run: &Run,
    options: &ImportOptions,
    except: Option<&Path>,
) -> Result<Import> {
    Policy::check_global(&run.settings)?;
    let mut import = Import::default();
    let given = |path: &PathBuf| SessionFolder { path: path.clone(), nested: true, live: false };
    let folders = match options.paths.as_slice() {
        [] => agent_folders(run),
        paths => paths.iter().map(given).collect(),
    };
    let mut files = discover(run, &folders, &mut import.failures);
    files.retain(|path| Some(path.as_path()) != except);
    import.searched = folders.into_iter().map(|folder| folder.path).collect();
    let given: BTreeSet<_> = import.searched.iter().cloned().collect();

    // Leftovers take space that this import may need, but cannot stop it.
    drop(run.objects.tidy());
    let results = run.each(&files, |path| {
        let skipped = |skip| {
            Ok(Checkpoint { path: path.clone(), outcome: Outcome::Skipped(skip), warnings: vec![] })
        };
        if !run.agent.may_be_session(path) && !given.contains(path) {
            return skipped(Skip::NoSession("it is not named like a session file"));
        }
        if let Some(since) = options.since
            && run.files.stamp(path)?.is_some_and(|stamp| stamp.modified_at() < since)
        {
            return skipped(Skip::TooOld);
        }
        let mut checkpoint = checkpoint(run, path)?;
        if matches!(checkpoint.outcome, Outcome::Archived(_)) {
            worktree::record(run, &mut checkpoint);
            if options.paths.is_empty() && !run.agent.always_finds(path) {
                run.notes.add_stray(path);
            }
        }
        Ok(checkpoint)
    })?;
    for (path, result) in files.into_iter().zip(results) {
        match result {
            Ok(checkpoint) => import.checkpoints.push(checkpoint),
            Err(error) => import.failures.push((path, error)),
        }
    }
    Ok(import)
}

/// The agent's session folders and stray files that exist, or that cannot be shown not to.
pub(super) fn agent_folders(run: &Run) -> Vec<SessionFolder> {
    let exists = |folder: &SessionFolder| !matches!(run.files.stamp(&folder.path), Ok(None));
    let strays = run.notes.strays().into_iter().map(|path| SessionFolder {
        path,
        nested: false,
        live: true,
    });
    run.agent.folders().into_iter().chain(strays).filter(exists).collect()
}

/// The files in `folders`, each once and in order.
pub(super) fn discover(
    run: &Run,
    folders: &[SessionFolder],
    failures: &mut Vec<(PathBuf, Error)>,
) -> Vec<PathBuf> {
    let mut files = BTreeSet::new();
    for folder in folders {
        for found in run.files.walk(folder) {
            match found {
                Ok(path) => drop(files.insert(path)),
                Err(error) => {
                    let path =
                        if let Error::Source { path, .. } = &error { path } else { &folder.path };
                    failures.push((path.clone(), error));
                }
            }
        }
    }
    files.into_iter().collect()
}
