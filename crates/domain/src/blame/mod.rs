//! Tells which recorded edit wrote a line, from the text of both.
//!
//! [`Edit::all_of`] reads what a tool call wrote, and [`Version::authors`] matches edits with a file.

mod authors;
mod code;
mod commits;
mod edits;
mod evidence;
mod matches;
mod paths;
mod reasons;
mod shell_edits;

pub use authors::{Author, CommitTimes, Recorded, Version};
pub use commits::{Commit, same_hash};
pub use edits::{Edit, Writing};
pub use evidence::{Basis, BlameKind, Confidence, Evidence};
pub use paths::{absolute, file_name, mention, root_for, split_lines};
pub use reasons::{explanation, is_follow_up, request};
