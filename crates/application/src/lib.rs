//! What Session Hoarder does, in one module for each subject.
//!
//! A subject takes only the ports that it uses, most often in a small context such as [`archive::Archive`].
//! It may use only the subjects before it in this list:
//!
//! | Subject | Job |
//! |---|---|
//! | [`sources`] | Finds and opens the sessions of each source |
//! | [`projects`] | Identifies a folder's project, and applies its settings and opt-outs |
//! | [`archive`] | Saves, lists, verifies, repairs and restores exact bytes |
//! | [`git_catalog`] | Names a session's revision in its project's worktree |
//! | [`notes`] | Stores the notes and tombstones of memory |
//! | [`replica`] | Uploads to a bucket, prunes against it and downloads from it |
//! | [`conversation`] | Reads archived bytes as entries |
//! | [`index`] | Keeps the search index up to date |
//! | [`search`] | Answers queries and adds up costs |
//! | [`blame`] | Finds the sessions behind a file, a line or a commit |
//! | [`memory`] | Learns, recalls and forgets |
//! | [`compaction`] | Summarises a session |
//! | [`handoff`] | Writes the brief from which another agent carries on |
//! | [`project_database`] | Writes a project's `.pi/archive.db` |
//! | [`predecessors`] | Imports the data of the tools that Hoarder replaces |
//! | [`tools`] | Defines and answers the agents' tools |
//! | [`setup`] | Connects the agents, and installs the watcher as a service |
//! | [`workflows`] | Whatever spans subjects, such as import, status, purge and watch |
//!
//! Work on the local archive is ordinary blocking code that streams through small buffers and
//! stops when its [`Cancel`] is raised. A [`Job`] keeps it off the async workers.

pub mod archive;
pub mod blame;
pub mod compaction;
pub mod conversation;
pub mod decisions;
pub mod git_catalog;
pub mod handoff;
pub mod index;
pub mod memory;
pub mod notes;
pub mod predecessors;
pub mod project_database;
pub mod projects;
pub mod replica;
pub mod search;
pub mod setup;
pub mod sources;
pub mod tools;
pub mod words;
pub mod workflows;

mod cancel;
mod error;
mod job;
mod lines;
mod locks;
mod log;
mod memo;
mod task;

pub use cancel::Cancel;
pub use error::{CommonError, Error, Result};
pub use job::Job;
pub use locks::{Lock, Locks};
pub use log::OrLog;
pub use task::{OnProgress, Progress, Task};

/// Locks `mutex`, even if a thread panicked while it held the lock.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
