//! Interrupts the archive at every step, in every way, and judges it as a user would: by verifying
//! and restoring.
#![cfg(unix)]

/// Makes a test of `$promise` for each scenario.
macro_rules! in_every_scenario {
    ($promise:ident) => {
        in_every_scenario!($promise: first_checkpoint, append_with_sidecar, rewrite,
            missing_object, adopted_catalog, long_catalog, corrupt_catalog, repair);
    };
    ($promise:ident: $($scenario:ident),+) => {
        mod $promise {
            $(#[test]
            fn $scenario() {
                super::$promise(&crate::scenario::Scenario::$scenario());
            })+
        }
    };
}

mod cancellation;
mod faults;
mod leftovers;
mod model;
mod paused;
mod power_cuts;
mod scenario;
#[path = "../support/mod.rs"]
mod support;
mod tools;
