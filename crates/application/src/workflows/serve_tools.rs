//! Answers the tool calls of an agent in which Hoarder has no extension.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
    time::Duration,
};

use serde_json::Value;
use tokio::{
    sync::{self, oneshot},
    task::JoinSet,
    time::timeout,
};

use super::{Jobs, catch_up::CatchUp};
use crate::{
    Error, OrLog, Result,
    conversation::Caller,
    locked,
    tools::{self, Host, Tool, ToolAnswer, Tools},
};

/// How long a call waits for the archive to catch up. A first import can take minutes.
const PATIENCE: Duration = Duration::from_secs(5);

/// The MCP tools for one project. Each call first archives what the agents have written, so it finds
/// the session that is running too. Dropping the server cancels its work.
pub struct ToolServer {
    job: Jobs,
    cwd: PathBuf,
    catch_up: Arc<sync::Mutex<CatchUp>>,
    /// Catching up goes on when a call no longer waits for it.
    background: Mutex<JoinSet<()>>,
}

impl ToolServer {
    /// Returns at once, and starts to catch up. It needs a Tokio runtime with timers.
    pub fn start(job: &Jobs, cwd: PathBuf) -> Self {
        let (catch_up, background) = Default::default();
        let server = Self { job: job.clone(), cwd, catch_up, background };
        drop(server.start_catching_up());
        server
    }

    /// The tools that the settings switch on now.
    pub fn tools(&self) -> Result<Vec<&'static Tool>> {
        Ok(tools::enabled(Host::Mcp, &self.job.ports.settings_file.read()?, &[]))
    }

    /// Answers a call, with JSON arguments as the tool's schema describes them.
    pub async fn call(&self, tool: &Tool, arguments: Value) -> Result<ToolAnswer> {
        if self.tools()?.iter().all(|enabled| enabled.name != tool.name) {
            return Err(Error::Refused(format!("the user's settings switch {} off", tool.name)));
        }
        let (ask, page) = tool.parse(arguments)?;
        let caveat = match timeout(PATIENCE, self.start_catching_up()).await {
            Ok(Ok(true)) => "",
            Ok(_) => "\nThe latest turns may be missing; `hoarder status` says why.",
            Err(_) => "\nSessions are still being archived, so some are missing.",
        };
        let caller = Caller { cwd: self.cwd.clone(), ..Caller::default() };
        let answer = self.job.run(move |app| {
            tools::answer(&Tools { host: Host::Mcp, ..app.tools.clone() }, &caller, &ask, page)
        });
        let mut answer = answer.await?;
        answer.text += if tool.only_reads { caveat } else { "" };
        Ok(answer)
    }

    /// The receiver learns whether every session is archived.
    fn start_catching_up(&self) -> oneshot::Receiver<bool> {
        let (job, state) = (self.job.clone(), self.catch_up.clone());
        let (sender, receiver) = oneshot::channel();
        let mut background = locked(&self.background);
        while background.try_join_next().is_some() {}
        background.spawn(async move {
            // A job remembers what it has seen of the files, so it starts only when it is its turn.
            let (mut state, events) = (state.lock_owned().await, job.ports.file_events.clone());
            let is_whole = job.run(move |app| state.run(app, &*events)).await;
            _ = sender.send(is_whole.or_log("archive the latest turns") == Some(true));
        });
        receiver
    }
}

impl std::fmt::Debug for ToolServer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ToolServer").field("cwd", &self.cwd).finish_non_exhaustive()
    }
}
