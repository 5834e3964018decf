//! The real binary as a user meets it: what it prints, and how it exits.

mod agents;
mod blame;
mod browse;
mod claude;
mod codex;
mod composition;
mod config;
mod first_import;
mod fixtures;
mod git;
mod grep;
mod grep_spellings;
mod handoff;
mod import;
mod layouts;
mod logging;
mod mcp;
mod memory;
#[cfg(unix)]
mod project;
mod projects;
#[cfg(target_os = "linux")]
mod pty;
mod purge;
mod read;
#[cfg(unix)]
mod recipe;
mod restore;
mod resume;
mod secrets;
mod semantic;
mod settings;
#[cfg(unix)]
mod setup;
mod sources;
mod speakers;
mod stats;
mod storage;
mod subagents;
mod tail;
mod terminal;
mod tool_results;
#[path = "../../../library/tests/support/toy_model.rs"]
mod toy_model;
mod unwritable;
mod usage;
mod verify;
mod watch;
#[path = "../world/mod.rs"]
mod world;
