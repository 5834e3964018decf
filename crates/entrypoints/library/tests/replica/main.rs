//! The archive's copy in a bucket: on MinIO if `minio` is on the PATH, and otherwise in memory.
#![cfg(unix)]

#[path = "../live/agent.rs"]
#[allow(dead_code, reason = "each test binary uses its own part")]
mod agent;
#[path = "../archive/helpers.rs"]
#[allow(dead_code, reason = "each test binary uses its own part")]
mod helpers;
#[path = "../support/mod.rs"]
mod support;

mod bucket;
mod machine;
mod minio;
#[allow(dead_code, reason = "each test binary uses its own part")]
mod proxy;

mod adoption;
mod audit;
mod background;
mod consent;
mod contracts;
mod encryption;
mod faults;
mod forgetting;
mod memory;
mod prune;
mod pull;
mod purge;
mod reading;
mod retrieval;
mod sample;
mod services;
mod two_way;
mod upload;
mod watch;
mod wire;
mod wizard;
