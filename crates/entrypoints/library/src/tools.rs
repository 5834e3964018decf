//! The handle's methods for an agent's tools and for re-ranking.

use std::path::Path;

use hoarder_application::tools;

use crate::{Ask, Caller, Hoarder, Host, Reranking, Result, Tool, ToolAnswer, ToolServer};

/// For an agent. What goes to a model has context edits applied, private commands left out and
/// recognisable secrets masked.
impl Hoarder {
    /// The tools that Pi's agent is to be given. It reads a few small files.
    pub fn tools(&self) -> Result<Vec<&'static Tool>> {
        let ports = &self.job.ports;
        Ok(tools::enabled(Host::Pi, &ports.settings_file.read()?, &ports.predecessors.installed()))
    }

    /// The names of those tools.
    pub fn tool_names(&self) -> Result<Vec<&'static str>> {
        Ok(self.tools()?.iter().map(|tool| tool.name).collect())
    }

    /// Answers a call of one of Pi's tools, with JSON arguments as its schema describes them.
    /// It does not check that the settings switch the tool on.
    pub async fn call_tool(
        &self,
        caller: Caller,
        name: &str,
        arguments: serde_json::Value,
    ) -> Result<ToolAnswer> {
        let (ask, page) = Tool::named(Host::Pi, name)?.parse(arguments)?;
        self.answer(caller, ask, page).await
    }

    /// Starts serving the MCP tools to an agent that works in `cwd`.
    pub fn serve_tools(&self, cwd: &Path) -> ToolServer {
        ToolServer::start(&self.job, self.environment.absolute(cwd))
    }

    /// The extensions that Hoarder replaces and that are still installed. It reads a few small files.
    pub fn replaced_tools(&self) -> Vec<&'static str> {
        self.job.ports.predecessors.installed().into_iter().map(|tool| tool.name).collect()
    }

    /// One page of a tool's answer, counted from 1.
    pub async fn answer(&self, mut caller: Caller, ask: Ask, page: usize) -> Result<ToolAnswer> {
        caller.file = caller.file.map(|file| self.environment.absolute(file));
        self.job.run(move |app| tools::answer(&app.tools, &caller, &ask, page)).await
    }

    /// The top sessions for a topic, and the question that has a model rank them.
    pub async fn reranking(&self, topic: String) -> Result<Reranking> {
        self.job.run(move |app| tools::reranking(&app.tools, &topic)).await
    }
}
