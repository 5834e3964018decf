//! What is learned, stored, recalled and forgotten, and what is kept from a model, through the library.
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
mod model;

mod evidence;
mod fallback;
mod forgetting;
mod learning;
mod notes;
mod opt_outs;
mod recalling;
mod registry;
mod removed;
mod reports;
mod tools;
