//! Fault injection for Session Hoarder's tests.
//!
//! An adapter calls [`Failpoints::step`] before each I/O call, and [`Failpoints::synced`] after each
//! sync. A test hands it failpoints that fail the n-th step, for every n in turn, and can then ask
//! what the disk would hold after a power cut. They belong to one instance, so tests stay parallel.
//!
//! Without the feature `enabled`, which only dev-dependencies turn on, both hooks are empty.

#[cfg(feature = "enabled")]
mod plan;
#[cfg(feature = "enabled")]
mod power;

use std::{io, path::Path};

#[cfg(feature = "enabled")]
pub use plan::Fault;
#[cfg(feature = "enabled")]
pub use power::Unsynced;

/// The faults of one archive. The default has none. Clones share their state.
#[derive(Clone, Debug, Default)]
pub struct Failpoints {
    #[cfg(feature = "enabled")]
    plan: Option<std::sync::Arc<plan::Plan>>,
}

#[cfg_attr(not(feature = "enabled"), expect(unused_variables))]
impl Failpoints {
    /// Announces the I/O call that comes next, and fails if a fault is due.
    #[inline]
    pub fn step(&self, name: &'static str) -> io::Result<()> {
        #[cfg(feature = "enabled")]
        if let Some(plan) = &self.plan {
            return plan.step(name);
        }
        Ok(())
    }

    /// Reports that a file's bytes, or a folder's list of names, have just reached the disk.
    #[inline]
    pub fn synced(&self, path: &Path) {
        #[cfg(feature = "enabled")]
        if let Some(plan) = &self.plan {
            plan.synced(path);
        }
    }
}
