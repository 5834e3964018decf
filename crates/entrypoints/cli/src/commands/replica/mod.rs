//! The commands for the archive's copy in a bucket.

pub mod prune;
pub mod pull;
pub mod storage;
pub mod sync;
