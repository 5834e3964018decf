//! Which project a folder belongs to, and what that project's settings and opt-outs allow.

pub(crate) mod error;
mod evidence;
mod opt_outs;
mod policy;
pub mod ports;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

pub use error::ProjectError;
use hoarder_domain::{Digest, Repository, projects::History, settings::ProjectSettings};
pub(crate) use policy::Policy;
use ports::{Checkouts, Histories, Host, OptOut, OptOuts, ProjectFolders};

use crate::{
    Result, Task,
    memo::{Memo, Once},
};

/// The projects, as one task sees them. Each folder is looked at only once.
pub(crate) struct Projects {
    pub(crate) task: Arc<Task>,
    pub(crate) folders: Arc<dyn ProjectFolders>,
    pub(crate) opt_outs: Arc<dyn OptOuts>,
    pub(crate) histories: Arc<dyn Histories>,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) known: Known,
}

/// What a task has found out so far.
#[derive(Default)]
pub(crate) struct Known {
    opt_outs: Once<Vec<OptOut>>,
    repositories: Memo<String, Repository>,
    checkouts: Memo<PathBuf, Option<Checkouts>>,
    histories: Once<HashMap<Digest, History>>,
    first_commits: Memo<PathBuf, Option<Digest>>,
    settings: Memo<PathBuf, ProjectSettings>,
    policies: Memo<Option<String>, Policy>,
}

impl Projects {
    /// Fails if the user's own settings stop archiving in every project.
    pub(crate) fn check_enabled(&self) -> Result<(), ProjectError> {
        let settings = &self.task.settings;
        policy::check_problems(&settings.problems)?;
        if settings.enabled { Ok(()) } else { Err(ProjectError::Disabled(settings.file.clone())) }
    }

    /// The rules for sessions whose working folder is `cwd`.
    pub(crate) fn policy(&self, cwd: Option<&str>) -> Result<Arc<Policy>> {
        self.known.policies.get(cwd.map(Into::into), || Policy::of(self, cwd))
    }

    /// Whether the project of `cwd` allows its sessions to be used. False for unreadable settings.
    pub(crate) fn collects(&self, cwd: Option<&str>) -> bool {
        self.policy(cwd).is_ok_and(|policy| policy.collects())
    }

    pub(crate) fn repository(&self, cwd: &str) -> Result<Arc<Repository>> {
        self.known.repositories.get(cwd.into(), || Ok(self.folders.repository(cwd)))
    }

    /// The user's saved decision whether to trust the project in `folder`.
    pub(crate) fn is_trusted(&self, folder: &Path) -> Option<bool> {
        self.host.trusts(&self.folders.real_path(folder))
    }

    /// The top level of the worktree around `folder`, or else `folder` itself.
    pub(crate) fn root_of(&self, folder: &Path) -> PathBuf {
        let folder = self.folders.real_path(folder);
        self.folders.worktree_root(&folder).unwrap_or(folder)
    }

    /// Every digest by which a session could be tied to the project in `folder`, now or in the past.
    pub(crate) fn ids(&self, folder: &Path) -> Result<Vec<Digest>> {
        let real = self.folders.real_path(folder);
        let root = self.folders.worktree_root(&real);
        let mut ids = vec![self.repository(&real.to_string_lossy())?.id];
        for path in [folder, &real].into_iter().chain(root.as_deref()) {
            let path = path.to_string_lossy();
            ids.extend([Digest::of(&*path), Repository::at_root(&path).id]);
            ids.push(Repository::outside_git(&path).id);
        }
        if let Some(root) = root {
            ids.extend(self.ids_without_remote(&root)?);
        }
        Ok(ids)
    }

    /// The opt-outs that were remembered before this task.
    pub(crate) fn known_opt_outs(&self) -> Result<&[OptOut]> {
        self.known.opt_outs.get(|| self.opt_outs.all()).map(Vec::as_slice)
    }

    fn checkouts(&self, folder: &Path) -> Result<Arc<Option<Checkouts>>> {
        self.known.checkouts.get(folder.into(), || Ok(self.folders.checkouts(folder)))
    }

    fn project_settings(&self, folder: &Path) -> Result<Arc<ProjectSettings>> {
        self.known.settings.get(folder.into(), || opt_outs::settings_in(self, folder))
    }
}
