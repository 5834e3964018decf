//! Keeps the search index in step with the archive, reading only the bytes that are new.
//!
//! The index is derived: losing it loses nothing, and nothing that goes wrong with it fails a
//! checkpoint. What it then lacks is noted, and the next import, sweep or search catches up.

pub mod ports;

mod glance;
mod pass;
mod progress;
mod queue;
mod session;
mod titles;

pub use glance::{Glance, glance};
pub use pass::{IndexReport, Rebuild, catch_up, rebuild, record};
pub(crate) use {
    pass::{alongside, is_behind, rewritten_since, update},
    progress::revision_of,
    titles::Titles,
};

/// Raised whenever the reader or the tokens change, which has every session read again.
pub(crate) const PARSER: u32 = 5;

/// How much of the start of each sidecar is searchable. Its end is in the session itself.
pub(crate) const MAX_SIDECAR_TEXT_BYTES: u64 = 4_000_000;
