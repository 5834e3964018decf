//! What is learned, stored, recalled and forgotten, through the library.
#![cfg(unix)]

#[path = "../archive/helpers.rs"]
#[allow(dead_code, reason = "each test binary uses its own part")]
mod helpers;
#[path = "../search/script.rs"]
#[allow(dead_code, reason = "each test binary uses its own part")]
mod script;
#[path = "../support/mod.rs"]
mod support;

mod mind;

mod forgetting;
mod learning;
mod notes;
mod recalling;
mod tools;
