//! Tells whether a path in a session is a file of the project, in any worktree or clone.

use std::path::{Path, PathBuf};

use hoarder_domain::blame::{absolute, root_for};

use super::Blamer;
use crate::{index::ports::IndexedSession, memo::Memo, projects::Projects};

pub struct SameFile<'a> {
    projects: &'a Projects,
    cx: &'a Blamer,
    root: &'a Path,
    /// The top level of each of the repository's worktrees.
    worktrees: Vec<PathBuf>,
    real_paths: Memo<String, PathBuf>,
}

impl<'a> SameFile<'a> {
    pub fn new(cx: &'a Blamer, root: &'a Path) -> Self {
        let projects = &cx.indexer.archive.projects;
        let mut worktrees =
            projects.folders.checkouts(root).map(|it| it.worktrees).unwrap_or_default();
        worktrees.push(root.into());
        Self { projects, cx, root, worktrees, real_paths: Memo::default() }
    }

    /// The whole path for one that a session gives.
    pub fn path_of(&self, session: &IndexedSession, path: &str) -> String {
        match self.cx.in_home(path) {
            Some(whole) => absolute(&whole.to_string_lossy(), ""),
            None => absolute(path, session.opening.cwd.as_deref().unwrap_or_default()),
        }
    }

    pub fn is_in_worktree(&self, path: &str) -> bool {
        let real = self.real(path);
        self.worktrees.iter().any(|worktree| real.starts_with(worktree))
    }

    /// Whether `path` is the file `name`. `cwd` is the session's folder, if it is of this project.
    pub fn is(&self, path: &str, name: &str, cwd: Option<&str>) -> bool {
        let real = self.real(path);
        if self.worktrees.iter().any(|worktree| worktree.join(name) == real) {
            return true;
        }
        // Otherwise the session must have been in a clone, or in a worktree that is gone.
        let Some((root, cwd)) = root_for(path, name).zip(cwd) else { return false };
        let (cwd, folders) = (absolute(cwd, ""), &self.projects.folders);
        let Ok(below) = Path::new(&cwd).strip_prefix(root) else { return false };
        match folders.worktree_root(Path::new(root)).filter(|_| folders.exists(Path::new(root))) {
            Some(top) => top == Path::new(root),
            // With no worktree to compare, a folder inside it may be a clone or only a subfolder.
            None if !folders.exists(self.root) => {
                below.as_os_str().is_empty()
                    && (name.contains('/') || !Path::new(root).starts_with(self.root))
            }
            None => {
                let is_own = |(found, _): (&str, _)| found.len() <= name.len();
                folders.exists(&self.root.join(below)) && self.here(path).is_none_or(is_own)
            }
        }
    }

    /// The longest end of `path` that is a file of this worktree, and that file.
    pub fn here<'p>(&self, path: &'p str) -> Option<(&'p str, PathBuf)> {
        let ends = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
        ends.map(|end| (end, self.root.join(end))).find(|(_, file)| self.cx.history.is_file(file))
    }

    fn real(&self, path: &str) -> PathBuf {
        let resolve = || match Path::new(path) {
            path if path.is_absolute() => Ok(self.projects.folders.real_path(path)),
            path => Ok(path.into()),
        };
        self.real_paths.get(path.into(), resolve).map(|real| (*real).clone()).unwrap_or_default()
    }
}
