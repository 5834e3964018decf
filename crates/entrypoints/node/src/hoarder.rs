use std::{collections::HashMap, future::Future};

use napi::{Result, bindgen_prelude::Function};
use napi_derive::napi;
use session_hoarder::{self as core, Environment, ImportOptions, SessionFilter};
use tokio::sync::watch;

use crate::{
    dialog::{Ask, JsDialog, downloading},
    live::{Following, LiveEvent, LiveSession},
    replica::{self, Prune, Pull, Setup, Upload},
    reports::{Checkpoint, Import, Restoration, Restored, Revision, Session, Verification, text},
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

impl OpenOptions {
    pub(crate) fn open(self) -> core::Result<core::Hoarder> {
        let mut environment = match self.env {
            Some(env) => Environment::from_variables(|name| env.get(name).map(Into::into))?,
            None => Environment::from_process()?,
        };
        environment.current_dir.extend(self.cwd);
        environment.session_dir = self.session_dir.map(Into::into).or(environment.session_dir);
        core::Hoarder::builder(environment).open()
    }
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
    /// Counts the searches as the user types, each of which ends the one before.
    pub(crate) keystrokes: watch::Sender<u64>,
}

#[napi]
impl Hoarder {
    /// Reads the settings to find the archive.
    #[napi(factory, catch_unwind)]
    pub async fn open(options: Option<OpenOptions>) -> Result<Self> {
        let open = move || options.unwrap_or_default().open();
        let opened = tokio::task::spawn_blocking(open).await.map_err(|it| thrown(it.into()))?;
        Ok(Self {
            core: opened.map_err(thrown)?,
            gate: Gate::default(),
            keystrokes: watch::Sender::default(),
        })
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
        let RestoreOptions { revision, to, partial } = options.unwrap_or_default();
        let options =
            core::RestoreOptions { to: to.map(Into::into), partial: partial == Some(true) };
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

    /// The user's settings file, which need not exist.
    #[napi(getter, catch_unwind)]
    pub fn settings_file(&self) -> String {
        text(&self.core.settings().file)
    }

    /// Runs the wizard that selects a bucket. Gives null if the user cancels.
    #[napi(catch_unwind)]
    pub async fn select_s3(
        &self,
        #[napi(ts_arg_type = "(question: Question) => Promise<string | undefined>")] ask: Ask,
        live_file: Option<String>,
    ) -> Result<Option<Setup>> {
        let options = core::SetupOptions { live: live_file.map(Into::into), ..Default::default() };
        let setup = self.gate.pass(self.core.select_s3(&JsDialog(ask), options)).await?;
        Ok(setup.map(|it| Setup { target: it.target.to_string(), tested: it.tested }))
    }

    /// Selects local storage. Queued and running uploads end, in every process.
    #[napi(catch_unwind)]
    pub async fn select_local(&self) -> Result<()> {
        self.gate.pass(self.core.select_local()).await
    }

    /// Uploads every archived revision that the bucket lacks.
    #[napi(catch_unwind)]
    pub async fn upload(&self) -> Result<Upload> {
        Ok(self.gate.pass(self.core.upload()).await?.into())
    }

    /// Brings every session in the bucket into the archive, and learns from all sessions.
    #[napi(catch_unwind)]
    pub async fn pull(&self) -> Result<Pull> {
        Ok(self.gate.pass(self.core.pull(false)).await?.into())
    }

    /// Frees the local objects that the bucket is shown to hold, if `ask` agrees to the preview.
    /// Without `ask`, it gives only the preview.
    #[napi(catch_unwind)]
    pub async fn prune(
        &self,
        #[napi(ts_arg_type = "(question: Question) => Promise<string | undefined>")] ask: Option<
            Ask,
        >,
    ) -> Result<Prune> {
        self.gate.pass(replica::prune(&self.core, ask.map(JsDialog))).await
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
