//! The one rule that says whether, and how often, a project's sessions are archived.

use std::path::{Path, PathBuf};

use hoarder_domain::settings::{Effect, Problem, Settings, Timings};

use super::{Run, ports::OptOut};
use crate::{Error, Result};

/// The user's and the project's settings together, for one working folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    /// The folder whose settings say, or last said, `enabled: false`.
    pub opted_out: Option<PathBuf>,
    /// When checkpoints happen.
    pub timings: Timings,
    /// The top of the worktree, if its settings ask for catalogs in it.
    pub git_catalog: Option<PathBuf>,
    /// What is wrong in the project's settings.
    pub problems: Vec<Problem>,
}

impl Policy {
    /// Reads the settings at the worktree's root and then at `cwd`. Either can opt out.
    pub(super) fn of(run: &Run, cwd: Option<&str>) -> Result<Self> {
        let mut policy = Self {
            opted_out: None,
            timings: run.settings.timings,
            git_catalog: None,
            problems: Vec::new(),
        };
        let Some(cwd) = cwd.map(Path::new).filter(|cwd| cwd.is_absolute()) else {
            return Ok(policy);
        };
        let cwd = run.projects.real_path(cwd);
        let known = run.known_opt_outs()?;

        let speaks =
            |it: &&OptOut| it.folder == cwd || (it.worktree && cwd.starts_with(&it.folder));
        let gone = known.iter().filter(speaks).find(|it| !run.projects.exists(&it.folder));
        policy.opted_out = gone.map(|opt_out| opt_out.folder.clone());

        let root = run.projects.worktree_root(&cwd);
        let below_root = Some(&cwd).filter(|cwd| root.as_ref() != Some(cwd));
        for folder in root.iter().chain(below_root).filter(|folder| run.projects.exists(folder)) {
            let mut settings = run.projects.settings(folder);
            if settings != Default::default() && run.host.trusts(&cwd) == Some(false) {
                continue;
            }
            let opt_out =
                OptOut { folder: folder.clone(), worktree: root.as_ref() == Some(folder) };
            // A mistyped opt-out stops collection as a fault, and must go on doing so once it is gone.
            if settings.opted_out || settings.doubtful {
                if !known.contains(&opt_out) {
                    run.opt_outs.remember(&opt_out)?;
                }
                policy.opted_out =
                    settings.opted_out.then_some(opt_out.folder).or(policy.opted_out);
            } else if blocker(&settings.problems).is_ok()
                && known.iter().any(|it| it.folder == *folder)
            {
                run.opt_outs.forget(folder)?;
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
    pub fn check(&self) -> Result<()> {
        blocker(&self.problems)
    }

    /// Fails on such a fault, or else if the project has opted out.
    pub(crate) fn check_collects(&self) -> Result<()> {
        self.check()?;
        self.opted_out.clone().map_or(Ok(()), |folder| Err(Error::OptedOut(folder)))
    }

    /// Whether the project's sessions may be archived, uploaded and learned from.
    pub(crate) fn collects(&self) -> bool {
        self.check_collects().is_ok()
    }

    /// Fails if the user's own settings stop every session from being archived.
    pub fn check_global(settings: &Settings) -> Result<()> {
        blocker(&settings.problems)?;
        if settings.enabled { Ok(()) } else { Err(Error::Disabled(settings.file.clone())) }
    }
}

fn blocker(problems: &[Problem]) -> Result<()> {
    let blocker = problems.iter().find(|problem| problem.effect == Effect::StopsCollection);
    blocker.map_or(Ok(()), |problem| Err(Error::Settings(problem.clone())))
}
