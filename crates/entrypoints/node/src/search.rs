//! Searching and totals, for a person.

use napi::{Env, Result, bindgen_prelude::PromiseRaw};
use napi_derive::napi;
use session_hoarder::{
    self as core, Within,
    report::{Found, Hit, Round, Stats, each, text},
};

use crate::{
    hoarder::Hoarder,
    json::{Json, json},
};

#[napi]
impl Hoarder {
    /// Searches, for a person.
    #[napi(catch_unwind, ts_return_type = "Promise<Found>")]
    pub fn search<'env>(
        &self,
        env: &'env Env,
        search: Search,
    ) -> Result<PromiseRaw<'env, Json<Found>>> {
        // Counted on the caller's thread, since tasks need not start in the order of their calls.
        let (typing, mut own) = (search.typing == Some(true), 0);
        if typing {
            self.keystrokes.send_modify(|count| (*count, own) = (*count + 1, *count + 1));
        }
        let (hoarder, gate, mut later) =
            (self.core.clone(), self.gate.clone(), self.keystrokes.subscribe());
        let latest = async move {
            let superseded = async { later.wait_for(|count| *count != own).await.is_ok() };
            tokio::select! {
                biased;
                true = superseded, if typing => Err(core::Error::Cancelled),
                found = find(&hoarder, search) => found,
            }
        };
        env.spawn_future(async move { json(gate.pass(latest).await?) })
    }

    /// The one session that `name` matches among those begun in the folder `cwd`.
    #[napi(catch_unwind)]
    pub async fn session_in_folder(&self, name: String, cwd: String) -> Result<Json<Hit>> {
        json(Hit::of(&self.gate.pass(self.core.session_in_folder(&name, &cwd)).await?, None, None))
    }

    /// The prompt and the answer around an entry.
    #[napi(catch_unwind)]
    pub async fn round(&self, session: String, entry: String) -> Result<Json<Round>> {
        json(Round::of(&self.gate.pass(self.core.round(&session, entry)).await?))
    }

    /// The totals of the project that a folder belongs to, or of all.
    #[napi(catch_unwind)]
    pub async fn stats(&self, project: Option<String>) -> Result<Json<Stats>> {
        let within = Within { project: project.map(Into::into), ..Within::default() };
        json(Stats::of(&self.gate.pass(self.core.stats(within, None)).await?))
    }
}

async fn find(hoarder: &core::Hoarder, search: Search) -> core::Result<Found> {
    let session = match &search.session {
        Some(name) => Some(hoarder.catalog(name).await?.key().clone()),
        None => None,
    };
    let (own_only, project) = (search.own_only == Some(true), search.project.map(Into::into));
    let within = Within { session, cwd: search.cwd, project, own_only, ..Within::default() };
    let limit = search.limit as usize;
    if search.query.trim().is_empty() {
        let (sessions, incomplete) = hoarder.recent(within, limit + 1).await?;
        let hits = each(sessions.iter().take(limit), |session| Hit::of(session, None, None));
        return Ok(Found::of(hits, sessions.len() > limit, incomplete));
    }
    let semantic = match (search.semantic, search.typing) {
        (Some(false), _) => core::Semantic::Off,
        (_, Some(true)) => core::Semantic::Quick,
        _ => core::Semantic::Reranked,
    };
    let found = hoarder.search(core::Search {
        semantic,
        sessions: search.sessions == Some(true),
        fts: search.syntax == Some(true),
        forgiving: true,
        by_date: search.by_date == Some(true),
        conversation_only: search.conversation_only == Some(true),
        impatient: search.typing == Some(true),
        within,
        limit,
        ..core::Search::for_text(search.query)
    });
    Ok(Found::from(&found.await?))
}

/// What to look for, and where. An empty query lists the latest sessions.
#[napi(object)]
pub struct Search {
    pub query: String,
    /// Treat the query as FTS5 syntax if it is valid, and otherwise as plain text.
    pub syntax: Option<bool>,
    /// Give each session once.
    pub sessions: Option<bool>,
    pub by_date: Option<bool>,
    /// Leave out tool arguments, tool results and sidecars.
    pub conversation_only: Option<bool>,
    /// Only sessions begun in exactly this folder.
    pub cwd: Option<String>,
    /// Only the project that contains this folder.
    pub project: Option<String>,
    /// Only this session.
    pub session: Option<String>,
    /// Leave out extra roots.
    pub own_only: Option<bool>,
    pub limit: u32,
    /// `false` matches only words, even if semantic search is on.
    pub semantic: Option<bool>,
    /// The user is still typing: it does not wait for the index or re-rank, and the next such search cancels it.
    pub typing: Option<bool>,
}

/// The shell command that prints a whole entry. An id that cannot be quoted becomes a placeholder.
#[napi(catch_unwind)]
pub fn entry_command(session: String, entry: String) -> String {
    text::entry_command(&session, &entry)
}
