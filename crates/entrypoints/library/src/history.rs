//! The handle's methods for an agent's tools and for its session picker.

use std::path::{Path, PathBuf};

use hoarder_application::{archive, conversation, history, search};

use crate::{
    Ask, Caller, Error, Hoarder, IndexedSession, Reranking, RestoreOptions, Result, Round,
    ToolAnswer, Within,
};

/// For an agent. What goes to a model has context edits applied, private commands left out and
/// recognisable secrets masked.
impl Hoarder {
    /// The names of the tools that the agent is to be given. It reads a few small files.
    pub fn tool_names(&self) -> Result<Vec<&'static str>> {
        history::tool_names(self.job.archive())
    }

    /// The extensions that Hoarder replaces and that are still installed. It reads a few small files.
    pub fn replaced_tools(&self) -> Vec<&'static str> {
        history::replaced_tools(self.job.archive())
    }

    /// One page of a tool's answer, counted from 1.
    pub async fn answer(&self, mut caller: Caller, ask: Ask, page: usize) -> Result<ToolAnswer> {
        caller.file = caller.file.map(|file| self.environment.absolute(file));
        self.job.run(move |run| history::answer(run, &caller, &ask, page)).await
    }

    /// The top sessions for a topic, and the question that has a model rank them.
    pub async fn reranking(&self, topic: String) -> Result<Reranking> {
        self.job.run(move |run| history::reranking(run, &topic)).await
    }

    /// Up to `limit` sessions, last written first, and whether the index is still being built.
    pub async fn recent(
        &self,
        within: Within,
        limit: usize,
    ) -> Result<(Vec<IndexedSession>, bool)> {
        let within = self.resolved_within(within);
        self.job.run(move |run| search::recent(run, &within, false, limit)).await
    }

    /// The round that an entry belongs to. It downloads nothing.
    pub async fn round(&self, session: &str, entry: String) -> Result<Round> {
        let (catalog, _) = self.find(session, None).await?;
        let round = self.job.run(move |run| {
            let round = conversation::load(run, &catalog)?.round(&entry);
            round.ok_or(Error::UnknownEntry { session: catalog.session().id.clone(), entry })
        });
        round.await
    }

    /// A file in which its agent can resume a session. If there is none, it is restored first.
    pub async fn file_to_resume(&self, session: &str) -> Result<PathBuf> {
        let (catalog, _) = self.find(session, None).await?;
        if let Some(path) = self.job.run(move |run| archive::live_file(run, &catalog)).await? {
            return Ok(path);
        }
        let restored = self.restore(session, None, RestoreOptions::default()).await?;
        let unusable = Error::Refused(format!(
            "{} has no header, so its agent cannot open it",
            restored.path.display()
        ));
        restored.openable.then_some(restored.path).ok_or(unusable)
    }

    /// A shell command, safely quoted, that resumes a session in its own agent. The session is
    /// restored first if need be.
    pub async fn resume_command(&self, session: &str) -> Result<String> {
        let file = self.file_to_resume(session).await?;
        let (catalog, _) = self.find(session, None).await?;
        self.job.run(move |run| archive::resume_command(run, &catalog, &file)).await
    }

    /// Deletes a session's files after a verified checkpoint, unless one is the file that is `open`.
    /// The archive keeps the session, but it leaves searches until it is restored by name.
    pub async fn delete(&self, session: &str, open: Option<&Path>) -> Result<Vec<PathBuf>> {
        let ((catalog, _), open) =
            (self.find(session, None).await?, open.map(|it| self.environment.absolute(it)));
        self.job.run(move |run| archive::delete(run, &catalog, open.as_deref())).await
    }
}
