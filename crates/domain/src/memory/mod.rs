//! What is worth keeping from a session, as quotes that make sense alone.

mod quote;

pub use quote::{Memory, MemoryKind, Speaker};
