//! What Session Hoarder does: one module for each use case, beside the ports that it needs.
//!
//! Work on the local archive is ordinary blocking code that streams through small buffers and
//! stops when its [`Cancel`] is raised. [`archive::Job`] keeps it off the async workers.

pub mod archive;
pub mod compaction;
pub mod conversation;
pub mod health;
pub mod history;
pub mod index;
pub mod live;
pub mod memory;
pub mod project;
pub mod replica;
pub mod search;
pub mod watch;
pub mod words;
pub mod worktree;

mod cancel;
mod error;
mod lines;
mod parallel;

pub use cancel::Cancel;
pub use error::{Candidate, Error, Result};
pub use parallel::{OnProgress, Progress};
