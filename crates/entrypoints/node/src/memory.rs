//! Memory, for a person. The agent's tools go through `answer`.

use std::path::Path;

use napi::Result;
use napi_derive::napi;
use session_hoarder::{
    Recall,
    report::{Forgetting, Learning, Memory, MemoryStatus, each},
};

use crate::{
    hoarder::Hoarder,
    json::{Json, json},
};

#[napi]
impl Hoarder {
    /// Learns from a session as it is archived.
    #[napi(catch_unwind)]
    pub async fn learn(&self, session: String) -> Result<Json<Learning>> {
        json(Learning::of(&self.gate.pass(self.core.learn(&session)).await?))
    }

    /// The best memories of the project that a folder belongs to, or with an empty query the latest.
    #[napi(catch_unwind)]
    pub async fn recall(
        &self,
        query: String,
        project: String,
        limit: u32,
    ) -> Result<Json<Vec<Memory>>> {
        let (project, limit) = (Some(project.into()), limit as usize);
        let recall = self.core.recall(Recall { project, limit, ..Recall::of(query) });
        json(each(self.gate.pass(recall).await?.memories, |recalled| Memory::of(&recalled.memory)))
    }

    /// Permanently forgets the memory with this hash, or those of the session `SOURCE:ID`.
    #[napi(catch_unwind)]
    pub async fn forget(&self, target: String) -> Result<Json<Forgetting>> {
        json(Forgetting::of(&self.gate.pass(self.core.forget(&target)).await?))
    }

    /// How much is remembered, in all and in the project that a folder belongs to.
    #[napi(catch_unwind)]
    pub async fn memory_status(&self, project: Option<String>) -> Result<Json<MemoryStatus>> {
        let project = project.as_deref().map(Path::new);
        json(MemoryStatus::of(&self.gate.pass(self.core.memory_status(project)).await?))
    }
}
