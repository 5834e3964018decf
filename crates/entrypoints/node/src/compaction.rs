//! Summaries and briefs, made without a model.

use napi::Result;
use napi_derive::napi;
use session_hoarder::{
    self as core, CompactOptions, HandoffOptions, Provider,
    report::{Compaction, Handoff},
};

use crate::{
    dialog::{Ask, downloading},
    hoarder::Hoarder,
    json::{Json, json},
};

/// What to keep out of the summary. The first field that is set applies. The default is 20,000 tokens.
#[napi(object)]
#[derive(Default)]
pub struct Cut {
    /// This entry and all after it.
    pub before: Option<String>,
    /// This many of the user's last turns.
    pub keep_turns: Option<u32>,
    /// About this many tokens.
    pub keep_tokens: Option<u32>,
}

impl From<Cut> for core::Cut {
    fn from(cut: Cut) -> Self {
        let turns = cut.keep_turns.map(|turns| Self::KeepTurns(turns as usize));
        let tokens = cut.keep_tokens.map(|tokens| Self::KeepTokens(tokens as usize));
        cut.before.map(Self::Before).or(turns).or(tokens).unwrap_or_default()
    }
}

#[napi]
impl Hoarder {
    /// Summarises the branch up to `leaf`, except what `cut` keeps. Gives null if `cut` keeps it all.
    /// A file is archived first, and is not changed.
    #[napi(catch_unwind)]
    pub async fn compact(
        &self,
        session: String,
        cut: Option<Cut>,
        leaf: Option<String>,
    ) -> Result<Option<Json<Compaction>>> {
        let options = CompactOptions { cut: cut.unwrap_or_default().into(), leaf, budget: None };
        let made = self.gate.pass(self.core.compact(&session, options)).await?;
        made.as_ref().map(Compaction::of).map(json).transpose()
    }

    /// The brief from which Pi can carry on a session in the folder `cwd`, by default the session's own.
    #[napi(catch_unwind)]
    pub async fn handoff(
        &self,
        session: String,
        cwd: Option<String>,
        ask: Option<Ask>,
    ) -> Result<Json<Handoff>> {
        let options = &HandoffOptions { to: Some(Provider::pi()), cwd: cwd.map(Into::into) };
        let session = &session;
        let write =
            |hoarder: core::Hoarder| async move { hoarder.handoff(session, options.clone()).await };
        json(Handoff::of(&self.gate.pass(downloading(&self.core, ask, write)).await?))
    }
}
