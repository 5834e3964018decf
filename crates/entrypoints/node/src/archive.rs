//! Archiving, listing, restoring and verifying.

use std::path::Path;

use napi::Result;
use napi_derive::napi;
use session_hoarder::{self as core, ImportOptions, Outcome, Placement, SessionFilter};

use crate::{
    dialog::{Ask, downloading},
    hoarder::Hoarder,
    values::{number, session_failure, text, texts},
};

#[napi]
impl Hoarder {
    /// Archives one session file as it is now.
    #[napi(catch_unwind)]
    pub async fn checkpoint(&self, path: String) -> Result<Checkpoint> {
        Ok((&self.gate.pass(self.core.checkpoint(path)).await?).into())
    }

    /// Archives every session in Pi's folders, or in the given files and folders.
    #[napi(catch_unwind)]
    pub async fn import(&self, paths: Option<Vec<String>>) -> Result<Import> {
        let paths = paths.into_iter().flatten().map(Into::into).collect();
        Ok(self.gate.pass(self.core.import(ImportOptions { paths, since: None })).await?.into())
    }

    /// The archived sessions, last written first.
    #[napi(catch_unwind)]
    pub async fn sessions(&self) -> Result<Vec<Session>> {
        let listing = self.gate.pass(self.core.sessions(SessionFilter::default())).await?;
        self.titled(listing.sessions).await
    }

    /// The archived sessions of which no file is left, last written first.
    #[napi(catch_unwind)]
    pub async fn lost_sessions(&self) -> Result<Vec<Session>> {
        self.titled(self.gate.pass(self.core.lost_sessions()).await?).await
    }

    /// A session's revisions, oldest first.
    #[napi(catch_unwind)]
    pub async fn revisions(&self, session: String) -> Result<Vec<Revision>> {
        let catalog = self.gate.pass(self.core.catalog(&session)).await?;
        Ok(catalog.revisions().iter().map(Into::into).collect())
    }

    /// Puts a session where Pi finds it. It never replaces a file.
    /// A large download from S3 is first put to `ask`, and fails without it.
    #[napi(catch_unwind)]
    pub async fn restore(
        &self,
        session: String,
        options: Option<RestoreOptions>,
        #[napi(ts_arg_type = "(question: Question) => Promise<string | undefined>")] ask: Option<
            Ask,
        >,
    ) -> Result<Restored> {
        let RestoreOptions { revision, to, cwd, partial } = options.unwrap_or_default();
        let options = core::RestoreOptions {
            to: to.map(Into::into),
            cwd: cwd.map(Into::into),
            partial: partial == Some(true),
        };
        let restore = |it: core::Hoarder| {
            let (session, options) = (session.clone(), options.clone());
            async move { it.restore(&session, revision, options).await }
        };
        Ok(self.gate.pass(downloading(&self.core, ask, restore)).await?.into())
    }

    /// Restores the end of every line of history of every session, in the same way.
    #[napi(catch_unwind)]
    pub async fn restore_all(
        &self,
        #[napi(ts_arg_type = "(question: Question) => Promise<string | undefined>")] ask: Option<
            Ask,
        >,
    ) -> Result<Restoration> {
        let restore = |it: core::Hoarder| async move { it.restore_all(Default::default()).await };
        Ok(self.gate.pass(downloading(&self.core, ask, restore)).await?.into())
    }

    /// A file in which Pi can resume a session, which is first restored or brought up to date.
    #[napi(catch_unwind)]
    pub async fn file_to_resume(
        &self,
        session: String,
        #[napi(ts_arg_type = "(question: Question) => Promise<string | undefined>")] ask: Option<
            Ask,
        >,
    ) -> Result<String> {
        let session = &session;
        let locate = |it: core::Hoarder| async move { it.file_to_resume(session).await };
        Ok(text(&self.gate.pass(downloading(&self.core, ask, locate)).await?))
    }

    /// A shell command that resumes a session in its own agent. It is restored first if need be.
    #[napi(catch_unwind)]
    pub async fn resume_command(
        &self,
        session: String,
        #[napi(ts_arg_type = "(question: Question) => Promise<string | undefined>")] ask: Option<
            Ask,
        >,
    ) -> Result<String> {
        let session = &session;
        let command = |it: core::Hoarder| async move { it.resume_command(session).await };
        self.gate.pass(downloading(&self.core, ask, command)).await
    }

    /// Deletes a session's files after a verified checkpoint, unless one is `open`. Gives their paths.
    #[napi(catch_unwind)]
    pub async fn delete(&self, session: String, open: Option<String>) -> Result<Vec<String>> {
        let deleted =
            self.gate.pass(self.core.delete(&session, open.as_deref().map(Path::new))).await?;
        Ok(deleted.iter().map(|path| text(path)).collect())
    }

    /// Re-hashes the whole archive, and with `repair` heals what still has a source.
    #[napi(catch_unwind)]
    pub async fn verify(
        &self,
        repair: Option<bool>,
        #[napi(ts_arg_type = "(question: Question) => Promise<string | undefined>")] ask: Option<
            Ask,
        >,
    ) -> Result<Verification> {
        let verify = |it: core::Hoarder| async move {
            if repair == Some(true) { it.repair().await } else { it.verify().await }
        };
        Ok(self.gate.pass(downloading(&self.core, ask, verify)).await?.into())
    }

    /// Turns the catalogs in the Git worktree around `folder` on or off. Gives its settings file.
    #[napi(catch_unwind)]
    pub async fn set_git_catalog(&self, folder: String, enabled: bool) -> Result<String> {
        Ok(text(&self.gate.pass(self.core.set_git_catalog(folder, enabled)).await?))
    }
}

impl Hoarder {
    async fn titled(&self, sessions: Vec<core::SessionSummary>) -> Result<Vec<Session>> {
        let mut glances = self.gate.pass(self.core.sessions_at_a_glance()).await?;
        let titled = |it: core::SessionSummary| {
            let title = glances.remove(&it.key).and_then(|glance| glance.title);
            Session { title, ..it.into() }
        };
        Ok(sessions.into_iter().map(titled).collect())
    }
}

#[napi(object)]
#[derive(Default)]
pub struct RestoreOptions {
    /// By default, the last revision that Pi can open.
    pub revision: Option<u32>,
    /// A folder to use in place of the one where Pi finds the session.
    pub to: Option<String>,
    /// The folder on this machine in which the session is to go on, in place of its own.
    pub cwd: Option<String>,
    /// Save what is intact of a damaged session.
    pub partial: Option<bool>,
}

/// What became of one file.
#[napi(object)]
pub struct Checkpoint {
    pub path: String,
    #[napi(ts_type = "'archived' | 'unchanged' | 'skipped'")]
    pub outcome: String,
    /// The revision that holds the file's bytes, unless it was skipped.
    pub revision: Option<u32>,
    /// Why it was skipped.
    pub reason: Option<String>,
    pub warnings: Vec<String>,
}

impl From<&core::Checkpoint> for Checkpoint {
    fn from(checkpoint: &core::Checkpoint) -> Self {
        let (outcome, reason) = match &checkpoint.outcome {
            Outcome::Archived(_) => ("archived", None),
            Outcome::Unchanged(_) => ("unchanged", None),
            Outcome::Skipped(skip) => ("skipped", Some(skip.to_string())),
        };
        Self {
            path: text(&checkpoint.path),
            outcome: outcome.into(),
            revision: checkpoint.saved().map(|saved| saved.revision),
            reason,
            warnings: texts(&checkpoint.warnings),
        }
    }
}

#[napi(object)]
pub struct Import {
    pub checkpoints: Vec<Checkpoint>,
    /// Why each file that could not be archived was not.
    pub failures: Vec<String>,
}

impl From<core::Import> for Import {
    fn from(import: core::Import) -> Self {
        let failure = |(path, error): &(std::path::PathBuf, core::Error)| {
            format!("{}: {}", path.display(), error.explained())
        };
        Self {
            checkpoints: import.checkpoints.iter().map(Into::into).collect(),
            failures: import.failures.iter().map(failure).collect(),
        }
    }
}

/// One session, at the revision that a plain restore gives.
#[napi(object)]
pub struct Session {
    pub id: String,
    /// A name that matches only this session, even if another project has the same id.
    pub handle: String,
    pub provider: String,
    pub project: Option<String>,
    /// Absent if it has none, or the index does not have it yet.
    pub title: Option<String>,
    pub modified_at: String,
    pub revision: u32,
    pub revisions: f64,
    pub bytes: f64,
    pub sidecars: f64,
    /// Other revisions that hold something this one lacks.
    pub notices: Vec<String>,
}

impl From<core::SessionSummary> for Session {
    fn from(summary: core::SessionSummary) -> Self {
        Self {
            handle: summary.key.handle(&summary.session),
            provider: summary.session.provider.as_str().into(),
            id: summary.session.id,
            project: summary.project,
            title: None,
            modified_at: summary.modified_at.into(),
            revision: summary.revision,
            revisions: number(summary.revisions),
            bytes: number(summary.bytes),
            sidecars: number(summary.sidecars),
            notices: texts(&summary.notices),
        }
    }
}

#[napi(object)]
pub struct Revision {
    pub revision: u32,
    pub digest: String,
    pub bytes: f64,
    pub captured_at: String,
    /// Pi cannot open it.
    pub headerless: bool,
}

impl From<&core::Revision> for Revision {
    fn from(revision: &core::Revision) -> Self {
        Self {
            revision: revision.number,
            digest: revision.digest.into(),
            bytes: number(revision.bytes),
            captured_at: revision.captured_at.into(),
            headerless: revision.headerless,
        }
    }
}

#[napi(object)]
pub struct Restored {
    pub id: String,
    pub provider: String,
    pub revision: u32,
    pub path: String,
    #[napi(ts_type = "'written' | 'beside' | 'appended' | 'present'")]
    pub placement: String,
    /// Whether its agent can open the file.
    pub openable: bool,
    pub sidecars: Vec<String>,
    /// What to know or do before it goes on.
    pub advice: Vec<String>,
    /// What could not be restored.
    pub gaps: Vec<String>,
    /// Other revisions that hold something this one lacks.
    pub notices: Vec<String>,
}

impl From<core::Restored> for Restored {
    fn from(restored: core::Restored) -> Self {
        Self {
            provider: restored.session.provider.as_str().into(),
            id: restored.session.id,
            revision: restored.revision,
            path: text(&restored.path),
            placement: match restored.placement {
                Placement::Written => "written".into(),
                Placement::Beside(_) => "beside".into(),
                Placement::Appended => "appended".into(),
                Placement::Present | Placement::Ahead => "present".into(),
            },
            openable: restored.openable,
            sidecars: restored.sidecars.iter().map(|path| text(path)).collect(),
            advice: texts(&restored.advice),
            gaps: texts(&restored.gaps),
            notices: texts(&restored.notices),
        }
    }
}

#[napi(object)]
pub struct Restoration {
    /// One file for each line of history.
    pub restored: Vec<Restored>,
    /// Why each session that could not be restored was not.
    pub failures: Vec<String>,
}

impl From<core::Restoration> for Restoration {
    fn from(all: core::Restoration) -> Self {
        let unfetched = all.unfetched.iter().map(core::Error::explained);
        Self {
            restored: all.restored.into_iter().map(Into::into).collect(),
            failures: unfetched.chain(all.failures.iter().map(session_failure)).collect(),
        }
    }
}

#[napi(object)]
pub struct Verification {
    /// Whether everything was checked and found intact.
    pub ok: bool,
    pub sessions: f64,
    pub revisions: f64,
    pub objects: f64,
    pub bytes: f64,
    /// Objects that are only in S3, and so were not checked.
    pub remote_objects: f64,
    pub damage: Vec<Damage>,
    pub repaired: Vec<Damage>,
    /// What could not be checked.
    pub unchecked: Vec<String>,
}

#[napi(object)]
pub struct Damage {
    pub message: String,
    /// The ids of the sessions that it affects.
    pub sessions: Vec<String>,
}

impl From<core::Verification> for Verification {
    fn from(report: core::Verification) -> Self {
        let damage = |damage: &core::Damage| Damage {
            message: damage.error.to_string(),
            sessions: damage.affects.iter().map(|it| it.session.id.clone()).collect(),
        };
        Self {
            ok: report.is_sound(),
            sessions: number(report.sessions),
            revisions: number(report.revisions),
            objects: number(report.objects),
            bytes: number(report.bytes),
            remote_objects: number(report.remote_objects),
            damage: report.damage.iter().map(damage).collect(),
            repaired: report.repaired.iter().map(damage).collect(),
            unchecked: report.unchecked.iter().map(core::Error::explained).collect(),
        }
    }
}
