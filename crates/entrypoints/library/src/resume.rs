//! The handle's methods for resuming a session in its own agent.

use std::path::{Path, PathBuf};

use hoarder_application::{archive, replica::Retrieval, workflows::App};

use crate::{Catalog, Hoarder, Result, Resume, ResumePlan, Resumption};

/// Resuming. None of these starts an agent.
impl Hoarder {
    /// Finds a session's agent and its folder on this machine, which is `cwd` if that is given.
    /// It changes none of the agent's files.
    pub async fn plan_resume(&self, session: &str, cwd: Option<&Path>) -> Result<ResumePlan> {
        let catalog = self.catalog(session).await?;
        let cwd = cwd.map(|folder| self.environment.absolute(folder));
        let needs = Retrieval::Text(catalog.clone(), None);
        let plan = move |app: &App| archive::plan_resume(&app.archive, &catalog, cwd.as_deref());
        match self.job.run(plan.clone()).await? {
            plan if plan.knows_own_folder() => Ok(plan),
            _ => self.with_objects(needs, plan).await,
        }
    }

    /// Archives the session's files here, fetches and restores what they lack, and returns the
    /// commands that start its agent.
    pub async fn resume(&self, mut plan: ResumePlan) -> Result<Resume> {
        let in_place =
            self.job.run(move |app| Ok((archive::resume_in_place(&app.archive, &mut plan)?, plan)));
        match in_place.await? {
            (Some(resume), _) => Ok(resume),
            (None, plan) => {
                let needs = Retrieval::Session(plan.catalog.clone(), None);
                self.with_objects(needs, move |app| archive::resume(&app.archive, &plan)).await
            }
        }
    }

    /// The file that [`Hoarder::resume`] gets ready.
    pub async fn file_to_resume(&self, session: &str) -> Result<PathBuf> {
        Ok(self.resume(self.plan_resume(session, None).await?).await?.path)
    }

    /// The commands of [`Hoarder::resume`] as one safely quoted line, for PowerShell on Windows.
    pub async fn resume_command(&self, session: &str) -> Result<String> {
        self.resume(self.plan_resume(session, None).await?).await?.line()
    }

    /// How to resume a session. Unlike [`Hoarder::resume_command`], it restores nothing.
    pub async fn resumption(&self, session: &Catalog) -> Result<Option<Resumption>> {
        let catalog = session.clone();
        self.job.run(move |app| archive::resumption(&app.archive, &catalog)).await
    }
}
