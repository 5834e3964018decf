//! Chooses among the three kinds of title, which Claude Code writes again and again.

use serde::{Deserialize, Serialize};

use crate::sources::jsonl::{Object, Recent};

#[derive(Default, Serialize, Deserialize)]
pub struct Titles {
    current: Option<(Rank, String)>,
    /// Summaries by the id of the line that they end at, which is often in another session's file.
    waiting: Recent<String, 32>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
enum Rank {
    Summary,
    Generated,
    Chosen,
}

impl Titles {
    /// The session's new title, if this line changes it.
    pub fn after(&mut self, line: &Object<'_>) -> Option<String> {
        let (rank, title) = match &*line.kind() {
            "custom-title" => (Rank::Chosen, line.name("customTitle")?),
            "ai-title" => (Rank::Generated, line.name("aiTitle")?),
            "summary" => {
                self.waiting.put(line.name("leafUuid")?, line.name("summary")?);
                return None;
            }
            _ => (Rank::Summary, self.waiting.take(&line.text("uuid")?)?),
        };
        if self.current.as_ref().is_some_and(|(known, _)| *known > rank) {
            return None;
        }
        let before = self.current.replace((rank, title.clone()));
        before.is_none_or(|(_, known)| known != title).then_some(title)
    }
}
