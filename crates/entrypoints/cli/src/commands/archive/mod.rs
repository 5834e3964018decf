//! The commands that fill the archive, look into it, check it and restore from it.

pub mod cat;
pub mod git;
pub mod import;
pub mod log;
pub mod purge;
pub mod restore;
pub mod resume;
pub mod sessions;
pub mod status;
pub mod verify;
pub mod watch;
