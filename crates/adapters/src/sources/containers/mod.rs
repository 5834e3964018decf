//! What sources need whose sessions are in a database, in a file that is rewritten, or in an export.
//!
//! Such a source takes a [`Snapshot`] of a session, and `log` appends what has changed in it.

pub mod database;
mod file;
mod layout;
pub mod log;
mod record;
mod snapshot;

use std::{error::Error, fmt::Display, io};

pub use file::{OneSession, first_keys, read_json, stamp_of};
use hoarder_application::sources::Recognition;
pub use layout::LogLayout;
pub use record::{Record, json_list, one_line};
pub use snapshot::{Heading, Snapshot, check_size};

/// The result of reading a container, whose errors come from SQLite, JSON, ZIP or the disk.
pub type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// A session's id as its name in a container. [`id_of`] reverses this.
pub fn name_of(id: &str) -> String {
    url::form_urlencoded::byte_serialize(id.as_bytes()).collect::<String>().replace('.', "%2E")
}

pub fn id_of(name: &str) -> String {
    url::form_urlencoded::parse(name.as_bytes()).map(|(id, _)| id).collect()
}

/// The error for a container that is not as this version expects.
pub fn unknown_format(detail: impl Display) -> Box<dyn Error + Send + Sync> {
    format!("{} ({detail})", Recognition::UNKNOWN).into()
}

/// Keeps an error of the system as it is, so that it gets its usual hint.
pub fn io_error(error: Box<dyn Error + Send + Sync>) -> io::Error {
    error
        .downcast()
        .map_or_else(|other| io::Error::new(io::ErrorKind::InvalidData, other), |error| *error)
}
