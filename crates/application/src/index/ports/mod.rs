//! What indexing and searching need from a database.

mod reader;
mod writer;

use hoarder_domain::{
    Digest, Time,
    archive::{CatalogKey, SessionId},
    conversation::{Opening, SeenRemote},
    search::SessionSize,
};

pub use self::{reader::*, writer::*};
use crate::{Cancel, Result};

/// The index, which any number of processes use at once. Calls may block, and fail with
/// [`Error::IndexCorrupt`](crate::Error::IndexCorrupt) when only a reset will help.
pub trait IndexStore: Send + Sync {
    /// A view of it as it is now, unless there is none.
    fn reader(&self) -> Result<Option<Box<dyn IndexReader>>>;

    /// A way to add to it. It is created if need be.
    fn writer(&self, cancel: &Cancel) -> Result<Box<dyn IndexWriter>>;

    /// Empties it, even if it is corrupt and others have it open.
    fn reset(&self) -> Result<()>;

    /// Removes these sessions, and every trace of deleted rows from its files.
    fn erase(&self, keys: &[CatalogKey], cancel: &Cancel) -> Result<()>;

    /// The space that it takes.
    fn bytes(&self) -> u64;

    /// Whether it is marked as lacking something that the archive has.
    fn is_behind(&self) -> bool;

    /// Sets or clears that flag. It is stored separately, so this works while the index is locked.
    fn set_behind(&self, behind: bool);
}

/// What is known about a session as a whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexedSession {
    /// Its catalog.
    pub key: CatalogKey,
    /// Its id.
    pub session: SessionId,
    /// Its project's name, which no other project has.
    pub project: Option<String>,
    /// Its project's id, once it has been linked. This is derived, and may differ from its catalog's.
    pub project_id: Option<Digest>,
    /// The remote that Git printed in it.
    pub seen_remote: Option<SeenRemote>,
    /// The id of the session that it was forked from, or whose subagent it is.
    pub parent_id: Option<String>,
    /// See [`Links::folded_under`].
    pub folded_under: Option<i64>,
    /// The label of the extra root that it came from.
    pub root: Option<String>,
    /// Where its file was last seen.
    pub file: Option<String>,
    /// Its header.
    pub opening: Opening,
    /// Its name, or the start of its first prompt.
    pub title: Option<String>,
    /// The time of its last entry.
    pub updated_at: Option<Time>,
    /// How many entries it has.
    pub entries: u64,
    /// The length of its file.
    pub bytes: u64,
    /// How much conversation text it has.
    pub size: SessionSize,
}

/// What only a look at all sessions can tell about one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Links {
    /// Its project's id.
    pub project_id: Digest,
    /// Its project's name.
    pub project: Option<String>,
    /// See [`IndexedSession::parent_id`].
    pub parent_id: Option<String>,
    /// For a subagent, the number of its parent, if that is archived.
    pub subagent_of: Option<i64>,
    /// For a subagent, the number of its furthest archived ancestor through subagents.
    pub folded_under: Option<i64>,
}
