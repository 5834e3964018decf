//! What the agents' formats have in common: one JSON object to a line, and tags within text.

mod bounded;
mod chain;
mod json;
mod line;
mod object;
mod recent;
pub mod tags;

pub use bounded::{list, tree, tree_among};
pub use chain::Chain;
use hoarder_application::sources::LineReader;
use hoarder_domain::Digest;
pub use json::{Text, cost, count, field, objects_in, text};
pub use line::{first_of, read_line};
pub use object::Object;
pub use recent::Recent;
use serde::de::DeserializeOwned;

/// Longer ids are no agent's, and would be copied into every record.
pub const MAX_ID_BYTES: usize = 1024;

/// No system takes a longer path, and every folder in one is looked into for settings.
const MAX_FOLDER_BYTES: usize = 32_768;

/// A reader that goes on from its saved `state`, or that starts afresh without one that it can read.
pub fn resume<R: LineReader + Default + DeserializeOwned + 'static>(
    state: Option<&str>,
) -> Box<dyn LineReader> {
    Box::new(state.and_then(|state| serde_json::from_str::<R>(state).ok()).unwrap_or_default())
}

/// As much of a working folder as can be real.
pub fn folder(cwd: impl AsRef<str>) -> String {
    let cwd = cwd.as_ref();
    cwd[..cwd.floor_char_boundary(MAX_FOLDER_BYTES)].into()
}

/// A session's id as a part of a file's name. One that no agent would give becomes its hash.
pub fn id_in_name(id: &str) -> String {
    let is_plain = id.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    if is_plain && (1..=100).contains(&id.len()) { id.into() } else { Digest::of(id).to_string() }
}
