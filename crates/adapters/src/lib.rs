//! Session Hoarder's ports, implemented for one outside thing in each module.

pub mod claude;
pub mod codex;
pub mod filesystem;
pub mod git;
pub mod in_memory;
mod jsonl;
pub mod pi;
#[cfg(feature = "s3")]
pub mod s3;
pub mod sqlite;
