//! What a purge erases, what it spares, and what it keeps out, even when it is interrupted.
#![cfg(unix)]
#![allow(dead_code, reason = "each test binary uses its own part of the shared modules")]

#[path = "../live/agent.rs"]
mod agent;
#[path = "../archive/helpers.rs"]
mod helpers;
#[path = "../search/script.rs"]
mod script;
#[path = "../support/mod.rs"]
mod support;
#[path = "../durability/tools.rs"]
mod tools;

mod secret;

mod blocking;
mod erasing;
mod interrupted;
mod sharing;
