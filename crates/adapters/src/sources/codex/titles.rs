//! `session_index.jsonl`, to which Codex appends a line whenever a thread is named.

use std::path::{Path, PathBuf};

use hoarder_application::sources::TitleList;
use hoarder_domain::compaction::BRIEF_TITLE;

use super::{ARCHIVED, LIVE};
use crate::sources::jsonl::Object;

pub struct SessionIndex;

impl TitleList for SessionIndex {
    fn path_for(&self, path: &Path) -> Option<PathBuf> {
        let is_top = |folder: &&Path| folder.ends_with(LIVE) || folder.ends_with(ARCHIVED);
        // A rollout is at most three date folders below `sessions/` or `archived_sessions/`.
        Some(path.ancestors().take(5).find(is_top)?.with_file_name("session_index.jsonl"))
    }

    fn sidecar_name(&self) -> &'static str {
        "thread-name.json"
    }

    /// Codex passes over a line with an empty name. It first names a thread by its opening words,
    /// which say nothing if they are the heading of a brief.
    fn parse(&self, line: &str) -> Option<(String, String)> {
        let line = Object::parse(line.trim_start_matches('\u{feff}'))?;
        let title = line.text("thread_name")?.trim().to_owned();
        let is_heading = title.starts_with(BRIEF_TITLE.trim_start_matches("# "));
        Some((line.name("id")?, title)).filter(|(_, title)| !title.is_empty() && !is_heading)
    }
}
