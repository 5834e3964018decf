//! The handle: opening and closing it. Its other methods are in the module of their subject.

use std::collections::HashMap;

use napi::Result;
use napi_derive::napi;
use session_hoarder::{self as core, Environment, report::path_text};
use tokio::sync::watch;

use crate::thrown;

/// Where the archive and the sessions are. What is left out is found as Pi finds it.
#[napi(object)]
#[derive(Default)]
pub struct OpenOptions {
    /// Environment variables to use instead of the process's.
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
        core::log_to_stderr();
        let open = move || options.unwrap_or_default().open();
        let opened =
            tokio::task::spawn_blocking(open).await.map_err(|error| thrown(error.into()))?;
        let core = opened.map_err(thrown)?;
        Ok(Self { core, gate: Gate::default(), keystrokes: watch::Sender::default() })
    }

    /// The archive's folder.
    #[napi(getter, catch_unwind)]
    pub fn root(&self) -> String {
        path_text(self.core.root())
    }

    /// The user's settings file, which need not exist.
    #[napi(getter, catch_unwind)]
    pub fn settings_file(&self) -> String {
        path_text(&self.core.settings().file)
    }

    /// Cancels every call that is still running, and fails all later ones, so that none of them
    /// keeps the process alive. A live session can still make its last checkpoint.
    #[napi(catch_unwind)]
    pub fn close(&self) {
        self.gate.0.send_replace(true);
    }
}

/// Cancels running calls, and refuses new ones, once the handle is closed.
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
