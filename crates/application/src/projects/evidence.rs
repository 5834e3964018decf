//! Gathers what the disk and Git can tell about the project of a working folder.

use std::{collections::HashMap, path::Path};

use hoarder_domain::{Digest, Repository, projects::Evidence};

use super::Projects;
use crate::Result;

impl Projects {
    /// What is known of the project of sessions that began in `cwd` and were filed under `filed`.
    /// If that is a repository with no remote, its history is remembered.
    pub(crate) fn evidence(&self, filed: &Repository, cwd: &str) -> Result<Evidence> {
        // A path from another operating system means nothing here.
        let here = Some(Path::new(cwd)).filter(|path| path.is_absolute());
        let real = here.map_or_else(|| cwd.into(), |path| self.folders.real_path(path));
        let is_gone = here.is_none() || !self.folders.exists(&real);
        let paths = || [Path::new(cwd), &real].into_iter();
        let is_folder = paths().any(|path| Repository::outside_git(&text(path)).id == filed.id);
        let is_root = |above: &&Path| Repository::at_root(&text(above)).id == filed.id;
        let filed_root = paths().flat_map(Path::ancestors).find(is_root);

        // A folder that is gone belongs to a repository above it, unless that holds the dotfiles.
        let may_hold =
            |root: &Path| !is_gone || (filed_root.is_none() && Some(root) != self.host.home());
        let root =
            here.and_then(|_| self.folders.worktree_root(&real)).filter(|root| may_hold(root));
        let checkouts = root.as_deref().map(|root| self.checkouts(root)).transpose()?;
        let main = checkouts.and_then(|checkouts| (*checkouts).clone()?.main).or(root.clone());
        let folder = main.as_deref().or(filed_root).unwrap_or(&real);
        let mut evidence = Evidence {
            folder: Some(text(folder)),
            in_git: (!is_folder || root.is_some()) && Some(folder) != self.host.home(),
            is_gone: is_gone && root.is_none(),
            first_commit: self.known_histories()?.get(&filed.id).copied(),
            ..Evidence::default()
        };
        if !is_folder && filed_root.is_none() {
            evidence.remote = Some(filed.clone());
        } else if let Some(root) = root.filter(|_| evidence.first_commit.is_none()) {
            let now = self.repository(&text(&root))?;
            match now.id == Repository::at_root(&text(&root)).id {
                true => evidence.first_commit = self.remember_history(&root, filed.id)?,
                false => evidence.remote = Some((*now).clone()),
            }
        }
        Ok(evidence)
    }

    /// If the worktree at `root` has no remote: the ids that its repository has in its other
    /// worktrees, and had in the folders where the same history was seen.
    pub(super) fn ids_without_remote(&self, root: &Path) -> Result<Vec<Digest>> {
        if self.repository(&text(root))?.id != Repository::at_root(&text(root)).id {
            return Ok(Vec::new());
        }
        let checkouts = self.checkouts(root)?;
        let worktrees = checkouts.iter().flat_map(|checkouts| &checkouts.worktrees);
        let mut ids: Vec<_> = worktrees.map(|root| Repository::at_root(&text(root)).id).collect();
        if let Some(first) = self.first_commit(root)? {
            let same = self.known_histories()?.iter().filter(|(_, known)| **known == first);
            ids.extend(same.map(|(id, _)| *id).chain([first]));
        }
        Ok(ids)
    }

    /// Remembers that the project `id` has the history of the worktree at `root`, and returns that.
    fn remember_history(&self, root: &Path, id: Digest) -> Result<Option<Digest>> {
        Ok(self.first_commit(root)?.inspect(|first| self.histories.remember(id, *first)))
    }

    fn first_commit(&self, root: &Path) -> Result<Option<Digest>> {
        if let Some(known) = self.known_histories()?.get(&Repository::at_root(&text(root)).id) {
            return Ok(Some(*known));
        }
        let ask =
            || Ok(self.folders.first_commit(root).map(|it| Digest::of_pair("git-first", &it)));
        Ok(*self.known.first_commits.get(root.into(), ask)?)
    }

    fn known_histories(&self) -> Result<&HashMap<Digest, Digest>> {
        self.known.histories.get(|| Ok(self.histories.all()))
    }
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
