//! Ranks a session's files by their names.

use super::{FileInfo, FileName};
use crate::Time;

/// Ranks a session's files. The agent resumes the one with the greatest precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    /// An earlier state that the agent has superseded, as Claude Code does.
    Superseded,
    /// The session's own file, or a copy of it.
    Own,
    /// A file that replaced the session's at this time. Codex makes one when a prompt is edited.
    Successor(Option<Time>),
}

impl FileInfo {
    /// See [`Precedence`].
    pub fn precedence(&self) -> Precedence {
        let name = self.file.base_name();
        if self.file.is_superseded() {
            Precedence::Superseded
        } else if name.starts_with("rollout-") && name.contains('_') {
            Precedence::Successor(self.started_at)
        } else {
            Precedence::Own
        }
    }
}

impl FileName {
    /// The part after the last `/`.
    pub fn base_name(&self) -> &str {
        self.as_str().rsplit('/').next().unwrap_or_default()
    }

    /// Whether the name marks an earlier state of a session, which the agent has superseded.
    pub fn is_superseded(&self) -> bool {
        [".orphaned-", ".jsonl.superseded-"].iter().any(|mark| self.base_name().contains(mark))
    }

    /// The name without the `.revision-N` or `.partial` that a restore gave a copy.
    #[must_use]
    pub fn unmarked(&self) -> Self {
        let base = self.base_name();
        let Some((stem, extension)) = base.rsplit_once('.') else { return self.clone() };
        let stem = stem.split(".revision-").next().unwrap_or(stem).trim_end_matches(".partial");
        let folders = &self.as_str()[..self.as_str().len() - base.len()];
        Self::from_parts(format!("{folders}{stem}.{extension}").split('/'))
    }
}
