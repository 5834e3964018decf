use std::{collections::HashMap, future::Future};

use napi::{Result, bindgen_prelude::Function};
use napi_derive::napi;
use session_hoarder::{self as core, Environment, ImportOptions, SessionFilter};
use tokio::sync::watch;

use crate::{
    live::{Following, LiveEvent, LiveSession},
    reports::{Checkpoint, Import, Restored, Revision, Session, Verification, text},
    thrown,
};

/// Where the archive and the sessions are. What is left out is found as Pi finds it.
#[napi(object)]
#[derive(Default)]
pub struct OpenOptions {
    /// Environment variables to go by, in place of the process's.
    pub env: Option<HashMap<String, String>>,
    /// The folder at which relative paths start.
    pub cwd: Option<String>,
    /// A session folder that overrides Pi's settings.
    pub session_dir: Option<String>,
}

#[napi(object)]
#[derive(Default)]
pub struct RestoreOptions {
    /// By default, the last revision that Pi can open.
    pub revision: Option<u32>,
    /// A folder to use in place of the one where Pi finds the session.
    pub to: Option<String>,
    /// Save what is intact of a damaged session.
    pub partial: Option<bool>,
}

/// A handle on one archive. A `session` is an id, a unique start or end of one, or a file's path.
#[napi]
pub struct Hoarder {
    pub(crate) core: core::Hoarder,
    pub(crate) gate: Gate,
}

#[napi]
impl Hoarder {
    /// Reads the settings to find the archive.
    #[napi(factory, catch_unwind)]
    pub async fn open(options: Option<OpenOptions>) -> Result<Self> {
        let OpenOptions { env, cwd, session_dir } = options.unwrap_or_default();
        let open = move || {
            let mut environment = match env {
                Some(env) => Environment::from_variables(|name| env.get(name).map(Into::into))?,
                None => Environment::from_process()?,
            };
            environment.current_dir.extend(cwd);
            environment.session_dir = session_dir.map(Into::into).or(environment.session_dir);
            core::Hoarder::builder(environment).open()
        };
        let opened = tokio::task::spawn_blocking(open).await.map_err(|it| thrown(it.into()))?;
        Ok(Self { core: opened.map_err(thrown)?, gate: Gate::default() })
    }

    /// The archive's folder.
    #[napi(getter, catch_unwind)]
    pub fn root(&self) -> String {
        text(self.core.root())
    }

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
        Ok(listing.sessions.into_iter().map(Into::into).collect())
    }

    /// The archived sessions of which no file is left, last written first.
    #[napi(catch_unwind)]
    pub async fn lost_sessions(&self) -> Result<Vec<Session>> {
        Ok(self.gate.pass(self.core.lost_sessions()).await?.into_iter().map(Into::into).collect())
    }

    /// A session's revisions, oldest first.
    #[napi(catch_unwind)]
    pub async fn revisions(&self, session: String) -> Result<Vec<Revision>> {
        let catalog = self.gate.pass(self.core.catalog(&session)).await?;
        Ok(catalog.revisions().iter().map(Into::into).collect())
    }

    /// Puts a session where Pi finds it. It never replaces a file.
    #[napi(catch_unwind)]
    pub async fn restore(
        &self,
        session: String,
        options: Option<RestoreOptions>,
    ) -> Result<Restored> {
        let RestoreOptions { revision, to, partial } = options.unwrap_or_default();
        let options =
            core::RestoreOptions { to: to.map(Into::into), partial: partial == Some(true) };
        Ok(self.gate.pass(self.core.restore(&session, revision, options)).await?.into())
    }

    /// Re-hashes the whole archive, and with `repair` heals what still has a source.
    #[napi(catch_unwind)]
    pub async fn verify(&self, repair: Option<bool>) -> Result<Verification> {
        let job = async {
            if repair == Some(true) { self.core.repair().await } else { self.core.verify().await }
        };
        Ok(self.gate.pass(job).await?.into())
    }

    /// Turns the catalogs in the Git worktree around `folder` on or off. Gives its settings file.
    #[napi(catch_unwind)]
    pub async fn set_git_catalog(&self, folder: String, enabled: bool) -> Result<String> {
        Ok(text(&self.gate.pass(self.core.set_git_catalog(folder, enabled)).await?))
    }

    /// Archives a session as Pi writes it, and sweeps up all others, in the background.
    /// It does not keep the process alive, and whatever `onEvent` throws is dropped.
    #[napi(
        catch_unwind,
        ts_args_type = "following: Following, onEvent: (event: LiveEvent) => void"
    )]
    pub fn follow(
        &self,
        following: Following,
        on_event: Function<'_, LiveEvent, napi::Unknown<'static>>,
    ) -> Result<LiveSession> {
        LiveSession::start(self, following, &on_event)
    }

    /// Cancels every call that is still running, and fails all later ones, so that none of them
    /// keeps the process alive. A live session can still make its last checkpoint.
    #[napi(catch_unwind)]
    pub fn close(&self) {
        self.gate.0.send_replace(true);
    }
}

/// Ends the work that passes through it once it is closed.
#[derive(Clone, Default)]
pub struct Gate(watch::Sender<bool>);

impl Gate {
    pub async fn pass<T>(&self, work: impl Future<Output = core::Result<T>>) -> Result<T> {
        let mut closed = self.0.subscribe();
        tokio::select! {
            biased;
            _ = closed.wait_for(|closed| *closed) => Err(thrown(core::Error::Cancelled)),
            result = work => result.map_err(thrown),
        }
    }
}
