//! What happens while an agent runs: its live session, the sweep of the others, and Git catalogs.
#![cfg(unix)]

#[path = "../archive/helpers.rs"]
#[allow(dead_code, reason = "each test binary uses its own part")]
mod helpers;
#[path = "../support/mod.rs"]
mod support;

mod agent;
mod following;
mod git_catalogs;
mod health;
mod named_revisions;
mod project_database;
mod repository;
mod sweep;
