//! What is worth keeping from a session, as quotes that make sense alone.

mod copied_output;
mod corrected_commands;
mod episodes;
mod evidence;
mod fallback;
mod forgotten;
mod from_dialogs;
mod from_prompts;
mod from_replies;
mod held;
mod learn;
mod procedures;
mod prompt;
mod quote;
mod recall;
mod record;
mod shape;
mod statements;
mod stems;
mod wording;

pub use evidence::{Condition, supported};
pub use fallback::Fallback;
pub use forgotten::Forgotten;
pub use held::{Held, MemorySource, Said};
pub use learn::{learn, repeats, reverses};
pub use quote::{Memory, MemoryKind, Speaker};
pub use recall::{Recalled, Recaller};
pub use record::{MAX_NOTE_BYTES, MemoryRecord, Note, Tombstone};
