//! Reads archived sessions as conversations.

mod bytes;
pub(crate) mod error;
mod export;
mod files;
mod get;
mod grep;
mod images;
mod inherited;
mod lines;
mod load;
mod matches;
mod outline;
mod records;
mod round;
mod secrets;
mod sidecars;
mod sieve;
mod step;
mod steps;
mod stub;
mod texts;
mod viewed;

pub(crate) use bytes::{Bytes, read_sidecar};
pub use error::EntryError;
pub use export::Export;
pub(crate) use export::export;
pub(crate) use files::files;
pub use get::{WholeEntry, entries, write_sidecar};
pub use grep::{Grep, GrepLine, Grepped, grep, grep_regex};
pub use images::{ImageRef, read_image};
pub(crate) use inherited::read_revision;
pub use lines::Place;
pub(crate) use lines::{Cursor, Listener, read_from};
pub use load::{Conversation, load};
pub use outline::{Outline, StepReader, outline, with_steps};
pub use records::{CallRef, read_call_record};
pub use round::Round;
pub use secrets::{FoundSecret, Secrets, secrets, secrets_in};
pub(crate) use sidecars::{is_text_sidecar, title_in_sidecars};
pub use step::{Outlined, Span, Step};
pub use stub::Stub;
pub use texts::Origin;
pub use viewed::Caller;
pub(crate) use viewed::{Hidden, Viewed};

/// The longest line that is read as an entry. It has room for a prompt with a dozen screenshots.
pub const MAX_ENTRY_BYTES: u64 = 64_000_000;
