//! The sources other than Pi, Claude Code and Codex: one contract for all, and then what is particular.
#![cfg(unix)]

#[path = "../archive/helpers.rs"]
#[allow(dead_code, reason = "each test binary uses its own part")]
mod helpers;
#[path = "../support/mod.rs"]
mod support;

#[cfg(feature = "s3")]
mod bucket;
mod changes;
mod chat;
mod contract;
mod databases;
mod exports;
mod forms;
mod fuzzed;
mod long_output;
mod looking;
mod places;
mod reading;
mod usage;
