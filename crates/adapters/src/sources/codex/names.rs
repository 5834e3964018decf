//! Codex's paths: `sessions/<year>/<month>/<day>/rollout-<start>-<id>.jsonl`, or that name in
//! `archived_sessions/`.

use std::path::PathBuf;

use hoarder_application::sources::Header;
use hoarder_domain::{Time, archive::FileName};

use crate::sources::jsonl::id_in_name;

/// Codex puts local time in the name, but accepts any time.
pub fn default_file_name(header: &Header) -> FileName {
    let start = header.started_at.unwrap_or(Time::from_millis(0)).to_string().replace(':', "-");
    FileName::from_parts([format!("rollout-{start:.19}-{}.jsonl", id_in_name(&header.id)).as_str()])
}

/// The `<year>/<month>/<day>` folders for the date in a rollout's name.
pub fn day_folder(name: &str) -> Option<PathBuf> {
    Some(parts(name)?.0.split('-').collect())
}

/// The thread's id in a rollout's name. A revert adds `_<id>`, and a restore a suffix after a dot.
pub fn id_in(name: &str) -> Option<&str> {
    parts(name)?.1.split(['_', '.']).next().filter(|id| !id.is_empty())
}

/// The rollout's own id. It equals the thread's id unless an edited prompt began the rollout.
pub fn rollout_id(name: &str) -> Option<&str> {
    parts(name)?.1.split('.').next()?.rsplit('_').next().filter(|id| !id.is_empty())
}

/// The day, and all that follows the time.
fn parts(name: &str) -> Option<(&str, &str)> {
    let (day, rest) = name.strip_prefix("rollout-")?.split_once('T')?;
    let is_day = day.split('-').map(str::len).eq([4, 2, 2])
        && day.chars().all(|c| c == '-' || c.is_ascii_digit());
    is_day.then_some((day, rest.splitn(4, '-').nth(3)?))
}
