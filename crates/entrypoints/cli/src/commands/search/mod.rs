//! The commands that query the index and look after it.

pub mod blame;
pub mod index;
pub mod query;
pub mod semantic;
pub mod stats;
