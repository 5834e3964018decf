//! What the archive promises its user, through the library and on a real disk.
#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod adoption;
mod checkpoints;
mod health;
mod helpers;
mod long_catalogs;
mod lookup;
mod opt_outs;
mod own_stores;
mod projects;
mod restore;
mod running;
mod session_files;
mod settings;
mod sidecars;
mod stamps;
mod strays;
mod verify;
