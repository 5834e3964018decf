//! Finds a repository's worktrees from the files that gitrepository-layout(5) describes.
//!
//! It does not ask `git`, so that an opt-out holds even where that is missing or refuses to run.

use std::{
    fs,
    path::{Path, PathBuf},
};

use hoarder_application::archive::ports::{Checkouts, Projects};

use super::GitProjects;
use crate::filesystem::read_small;

pub fn of(root: &Path) -> Option<Checkouts> {
    let dot_git = root.join(".git");
    let own = match dot_git.metadata().ok()?.is_dir() {
        true => GitProjects.real_path(&dot_git),
        false => path_in(&dot_git, "gitdir:")?,
    };
    let git_folder = path_in(&own.join("commondir"), "").unwrap_or(own);
    let linked = fs::read_dir(git_folder.join("worktrees")).into_iter().flatten().flatten();
    let linked = linked.filter_map(|entry| path_in(&entry.path().join("gitdir"), ""));
    // A bare repository has no main worktree, and its folder has another name.
    let main = git_folder.ends_with(".git").then(|| git_folder.clone());
    let worktrees = linked.chain(main).filter_map(|dot_git| Some(dot_git.parent()?.to_owned()));
    Some(Checkouts { worktrees: worktrees.collect(), git_folder })
}

/// The path that `file` holds after `label`. A relative one starts at the file's folder.
fn path_in(file: &Path, label: &str) -> Option<PathBuf> {
    let text = String::from_utf8(read_small(file).ok()??).ok()?;
    Some(GitProjects.real_path(&file.parent()?.join(text.strip_prefix(label)?.trim())))
}
