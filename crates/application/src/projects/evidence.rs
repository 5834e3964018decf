//! Gathers what the disk and Git can tell about the project of a working folder.

use std::{collections::HashMap, path::Path};

use hoarder_domain::{
    Digest, Repository, Time,
    projects::{Evidence, History},
};

use super::Projects;
use crate::{OrLog, Result};

/// What is known of the sessions that began in one folder and were filed under one project.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    /// The evidence that all these sessions share.
    evidence: Evidence,
    history: History,
    /// The first commit of the repository now in the folder, if the sessions had no remote.
    present: Option<Digest>,
}

impl Place {
    /// The evidence for a session that began at this time.
    pub fn at(&self, at: Option<Time>) -> Evidence {
        let first_commit = self.history.at(at);
        if first_commit != self.present {
            // The repository is no longer in the folder, which may hold another by now.
            return Evidence {
                first_commit,
                at,
                remote: None,
                is_gone: true,
                ..self.evidence.clone()
            };
        }
        Evidence { first_commit, at, ..self.evidence.clone() }
    }
}

impl Projects {
    /// Looks at the folder `cwd` of sessions that were `filed` under a project. `latest` is when the
    /// last of them began. If they had no remote, their repository's first commit is remembered.
    pub(crate) fn place(
        &self,
        filed: &Repository,
        cwd: &str,
        latest: Option<Time>,
    ) -> Result<Place> {
        // A path from another operating system means nothing here.
        let here = Some(Path::new(cwd)).filter(|path| path.is_absolute());
        let real = here.map_or_else(|| cwd.into(), |path| self.folders.real_path(path));
        let is_gone = here.is_none() || !self.folders.exists(&real);
        let paths = || [Path::new(cwd), &real].into_iter();
        let is_folder = paths().any(|path| Repository::outside_git(&text(path)).id == filed.id);
        let is_root = |above: &&Path| Repository::at_root(&text(above)).id == filed.id;
        let filed_root = paths().flat_map(Path::ancestors).find(is_root);

        // A folder that is gone belongs to a repository above it, unless that is the home folder.
        let may_hold = |root: &Path| {
            !is_gone || filed_root.map_or(Some(root) != self.host.home(), |own| own == root)
        };
        let root =
            here.and_then(|_| self.folders.worktree_root(&real)).filter(|root| may_hold(root));
        let checkouts = root.as_deref().map(|root| self.checkouts(root)).transpose()?;
        let main = checkouts.and_then(|checkouts| (*checkouts).clone()?.main).or(root.clone());
        let evidence = Evidence {
            folder: Some(text(main.as_deref().or(filed_root).unwrap_or(&real))),
            in_git: !is_folder || root.is_some(),
            is_gone: is_gone && root.is_none(),
            ..Evidence::default()
        };
        let known = self.known_histories()?.get(&filed.id).cloned().unwrap_or_default();
        let mut place = Place { evidence, history: known.clone(), present: None };
        if !is_folder && filed_root.is_none() {
            place.evidence.remote = Some(filed.clone());
        } else if let Some(root) = root {
            place.evidence.remote = self.remote_of(&root)?;
            place.present = self.first_commit(&root)?;
            place.present.inspect(|first| place.history.see(*first, latest));
            if place.history != known {
                self.histories.set(filed.id, &place.history).or_log("remember a first commit");
            }
        }
        Ok(place)
    }

    /// The other project ids of the repository at `root`, if it has no remote: those of its
    /// worktrees, its first commit, and the folders that have held this repository and no other.
    pub(super) fn ids_without_remote(&self, root: &Path) -> Result<Vec<Digest>> {
        if self.remote_of(root)?.is_some() {
            return Ok(Vec::new());
        }
        let checkouts = self.checkouts(root)?;
        let worktrees = checkouts.iter().flat_map(|checkouts| &checkouts.worktrees);
        let mut ids: Vec<_> = worktrees.map(|root| Repository::at_root(&text(root)).id).collect();
        if let Some(first) = self.first_commit(root)? {
            let same =
                self.known_histories()?.iter().filter(|(_, known)| known.only() == Some(first));
            ids.extend(same.map(|(id, _)| *id).chain([first]));
        }
        Ok(ids)
    }

    /// Whether the folder with this project id has held more than one repository.
    pub(crate) fn was_reused(&self, id: &Digest) -> Result<bool> {
        Ok(self.known_histories()?.get(id).is_some_and(|history| history.only().is_none()))
    }

    fn remote_of(&self, root: &Path) -> Result<Option<Repository>> {
        let repository = self.repository(&text(root))?;
        let is_local = [Repository::at_root, Repository::outside_git]
            .iter()
            .any(|kind| kind(&text(root)).id == repository.id);
        Ok((!is_local).then(|| (*repository).clone()))
    }

    fn first_commit(&self, root: &Path) -> Result<Option<Digest>> {
        let ask =
            || Ok(self.folders.first_commit(root).map(|it| Digest::of_pair("git-first", &it)));
        Ok(*self.known.first_commits.get(root.into(), ask)?)
    }

    fn known_histories(&self) -> Result<&HashMap<Digest, History>> {
        self.known.histories.get(|| self.histories.all())
    }
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
