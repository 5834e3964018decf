//! What is not uploaded for lack of consent, and the wording that all reports use for it.

use std::fmt;

use hoarder_domain::archive::Provider;
use itertools::Itertools;

use super::Backlog;
use crate::words::count;

/// What has not been uploaded from a source that lacks the user's consent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LocalSource {
    /// The source's name as people type it, such as `codex`.
    pub provider: Provider,
    /// The source's name in a sentence, such as `Codex`.
    pub title: String,
    /// Whether the user denied the upload. If false, they have not decided yet.
    pub denied: bool,
    /// The source's sessions that the bucket lacks.
    pub backlog: Backlog,
    /// How many notes and tombstones belong to the source's sessions.
    pub memory_records: usize,
}

impl LocalSource {
    /// A phrase such as `2 sessions (3.1 kB) of Codex stay local`.
    pub fn what(&self) -> String {
        let sessions = self.backlog.sessions;
        let parts = [
            (sessions > 0).then(|| self.backlog.amount("session")),
            (self.memory_records > 0).then(|| count(self.memory_records as u64, "memory record")),
        ];
        let verb = if sessions + self.memory_records == 1 { "stays" } else { "stay" };
        format!("{} of {} {verb} local", parts.iter().flatten().join(" and "), self.title)
    }

    /// A sentence with the command that allows the upload.
    pub fn hint(&self) -> String {
        hint(&self.provider)
    }
}

impl fmt::Display for LocalSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.what(), self.hint())
    }
}

/// Says that a source's sessions stay local, without amounts.
pub fn stays_local(title: &str, source: &Provider) -> String {
    format!("The sessions of {title} stay local; {}", hint(source))
}

fn hint(source: &Provider) -> String {
    format!("`hoarder storage allow {}` allows the upload", source.as_str())
}
