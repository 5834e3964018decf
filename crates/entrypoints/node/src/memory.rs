//! Memory, for a person. The agent's tools go through `answer`.

use std::path::Path;

use napi::Result;
use napi_derive::napi;
use session_hoarder::{MemoryKind, Recall, SessionChoice};

use crate::{hoarder::Hoarder, values::number};

#[napi(object)]
pub struct Learning {
    pub memories: f64,
    /// How many of them the session did not hold before.
    pub added: f64,
}

#[napi(object)]
pub struct Memory {
    pub hash: String,
    pub kind: String,
    pub text: String,
}

#[napi(object)]
pub struct Forgetting {
    /// Those that got a tombstone.
    pub hashes: Vec<String>,
    /// What happened, in words.
    pub text: String,
}

#[napi(object)]
pub struct MemoryStatus {
    pub memories: f64,
    pub notes: f64,
    pub forgotten: f64,
    /// These and the rest in words, each as a label and its text.
    pub lines: Vec<Vec<String>>,
    /// What cannot be read.
    pub faults: Vec<String>,
}

#[napi]
impl Hoarder {
    /// Learns from a session as it is archived.
    #[napi(catch_unwind)]
    pub async fn learn(&self, session: String) -> Result<Learning> {
        let learning = self.gate.pass(self.core.learn(&session)).await?;
        Ok(Learning { memories: number(learning.memories), added: number(learning.new) })
    }

    /// The best memories of the project that a folder belongs to, or with an empty query the latest.
    #[napi(catch_unwind)]
    pub async fn recall(&self, query: String, project: String, limit: u32) -> Result<Vec<Memory>> {
        let (project, limit) = (Some(project.into()), limit as usize);
        let recall = self.core.recall(Recall { project, limit, ..Recall::of(query) });
        let said = self.gate.pass(recall).await?.memories.into_iter().map(|it| it.memory.said);
        Ok(said
            .map(|it| Memory {
                hash: it.hash.to_string(),
                kind: it.kind.name().into(),
                text: it.text,
            })
            .collect())
    }

    /// Forgets for good the memory with this hash, or those of the session `provider:id`.
    #[napi(catch_unwind)]
    pub async fn forget(&self, target: String) -> Result<Forgetting> {
        let forgetting = self.gate.pass(self.core.forget(&target)).await?;
        let hashes = forgetting.hashes.iter().map(ToString::to_string).collect();
        Ok(Forgetting { hashes, text: forgetting.to_string() })
    }

    /// How much is remembered, in all and in the project that a folder belongs to.
    #[napi(catch_unwind)]
    pub async fn memory_status(&self, project: Option<String>) -> Result<MemoryStatus> {
        let project = project.as_deref().map(Path::new);
        let status = self.gate.pass(self.core.memory_status(project)).await?;
        let unread = status.unread.iter().map(|(_, reason)| reason.clone());
        Ok(MemoryStatus {
            memories: number(status.memories),
            notes: number(status.notes),
            forgotten: number(status.forgotten),
            lines: status
                .lines()
                .into_iter()
                .map(|(label, text)| vec![label.into(), text])
                .collect(),
            faults: unread.chain(status.damaged.iter().map(|it| it.explained())).collect(),
        })
    }
}

/// The type of memory with this name.
pub(crate) fn kind(name: Option<&str>) -> Result<Option<MemoryKind>> {
    let named = |name| {
        let kind = MemoryKind::named(name);
        kind.ok_or_else(|| napi::Error::from_reason(format!("there is no type of memory {name:?}")))
    };
    name.map(named).transpose()
}

/// What a tool is to forget. A session is always qualified, so that its id is never taken for a hash.
pub(crate) fn target(hash: Option<String>, choice: SessionChoice) -> Result<String> {
    let given = |text: Option<String>| text.filter(|text| !text.is_empty());
    match (given(hash), given(choice.session)) {
        (Some(hash), None) => Ok(hash),
        (None, Some(session)) if session.contains(':') => Ok(session),
        (None, Some(id)) => {
            Ok(format!("{}:{id}", given(choice.provider).as_deref().unwrap_or("pi")))
        }
        _ => Err(napi::Error::from_reason("give either a hash or a session")),
    }
}
