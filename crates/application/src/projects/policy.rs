//! The one rule that says whether, and how often, a project's sessions are archived.

use std::path::{Path, PathBuf};

use hoarder_domain::settings::{Effect, Problem, Timings};

use super::{ProjectError, Projects, opt_outs};
use crate::Result;

/// The user's and the project's settings together, for one working folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    /// The folder whose settings say, or last said, `enabled: false`.
    pub opted_out: Option<PathBuf>,
    /// When checkpoints happen.
    pub timings: Timings,
    /// The top of the worktree, if the project's settings ask for Git catalogs.
    pub git_catalog: Option<PathBuf>,
    /// What is wrong in the project's settings.
    pub problems: Vec<Problem>,
}

impl Policy {
    /// Any folder that covers `cwd` can opt out. The other keys count at the worktree's root and
    /// then at `cwd`, unless Pi distrusts the project.
    pub(super) fn of(projects: &Projects, cwd: Option<&str>) -> Result<Self> {
        let timings = projects.task.settings.timings;
        let mut policy = Self { opted_out: None, timings, git_catalog: None, problems: Vec::new() };
        let Some(cwd) = cwd.map(Path::new).filter(|cwd| cwd.is_absolute()) else {
            return Ok(policy);
        };
        let (named, cwd) = (cwd, projects.folders.real_path(cwd));
        let root = projects.folders.worktree_root(&cwd);
        for folder in opt_outs::covering(projects, named, &cwd)? {
            let all = projects.project_settings(&folder)?;
            let is_own = (folder == cwd || root.as_ref() == Some(&folder))
                && *all != Default::default()
                && projects.host.trusts(&cwd) != Some(false);
            let mut settings = if is_own { (*all).clone() } else { all.only_opt_out() };
            if settings.opted_out {
                policy.opted_out = Some(folder);
            }
            if let Some(wanted) = settings.git_catalog {
                policy.git_catalog = root.clone().filter(|_| wanted);
            }
            policy.timings = settings.adjust(policy.timings);
            policy.problems.append(&mut settings.problems);
        }
        Ok(policy)
    }

    /// Fails if a fault in the project's settings stops its sessions from being archived.
    pub fn check(&self) -> Result<(), ProjectError> {
        check_problems(&self.problems)
    }

    /// Like [`Self::check`], but also fails if the project has opted out.
    pub(crate) fn check_collects(&self) -> Result<(), ProjectError> {
        self.check()?;
        self.opted_out.clone().map_or(Ok(()), |folder| Err(ProjectError::OptedOut(folder)))
    }

    /// Whether the project's sessions may be archived, uploaded and learned from.
    pub(crate) fn collects(&self) -> bool {
        self.check_collects().is_ok()
    }
}

pub(super) fn check_problems(problems: &[Problem]) -> Result<(), ProjectError> {
    let fatal = problems.iter().find(|problem| problem.effect == Effect::StopsCollection);
    fatal.map_or(Ok(()), |problem| Err(ProjectError::Settings(problem.clone())))
}
