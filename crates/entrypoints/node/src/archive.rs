//! Archiving, listing, restoring and verifying.

use std::path::Path;

use napi::Result;
use napi_derive::napi;
use session_hoarder::{
    self as core, ImportOptions, SessionFilter,
    report::{
        Checkpoint, Import, Restoration, Restored, Revision, Session, Verification, each, path_text,
    },
};

use crate::{
    dialog::{Ask, downloading},
    hoarder::Hoarder,
    json::{Json, json},
};

#[napi]
impl Hoarder {
    /// Archives one session file as it is now.
    #[napi(catch_unwind)]
    pub async fn checkpoint(&self, path: String) -> Result<Json<Checkpoint>> {
        json(Checkpoint::of(&self.gate.pass(self.core.checkpoint(path)).await?))
    }

    /// Archives the given files and folders. By default, the agents in the setting `sources`, or else Pi.
    #[napi(catch_unwind)]
    pub async fn import(&self, paths: Option<Vec<String>>) -> Result<Json<Import>> {
        let paths = paths.into_iter().flatten().map(Into::into).collect();
        let hoarder = self.core.inside_pi();
        let import = self.gate.pass(hoarder.import(ImportOptions { paths, since: None })).await?;
        json(Import::of(&hoarder, &import))
    }

    /// The archived sessions, last written first.
    #[napi(catch_unwind)]
    pub async fn sessions(&self) -> Result<Json<Vec<Session>>> {
        let listing = self.gate.pass(self.core.sessions(SessionFilter::default())).await?;
        self.titled(listing.sessions).await
    }

    /// The archived sessions whose files are all gone, last written first.
    #[napi(catch_unwind)]
    pub async fn lost_sessions(&self) -> Result<Json<Vec<Session>>> {
        self.titled(self.gate.pass(self.core.lost_sessions()).await?).await
    }

    /// A session's revisions, oldest first.
    #[napi(catch_unwind)]
    pub async fn revisions(&self, session: String) -> Result<Json<Vec<Revision>>> {
        let catalog = self.gate.pass(self.core.catalog(&session)).await?;
        json(each(catalog.revisions(), |revision| Revision::of(&catalog, revision)))
    }

    /// Puts a session where Pi finds it. It never replaces a file.
    /// Before a large download from S3 it calls `ask`, and fails if there is none.
    #[napi(catch_unwind)]
    pub async fn restore(
        &self,
        session: String,
        options: Option<RestoreOptions>,
        ask: Option<Ask>,
    ) -> Result<Json<Restored>> {
        let RestoreOptions { revision, to, cwd, partial } = options.unwrap_or_default();
        let options = core::RestoreOptions {
            to: to.map(Into::into),
            cwd: cwd.map(Into::into),
            partial: partial == Some(true),
        };
        let restore = |hoarder: core::Hoarder| {
            let (session, options) = (session.clone(), options.clone());
            async move { hoarder.restore(&session, revision, options).await }
        };
        json(Restored::of(&self.gate.pass(downloading(&self.core, ask, restore)).await?))
    }

    /// Restores the latest revision of every session, or both versions of one that diverged.
    #[napi(catch_unwind)]
    pub async fn restore_all(&self, ask: Option<Ask>) -> Result<Json<Restoration>> {
        let restore =
            |hoarder: core::Hoarder| async move { hoarder.restore_all(Default::default()).await };
        json(Restoration::of(&self.gate.pass(downloading(&self.core, ask, restore)).await?))
    }

    /// A file in which Pi can resume a session, which is first restored or brought up to date.
    #[napi(catch_unwind)]
    pub async fn file_to_resume(&self, session: String, ask: Option<Ask>) -> Result<String> {
        let session = &session;
        let locate = |hoarder: core::Hoarder| async move { hoarder.file_to_resume(session).await };
        Ok(path_text(self.gate.pass(downloading(&self.core, ask, locate)).await?))
    }

    /// A shell command that resumes a session in its own agent. It is restored first if need be.
    #[napi(catch_unwind)]
    pub async fn resume_command(&self, session: String, ask: Option<Ask>) -> Result<String> {
        let session = &session;
        let command = |hoarder: core::Hoarder| async move { hoarder.resume_command(session).await };
        self.gate.pass(downloading(&self.core, ask, command)).await
    }

    /// Deletes a session's files after a verified checkpoint, unless one is `open`. Gives their paths.
    #[napi(catch_unwind)]
    pub async fn delete(&self, session: String, open: Option<String>) -> Result<Vec<String>> {
        let deleted =
            self.gate.pass(self.core.delete(&session, open.as_deref().map(Path::new))).await?;
        Ok(each(deleted, path_text))
    }

    /// Re-hashes the whole archive, and with `repair` fixes what it can.
    #[napi(catch_unwind)]
    pub async fn verify(
        &self,
        repair: Option<bool>,
        ask: Option<Ask>,
    ) -> Result<Json<Verification>> {
        let repair = repair == Some(true);
        let verify = |hoarder: core::Hoarder| async move {
            if repair { hoarder.repair().await } else { hoarder.verify().await }
        };
        json(Verification::of(&self.gate.pass(downloading(&self.core, ask, verify)).await?, repair))
    }

    /// Turns the catalogs in the Git worktree around `folder` on or off. Gives its settings file.
    #[napi(catch_unwind)]
    pub async fn set_git_catalog(&self, folder: String, enabled: bool) -> Result<String> {
        Ok(path_text(self.gate.pass(self.core.set_git_catalog(folder, enabled)).await?))
    }
}

impl Hoarder {
    async fn titled(&self, sessions: Vec<core::SessionSummary>) -> Result<Json<Vec<Session>>> {
        let glances = self.gate.pass(self.core.sessions_at_a_glance()).await?;
        json(each(&sessions, |session| Session::of(session, glances.get(&session.key))))
    }
}

#[napi(object)]
#[derive(Default)]
pub struct RestoreOptions {
    /// By default, the last revision that Pi can open.
    pub revision: Option<u32>,
    /// Write into this folder, instead of the one where Pi finds the session.
    pub to: Option<String>,
    /// The working folder in which to resume the session, instead of its own.
    pub cwd: Option<String>,
    /// Restore the intact parts of a damaged session.
    pub partial: Option<bool>,
}
