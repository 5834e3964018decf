//! What reading, searching and accounting promise, through the library and on a real index.
#![cfg(unix)]

#[path = "../archive/helpers.rs"]
#[allow(dead_code, reason = "each test binary uses its own part")]
mod helpers;
#[path = "../support/mod.rs"]
mod support;

mod script;
#[cfg(feature = "semantic")]
#[path = "../support/toy_model.rs"]
mod toy_model;

mod damage;
mod facts;
mod filters;
mod forks;
mod formats;
mod matching;
mod properties;
#[cfg(feature = "s3")]
mod pruned;
mod ranking;
mod rewrites;
mod running;
mod searchable;
#[cfg(feature = "semantic")]
mod semantic;
mod settings;
mod usage;
