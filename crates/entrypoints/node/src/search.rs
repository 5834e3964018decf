//! Searching and totals, for a person.

use napi::{Env, Result, bindgen_prelude::PromiseRaw};
use napi_derive::napi;
use session_hoarder::{self as core, Fit, Standing, Within};

use crate::{hoarder::Hoarder, values::number};

#[napi]
impl Hoarder {
    /// Searches, for a person.
    #[napi(catch_unwind, ts_return_type = "Promise<Found>")]
    pub fn search<'env>(&self, env: &'env Env, search: Search) -> Result<PromiseRaw<'env, Found>> {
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
        env.spawn_future(async move { gate.pass(latest).await })
    }

    #[napi(catch_unwind)]
    pub async fn round(&self, session: String, entry: String) -> Result<Round> {
        let core::Round { prompt, answer, matched, last } =
            self.gate.pass(self.core.round(&session, entry)).await?;
        let calls = matched.entry.calls().map(|call| format!("{}: {}", call.name, call.text()));
        let text = [matched.entry.text()].into_iter().chain(calls).collect::<Vec<_>>().join("\n");
        let (last_at, last_role) =
            (last.entry.at.map(Into::into), last.entry.role().map(Into::into));
        Ok(Round { prompt, answer, text, last_id: last.entry.id, last_at, last_role })
    }

    /// The totals of the project that a folder belongs to, or of all.
    #[napi(catch_unwind)]
    pub async fn stats(&self, project: Option<String>) -> Result<Stats> {
        let within = Within { project: project.map(Into::into), ..Within::default() };
        let stats = self.gate.pass(self.core.stats(within, None)).await?;
        Ok(Stats {
            sessions: number(stats.totals.sessions),
            messages: number(stats.totals.messages),
            tokens: stats.totals.usage.tokens().map(number),
            cost: stats.totals.usage.cost,
            session_bytes: number(stats.session_bytes),
            archive_bytes: number(stats.archive_bytes),
            index_bytes: number(stats.index_bytes),
            incomplete: stats.incomplete,
        })
    }
}

async fn find(hoarder: &core::Hoarder, search: Search) -> core::Result<Found> {
    let session = match &search.session {
        Some(name) => Some(hoarder.catalog(name).await?.key().clone()),
        None => None,
    };
    let (own_only, project) = (search.own_only == Some(true), search.project.map(Into::into));
    let (within, limit) = (
        Within { session, cwd: search.cwd, project, own_only, ..Within::default() },
        search.limit as usize,
    );
    if search.query.trim().is_empty() {
        let (sessions, incomplete) = hoarder.recent(within, limit + 1).await?;
        let more = sessions.len() > limit;
        return Ok(Found {
            hits: sessions.into_iter().take(limit).map(Into::into).collect(),
            more,
            incomplete,
        });
    }
    let found = hoarder.search(core::Search {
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
    let core::Found { hits, more, incomplete, .. } = found.await?;
    Ok(Found { hits: hits.into_iter().map(Into::into).collect(), more, incomplete })
}

/// What to look for, and where. An empty query lists the latest sessions.
#[napi(object)]
pub struct Search {
    pub query: String,
    /// Take the query as FTS5 syntax, if it is that.
    pub syntax: Option<bool>,
    /// Give each session once.
    pub sessions: Option<bool>,
    pub by_date: Option<bool>,
    /// Leave out tool arguments, tool results and sidecars.
    pub conversation_only: Option<bool>,
    /// Only sessions begun in exactly this folder.
    pub cwd: Option<String>,
    /// Only the project that this folder belongs to.
    pub project: Option<String>,
    /// Only this session.
    pub session: Option<String>,
    /// Leave out extra roots.
    pub own_only: Option<bool>,
    pub limit: u32,
    /// The user is still typing: it does not wait for the index, and the next such search cancels it.
    pub typing: Option<bool>,
}

#[napi(object)]
pub struct Found {
    pub hits: Vec<Hit>,
    pub more: bool,
    /// The index is still being built.
    pub incomplete: bool,
}

#[napi(object)]
pub struct Hit {
    pub id: String,
    /// A name that matches only this session.
    pub handle: String,
    /// Its agent.
    pub provider: String,
    pub title: Option<String>,
    pub project: Option<String>,
    /// The label of the extra root that it came from.
    pub root: Option<String>,
    pub file: Option<String>,
    /// When the entry was written, or for a listed session its last one.
    pub at: Option<String>,
    pub entry_id: Option<String>,
    #[napi(ts_type = "'person' | 'command' | 'model' | 'tool' | 'agent' | 'software' | 'system'")]
    pub speaker: Option<String>,
    /// What to call the speaker. For a tool's result, it is the tool's name.
    pub role: Option<String>,
    /// The snippet in pieces, of which every second one matches.
    pub snippet: Vec<String>,
    /// It has only some of the words.
    pub partial: bool,
    /// It is not on the branch that Pi resumes.
    pub abandoned: bool,
}

impl From<core::IndexedSession> for Hit {
    fn from(session: core::IndexedSession) -> Self {
        Self {
            handle: session.key.handle(&session.session),
            provider: session.session.provider.as_str().into(),
            id: session.session.id,
            title: session.title,
            project: session.project,
            root: session.root,
            file: session.file,
            at: session.updated_at.map(Into::into),
            entry_id: None,
            speaker: None,
            role: None,
            snippet: Vec::new(),
            partial: false,
            abandoned: false,
        }
    }
}

impl From<core::Hit> for Hit {
    fn from(hit: core::Hit) -> Self {
        let core::Snippet { text, highlights } = &hit.snippet;
        let cuts: Vec<_> = [0]
            .into_iter()
            .chain(highlights.iter().flat_map(|it| [it.start, it.end]))
            .chain([text.len()])
            .collect();
        Self {
            snippet: cuts.windows(2).map(|cut| text[cut[0]..cut[1]].to_owned()).collect(),
            at: hit.at.map(Into::into),
            speaker: hit.speaker.map(|speaker| speaker.name().into()),
            role: Some(hit.label().into()),
            entry_id: Some(hit.entry_id),
            partial: hit.fit == Fit::Partial,
            abandoned: hit.standing != Standing::Active,
            ..hit.session.into()
        }
    }
}

/// The round that an entry belongs to.
#[napi(object)]
pub struct Round {
    pub prompt: Option<String>,
    pub answer: Option<String>,
    /// The entry's own text.
    pub text: String,
    /// The round's last message. In an old linear file Pi gives it another id, and its time tells.
    pub last_id: String,
    pub last_at: Option<String>,
    pub last_role: Option<String>,
}

#[napi(object)]
pub struct Stats {
    pub sessions: f64,
    pub messages: f64,
    pub tokens: Option<f64>,
    /// Pi's estimate, in dollars.
    pub cost: Option<f64>,
    pub session_bytes: f64,
    pub archive_bytes: f64,
    pub index_bytes: f64,
    pub incomplete: bool,
}
