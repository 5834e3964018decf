//! How machines learn of each other's uploads and purges without listing the whole bucket.
//!
//! After an upload, a machine writes an announcement under a key that starts with the time. The
//! others list only the keys after the last one that they have seen.

mod announce;
mod announcement;
mod exchange;
mod notices;
mod read;

pub(crate) use announce::{Owed, announce, announce_forgetting, expect};
pub use announcement::News;
pub use exchange::Exchange;
pub(crate) use exchange::{Wanted, update, want};
pub(crate) use notices::{notice_purge, notice_unblock};
pub(crate) use read::{now_purged, read, read_if_allowed};
