//! What goes to a model: the agent's tools, and re-ranking.

use napi::Result;
use napi_derive::napi;
use session_hoarder::{self as core, SessionChoice};

use crate::{
    hoarder::{Hoarder, OpenOptions},
    memory,
    search::Hit,
    thrown,
};

/// One call of a tool, from the session in `file` that stands at the entry `leaf`.
#[napi(object)]
pub struct ToolCall {
    #[napi(
        ts_type = "'search_archive' | 'search_sessions' | 'goose_search' | 'goose_grep' | 'goose_get' | 'goose_sessions' \
            | 'goose_recall' | 'goose_remember' | 'goose_forget' | 'goose_memory_status'"
    )]
    pub tool: String,
    pub cwd: String,
    pub file: Option<String>,
    pub leaf: Option<String>,
    pub query: Option<String>,
    pub pattern: Option<String>,
    pub ids: Option<Vec<String>>,
    pub all_projects: Option<bool>,
    pub provider: Option<String>,
    pub session: Option<String>,
    pub scope: Option<String>,
    pub page: Option<u32>,
    /// A type of memory.
    #[napi(js_name = "type")]
    pub kind: Option<String>,
    pub text: Option<String>,
    pub hash: Option<String>,
}

#[napi(object)]
pub struct ToolAnswer {
    /// What the model reads.
    pub text: String,
    /// The quoted history alone.
    pub body: String,
    /// A few words for the person who watches.
    pub summary: String,
    pub more: bool,
}

#[napi(object)]
pub struct Reranking {
    pub candidates: Vec<Hit>,
    /// What to ask the model.
    pub prompt: String,
}

/// A candidate that the model chose.
#[napi(object)]
pub struct Ranked {
    pub place: u32,
    pub reason: String,
}

/// The tools that the agent is to be given. It reads a few small files on this thread.
#[napi(catch_unwind)]
pub fn tool_names(options: OpenOptions) -> Result<Vec<&'static str>> {
    options.open().and_then(|hoarder| hoarder.tool_names()).map_err(thrown)
}

/// The extensions that Hoarder replaces and that are still installed. It reads a few small files on this thread.
#[napi(catch_unwind)]
pub fn replaced_tools(options: OpenOptions) -> Result<Vec<&'static str>> {
    Ok(options.open().map_err(thrown)?.replaced_tools())
}

#[napi]
impl Hoarder {
    /// A tool's answer, with only what a model may see.
    #[napi(catch_unwind)]
    pub async fn answer(&self, call: ToolCall) -> Result<ToolAnswer> {
        let kind = memory::kind(call.kind.as_deref())?;
        let all_projects = call.all_projects == Some(true);
        let choice = SessionChoice {
            provider: call.provider,
            session: call.session,
            all_branches: call.scope.as_deref() == Some("all"),
        };
        let query = call.query.unwrap_or_default();
        let ask = match call.tool.as_str() {
            "search_archive" => core::Ask::SearchArchive { query, all_projects },
            "search_sessions" => core::Ask::SearchSessions { query },
            "goose_search" => core::Ask::Search { choice, query },
            "goose_grep" => core::Ask::Grep { choice, pattern: call.pattern.unwrap_or_default() },
            "goose_get" => core::Ask::Get { choice, ids: call.ids.unwrap_or_default() },
            "goose_sessions" => core::Ask::ListSessions,
            "goose_recall" => core::Ask::Recall { query, kind, all_projects },
            "goose_remember" => core::Ask::Remember { text: call.text.unwrap_or_default(), kind },
            "goose_forget" => core::Ask::Forget { target: memory::target(call.hash, choice)? },
            "goose_memory_status" => core::Ask::MemoryStatus,
            other => return Err(napi::Error::from_reason(format!("there is no tool {other:?}"))),
        };
        let caller =
            core::Caller { cwd: call.cwd.into(), file: call.file.map(Into::into), leaf: call.leaf };
        let answer =
            self.gate.pass(self.core.answer(caller, ask, call.page.unwrap_or(1) as usize)).await?;
        Ok(ToolAnswer {
            text: answer.text,
            body: answer.body,
            summary: answer.summary,
            more: answer.more,
        })
    }

    /// The top sessions for a topic, and the question that has a model rank them.
    #[napi(catch_unwind)]
    pub async fn reranking(&self, topic: String) -> Result<Reranking> {
        let core::Reranking { candidates, prompt } =
            self.gate.pass(self.core.reranking(topic)).await?;
        Ok(Reranking { candidates: candidates.into_iter().map(Into::into).collect(), prompt })
    }

    /// The candidates that the model's answer to that question names.
    #[napi(catch_unwind)]
    pub fn read_ranking(&self, answer: String, candidates: u32) -> Vec<Ranked> {
        let picks = core::Reranking::read(&answer, candidates as usize).into_iter();
        picks.map(|(place, reason)| Ranked { place: place as u32, reason }).collect()
    }
}
