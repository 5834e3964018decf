//! Sessions as text for people: the Markdown of `hoarder export`, and the pieces that it is made of.

mod markdown;
mod parts;
mod safe;

pub use hoarder_application::archive::shell::{
    entry_command, quoted as shell_word, session_argument,
};
pub use markdown::markdown;
pub use parts::{Edits, Part, labels, overview, parts, place, speaker};
pub use safe::{safe_json, safe_line, safe_text};
