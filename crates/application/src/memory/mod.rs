//! What is remembered across sessions: memories learned from them, and notes stored on request.
//!
//! Notes and tombstones are durable records. What was learned is only a cache of each session that
//! is marked as learned, and is learned again when it is lost, or a context edit or a rewrite
//! outdates it.

pub mod ports;

mod erase;
pub(crate) mod error;
mod forget;
mod learn;
mod recall;
mod remember;
mod status;

use std::sync::Arc;

use crate::{Task, archive::Archive, index::Indexer, notes::NoteStore};

pub(crate) use erase::{Erasable, erasable, erase};
pub use error::MemoryError;
pub use forget::{Forgetting, forget};
pub use learn::{Learning, learn, learn_all, relearn};
pub use recall::{Recall, Recollection, knows_project, recall};
pub use remember::{Remember, remember};
pub use status::{MemoryStatus, status};

/// Raised whenever what is learned or its stems change, which has every session learned again.
const LEARNER: u32 = 3;

/// Memory, as one task sees it.
pub struct Memories {
    pub(crate) task: Arc<Task>,
    pub(crate) archive: Arc<Archive>,
    pub(crate) indexer: Arc<Indexer>,
    pub(crate) notes: Arc<dyn NoteStore>,
    pub(crate) learned: Arc<dyn ports::LearnedStore>,
}
