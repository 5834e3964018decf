//! What a session says, in a form that does not depend on the agent that wrote it.

mod call;
mod echo;
mod entry;
mod facts;
mod git;
mod inspected;
mod masking;
mod planning;
mod speaker;
mod title;
mod tree;
mod usage;
mod view;

pub use call::{Action, Argument, CallFormat, CallRecord, DiffPart, FileChange, Hunk, ToolCall};
pub use echo::{HISTORY_NOTICE, is_hoarder_tool};
pub use entry::{Block, Body, Entry, Kept, Link, Model, Opening, Reply, ToolDefinition};
pub use facts::{Effect, Fact, Tracker};
pub use git::{RemoteFinder, SeenRemote};
pub use inspected::{Inspected, Siblings};
pub use masking::Masker;
pub use planning::{Planning, Todo, TodoStatus};
pub use speaker::{EntrySpeaker, OTHER_AGENT, PARENT_AGENT};
pub use title::{Cue, HANDOFF, PLAN, SCHEDULE, SLASH_COMMAND, Title};
pub(crate) use tree::MAX_ENTRIES;
pub use tree::{Node, Novelty, Placed, Setting, Standing, Tree, Walk};
pub use usage::{Billing, Usage, UsageKind};
pub use view::{Exclusion, ModelView, Seen};

pub use crate::tool_runs::{only_reads, relative, was_stopped_by_user};
