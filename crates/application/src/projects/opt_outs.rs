//! Finds the folders that can opt a session out, and remembers their opt-outs.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use hoarder_domain::settings::ProjectSettings;

use super::{Projects, ports::OptOut};
use crate::Result;

/// The folders whose opt-out covers `cwd` (real path `real`): `cwd` and its parents, the same
/// folders in the repository's other worktrees, and the parents of its Git folder.
pub(super) fn covering(projects: &Projects, cwd: &Path, real: &Path) -> Result<BTreeSet<PathBuf>> {
    // A link can lead out of the project that it is in.
    let from_top = |folder: &Path| down_to(projects, Path::new(""), folder);
    let as_named = if cwd == real { BTreeSet::new() } else { from_top(cwd)? };
    let cwd = real;
    let mut folders = from_top(cwd)?;
    for root in folders.clone() {
        let Some(checkouts) = &*projects.checkouts(&root)? else { continue };
        folders.extend(from_top(checkouts.git_folder.parent().unwrap_or(&root))?);
        for other in &checkouts.worktrees {
            folders.extend(down_to(projects, other, cwd.strip_prefix(&root).unwrap_or(cwd))?);
        }
    }
    folders.extend(as_named.iter().map(|folder| projects.folders.real_path(folder)));
    // Use remembered worktrees too: Git forgets a removed one, and agents often remove theirs.
    // Also, a linked worktree cannot find the main worktree if the Git folder is elsewhere.
    for opt_out in projects.known_opt_outs()? {
        for other in opt_out.also.iter().filter(|other| cwd.starts_with(other)) {
            if !projects.folders.exists(other)
                || in_other_worktrees(projects, &opt_out.folder)?.contains(other)
            {
                folders.insert(opt_out.folder.clone());
            }
        }
    }
    Ok(folders)
}

/// The folders from `top` down to `top/below` that exist, or that opted out and are now gone.
fn down_to(projects: &Projects, top: &Path, below: &Path) -> Result<BTreeSet<PathBuf>> {
    let end = joined(top, below);
    let mut steps: Vec<_> = end.ancestors().take_while(|above| above.starts_with(top)).collect();
    steps.reverse();
    let existing = steps.into_iter().take_while(|folder| projects.folders.exists(folder));
    let known = projects.known_opt_outs()?.iter().map(|opt_out| opt_out.folder.as_path());
    let known = known.filter(|folder| folder.starts_with(top) && end.starts_with(folder));
    Ok(existing.chain(known).map(Path::to_owned).collect())
}

/// The settings in `folder`. An opt-out is remembered, and still applies once the folder is gone.
pub(super) fn settings_in(projects: &Projects, folder: &Path) -> Result<ProjectSettings> {
    let known = projects.known_opt_outs()?.iter().find(|opt_out| opt_out.folder == folder);
    if !projects.folders.exists(folder) {
        let mut settings = ProjectSettings::default();
        settings.opted_out = known.is_some();
        return Ok(settings);
    }
    let settings = projects.folders.settings(folder);
    // A mistyped opt-out stops archiving too, and must still do so once its folder is gone.
    let stored = if settings.opted_out || settings.doubtful {
        let mut also = in_other_worktrees(projects, folder)?;
        also.extend(known.iter().flat_map(|opt_out| opt_out.also.clone()));
        let opt_out = OptOut { folder: folder.to_owned(), also };
        if known == Some(&opt_out) { Ok(()) } else { projects.opt_outs.remember(&opt_out) }
    } else if known.is_some() && super::policy::check_problems(&settings.problems).is_ok() {
        projects.opt_outs.forget(folder)
    } else {
        Ok(())
    };
    match stored {
        // Reading must work on a full or read-only disk. The next task tries again.
        Err(error) if error.is_unwritable() => Ok(settings),
        stored => stored.map(|()| settings),
    }
}

/// The same folder in the other worktrees of its repository.
fn in_other_worktrees(projects: &Projects, folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let mut others = BTreeSet::new();
    for root in folder.ancestors() {
        let (checkouts, below) =
            (projects.checkouts(root)?, folder.strip_prefix(root).unwrap_or(folder));
        let worktrees = checkouts.iter().flat_map(|checkouts| &checkouts.worktrees);
        others.extend(worktrees.map(|other| joined(other, below)).filter(|other| other != folder));
    }
    Ok(others)
}

/// `join` alone leaves a trailing slash after an empty path.
fn joined(root: &Path, below: &Path) -> PathBuf {
    root.join(below).components().collect()
}
