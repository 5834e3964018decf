//! What Session Hoarder stores and the rules that it keeps, with no I/O and no async.
//!
//! Start at [`archive::Catalog`]: the revisions of one session and the objects that hold them.

pub mod archive;
pub mod blame;
pub mod compaction;
pub mod conversation;
pub mod format;
pub mod memory;
pub mod prices;
pub mod projects;
pub mod replica;
pub mod search;
pub mod secrets;
pub mod settings;
pub mod worktree;

mod digest;
mod language;
mod predecessors;
mod repository;
mod schedule;
mod shell;
mod terminal;
mod time;
mod tool_runs;
mod word_list;

pub use digest::{Digest, Hasher, InvalidDigest};
pub use repository::Repository;
pub use schedule::{Backoff, Schedule};
pub use terminal::affects_terminal;
pub use time::{Time, monday_of};
pub use word_list::is_among;
