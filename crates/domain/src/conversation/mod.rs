//! What a session says, in a form that does not depend on the agent that wrote it.

mod entry;
mod facts;
mod secrets;
mod tree;
mod usage;
mod view;

pub use entry::{Block, Body, Entry, Kept, Link, Model, Opening, Reply, ToolCall, ToolDefinition};
pub use facts::{Effect, Fact, Tracker};
pub use tree::{MAX_ENTRIES, Node, Novelty, Placed, Setting, Standing, Tree, Walk};
pub use usage::{Usage, UsageKind};
pub use view::{ModelView, Seen, Veil};

/// The first line of a prompt, cut to the length of a title.
pub fn title_from(prompt: &str) -> Option<String> {
    let line = prompt.lines().map(str::trim).find(|line| !line.is_empty())?;
    Some(match line.char_indices().nth(100) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line.to_owned(),
    })
}
