//! Follows each changed file to what became of it.
//!
//! Only the commands are known, and not the repository. Where they leave a doubt, a file counts as
//! still changed.

use std::collections::BTreeMap;

use super::{FileStep, ToolRun};

/// Only the last steps that undo something are followed, as each may touch every file.
const MAX_UNDOING_STEPS: usize = 200;

/// A file that was changed at some time.
pub struct ChangedFile {
    /// The position in the branch of the last run that touched it.
    pub position: usize,
    pub fate: Fate,
    /// It was changed after the last commit.
    pub is_uncommitted: bool,
    /// An earlier change of it may be in a commit, and then survives a restore.
    may_be_committed: bool,
    /// Git may not track it, and then leaves it alone unless it is named.
    may_be_new: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    Changed,
    Deleted,
    MovedTo(String),
    Reverted,
    Stashed,
}

/// Every file that the runs changed, by its path.
pub fn changed_files(runs: &[ToolRun]) -> BTreeMap<String, ChangedFile> {
    let undoes = |step: &FileStep| {
        !matches!(
            step,
            FileStep::Edit(_) | FileStep::Write(_) | FileStep::Overwrite(_) | FileStep::Commit
        )
    };
    let steps = || runs.iter().flat_map(|run| run.files.iter().map(|step| (run.position, step)));
    let mut undoing_left = steps().filter(|(_, step)| undoes(step)).count();
    let mut files = Files::default();
    for (position, step) in steps() {
        undoing_left -= usize::from(undoes(step));
        files.position = position;
        if !undoes(step) || undoing_left < MAX_UNDOING_STEPS {
            files.follow(step);
        } else {
            step.changed().for_each(|path| files.change(path, false));
        }
    }
    files.all
}

#[derive(Default)]
struct Files {
    all: BTreeMap<String, ChangedFile>,
    /// The paths that were changed since the last commit.
    uncommitted: Vec<String>,
    /// What each stash holds, oldest first.
    stashes: Vec<Vec<(String, Fate)>>,
    position: usize,
}

impl Files {
    fn follow(&mut self, step: &FileStep) {
        // A path that only Git's command names is a changed file too.
        if matches!(step, FileStep::Delete { .. } | FileStep::Move { .. }) {
            let source = step.changed().next().filter(|path| self.under(path).is_empty());
            source.inspect(|path| self.change(path, false));
        }
        match step {
            FileStep::Edit(path) => self.change(path, false),
            FileStep::Write(path) => self.change(path, true),
            FileStep::Overwrite(path) => self.set(path, Fate::Changed),
            FileStep::Delete { path, .. } => {
                self.present_under(path).iter().for_each(|path| self.set(path, Fate::Deleted));
            }
            FileStep::Move { from, to, .. } => {
                self.set(to, Fate::Changed);
                for path in self.present_under(from) {
                    let moved = format!("{to}{}", path.strip_prefix(from).unwrap_or_default());
                    self.change(&moved, true);
                    self.set(&path, Fate::MovedTo(moved));
                }
            }
            FileStep::Restore(scope) => {
                self.discardable(scope, false).iter().for_each(|path| self.revert(path));
            }
            FileStep::Stash { paths, with_new_files } => {
                let mut stash = Vec::new();
                for scope in paths {
                    for path in self.discardable(scope, *with_new_files) {
                        stash.push((path.clone(), self.all[&path].fate.clone()));
                        self.set(&path, Fate::Stashed);
                    }
                }
                self.stashes.push(stash);
            }
            FileStep::Unstash { number, applies, drops } => self.unstash(*number, *applies, *drops),
            FileStep::Commit => {
                for path in self.uncommitted.drain(..) {
                    let Some(file) = self.all.get_mut(&path) else { continue };
                    file.may_be_committed |= std::mem::take(&mut file.is_uncommitted);
                }
            }
        }
    }

    fn unstash(&mut self, number: usize, applies: bool, drops: bool) {
        let Some(at) = self.stashes.len().checked_sub(number.saturating_add(1)) else { return };
        let stash = if drops { self.stashes.remove(at) } else { self.stashes[at].clone() };
        for (path, fate) in stash {
            if applies {
                self.set(&path, fate);
            } else if self.all[&path].fate == Fate::Stashed {
                self.revert(&path);
            }
        }
    }

    fn change(&mut self, path: &str, may_be_new: bool) {
        self.all.entry(path.to_owned()).or_insert(ChangedFile {
            position: self.position,
            fate: Fate::Changed,
            is_uncommitted: false,
            may_be_committed: false,
            may_be_new,
        });
        self.set(path, Fate::Changed);
    }

    /// Does nothing to a file that is not known.
    fn set(&mut self, path: &str, fate: Fate) {
        let Some(file) = self.all.get_mut(path) else { return };
        file.is_uncommitted = !matches!(fate, Fate::Reverted | Fate::Stashed);
        (file.fate, file.position) = (fate, self.position);
        self.uncommitted.extend(file.is_uncommitted.then(|| path.to_owned()));
    }

    fn revert(&mut self, path: &str) {
        self.set(path, Fate::Reverted);
        if let Some(file) = self.all.get_mut(path).filter(|file| file.may_be_committed) {
            file.fate = Fate::Changed;
        }
    }

    /// The known files at `scope` or in that folder.
    fn under(&self, scope: &str) -> Vec<String> {
        if scope == "." {
            let is_inside = |path: &&String| !path.starts_with('/') && !path.starts_with("../");
            return self.all.keys().filter(is_inside).cloned().collect();
        }
        // `0` is the character after `/`.
        let in_folder = self.all.range(format!("{scope}/")..format!("{scope}0"));
        self.all
            .get_key_value(scope)
            .into_iter()
            .chain(in_folder)
            .map(|(path, _)| path.clone())
            .collect()
    }

    fn present_under(&self, scope: &str) -> Vec<String> {
        let mut paths = self.under(scope);
        paths.retain(|path| !matches!(self.all[path].fate, Fate::Deleted | Fate::MovedTo(_)));
        paths
    }

    /// The files whose changes Git would take away if it were given `scope`.
    fn discardable(&self, scope: &str, with_new_files: bool) -> Vec<String> {
        let mut paths = self.under(scope);
        paths.retain(|path| {
            let file = &self.all[path];
            let is_tracked = !file.may_be_new || file.may_be_committed || path == scope;
            file.is_uncommitted && (is_tracked || with_new_files)
        });
        paths
    }
}
