//! Session Hoarder's ports, implemented for one outside thing in each module.

pub mod filesystem;
pub mod git;
pub mod in_memory;
pub mod predecessors;
#[cfg(feature = "s3")]
pub mod s3;
pub mod sources;
pub mod sqlite;
