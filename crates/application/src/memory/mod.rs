//! What is remembered across sessions: memories learned from them, and notes stored on request.
//!
//! Notes and tombstones are durable records. Learned memories are only a cache. A session that is
//! marked as learned is learned again when its cache is lost, or outdated by a context edit or a
//! rewrite.

pub mod ports;

mod erase;
pub(crate) mod error;
mod fallback;
mod forget;
mod learn;
mod meaning;
mod recall;
mod remember;
mod status;

use std::sync::Arc;

use crate::{Task, archive::Archive, index::Indexer, notes::NoteStore};

pub(crate) use erase::{Erasable, erasable, erase};
pub use error::MemoryError;
pub use forget::{Forgetting, forget};
pub(crate) use learn::learn_each;
pub use learn::{learn, learn_all, relearn};
pub use recall::{Recall, Recollection, knows_project, recall};
pub use remember::{Remember, remember};
pub use status::{MemoryStatus, status};

/// Increase this when the rules or the stems change, so that every session is learned again.
const LEARNER: u32 = 6;

/// Memory, as one task sees it.
pub struct Memories {
    pub(crate) task: Arc<Task>,
    pub(crate) archive: Arc<Archive>,
    pub(crate) indexer: Arc<Indexer>,
    pub(crate) notes: Arc<dyn NoteStore>,
    pub(crate) learned: Arc<dyn ports::LearnedStore>,
}
