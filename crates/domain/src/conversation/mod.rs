//! What a session says, in a form that does not depend on the agent that wrote it.

mod entry;
mod facts;
mod inspected;
mod masking;
mod title;
mod tree;
mod usage;
mod view;

pub use entry::{Block, Body, Entry, Kept, Link, Model, Opening, Reply, ToolCall, ToolDefinition};
pub use facts::{Effect, Fact, Tracker};
pub use inspected::{Inspected, Siblings};
pub use masking::Masker;
pub use title::{PARENT_AGENT, SLASH_COMMAND, Title, title_from};
pub(crate) use tree::MAX_ENTRIES;
pub use tree::{Node, Novelty, Placed, Setting, Standing, Tree, Walk};
pub use usage::{Usage, UsageKind};
pub use view::{ModelView, Seen, Veil};
