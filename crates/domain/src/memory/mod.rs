//! What is worth keeping from a session, as quotes that make sense alone.

mod echoes;
mod experience;
mod learn;
mod quote;
mod statements;

pub use learn::{learn, repeats, reverses};
pub use quote::{Memory, MemoryKind, Speaker};
