//! What is worth keeping from a session, as quotes that make sense alone.

mod copied_output;
mod from_messages;
mod from_runs;
mod held;
mod learn;
mod quote;
mod recall;
mod record;
mod stems;

pub use held::{Held, MemorySource, Said};
pub use learn::{learn, repeats, reverses};
pub use quote::{Memory, MemoryKind, Speaker};
pub use recall::{Recalled, Recaller};
pub use record::{Forgotten, MAX_NOTE_BYTES, MemoryRecord, Note, Tombstone};
