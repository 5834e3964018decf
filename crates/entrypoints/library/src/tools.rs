//! The handle's methods for an agent's tools and for re-ranking.

use hoarder_application::tools;

use crate::{Ask, Caller, Hoarder, Reranking, Result, ToolAnswer};

/// For an agent. What goes to a model has context edits applied, private commands left out and
/// recognisable secrets masked.
impl Hoarder {
    /// The names of the tools that the agent is to be given. It reads a few small files.
    pub fn tool_names(&self) -> Result<Vec<&'static str>> {
        let ports = &self.job.ports;
        Ok(tools::tool_names(&ports.settings_file.read()?, &ports.predecessors.installed()))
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
