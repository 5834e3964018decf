//! Finds a repository's worktrees from the files that gitrepository-layout(5) describes.
//!
//! It does not run `git`, so that opt-outs work even if `git` is missing or refuses to run.

use std::{
    fs,
    path::{Path, PathBuf},
};

use hoarder_application::projects::ports::{Checkouts, ProjectFolders};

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
    let linked = linked.filter_map(|dot_git| Some(dot_git.parent()?.to_owned()));
    let main = main_worktree(&git_folder);
    Some(Checkouts { worktrees: linked.chain(main.clone()).collect(), git_folder, main })
}

/// A submodule names its worktree in `core.worktree`. A bare repository has none.
fn main_worktree(git_folder: &Path) -> Option<PathBuf> {
    if git_folder.ends_with(".git") {
        return git_folder.parent().map(Path::to_owned);
    }
    let config = String::from_utf8(read_small(&git_folder.join("config")).ok()??).ok()?;
    let path = config.lines().find_map(|line| line.trim().strip_prefix("worktree = "))?;
    Some(GitProjects.real_path(&git_folder.join(path.trim_matches('"'))))
}

/// The path that `file` holds after `label`. A relative one starts at the file's folder.
fn path_in(file: &Path, label: &str) -> Option<PathBuf> {
    let text = String::from_utf8(read_small(file).ok()??).ok()?;
    Some(GitProjects.real_path(&file.parent()?.join(text.strip_prefix(label)?.trim())))
}
