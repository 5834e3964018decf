//! What is known to be damaged, and the slow check that finds and heals more.
//!
//! A command that meets damage only notes a suspect. Every report reads the suspects again, so
//! damage is told for exactly as long as it lasts, whatever has mended it.

mod background;
mod damage;
mod examine;
pub mod ports;
mod scrub;

pub(crate) use background::{Finding, keep_checking};
pub use damage::KnownDamage;
pub(crate) use examine::{Examination, known_damage};
