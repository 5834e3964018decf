//! What indexing writes to the index.

use std::collections::HashMap;

use hoarder_domain::{
    Digest,
    archive::CatalogKey,
    conversation::{Entry, Fact, Node, Setting, Standing},
    prices::Prices,
    search::{Document, EntryKey, Passage},
};
use serde::{Deserialize, Serialize};

use super::{IndexedSession, Links};
use crate::{Result, conversation::Place, sources::LineProblem};

/// Adds to the index. It commits now and then by itself, and only whole batches.
pub trait IndexWriter: Send {
    /// How far each session has been indexed.
    fn marks(&mut self) -> Result<HashMap<CatalogKey, Watermark>>;

    /// The stored state from which indexing of a session resumes.
    fn load(&mut self, key: &CatalogKey) -> Result<Option<Stored>>;

    /// Adds a batch and returns the session's new version, unless another writer got there first.
    fn apply(&mut self, batch: &Batch) -> Result<Option<Version>>;

    /// Removes a session.
    fn remove(&mut self, key: &CatalogKey) -> Result<()>;

    /// Works out every list price again, unless these are the prices that were last used.
    fn reprice(&mut self, prices: &Prices) -> Result<()>;

    /// Every session, with the name of the project that it was filed under, if any lacks its links.
    fn unlinked(&mut self) -> Result<Vec<(i64, IndexedSession)>>;

    /// Sets sessions' links, by their numbers.
    fn link(&mut self, links: &[(i64, Links)]) -> Result<()>;

    /// Records that every session has been read by this parser, or tried.
    fn finish_pass(&mut self, parser: u32) -> Result<()>;

    /// Starts keeping this model's vectors, or with `None` stops keeping any.
    fn set_embedder(&mut self, model: Option<Digest>) -> Result<()>;

    /// The next entries that wait for their vectors: at least one, and about `bytes` of text.
    fn to_embed(&mut self, bytes: usize) -> Result<Vec<TextToEmbed>>;

    /// Stores the entries' vectors, unless the index has meanwhile lost an entry or changed models.
    fn put_vectors(&mut self, model: Digest, entries: &[TextToEmbed]) -> Result<()>;

    /// Commits what is pending, which lets other writers in.
    fn commit(&mut self) -> Result<()>;
}

/// An entry that waits for its vectors.
#[derive(Debug)]
pub struct TextToEmbed {
    /// Which entry it is.
    pub key: EntryKey,
    /// Its conversation text.
    pub text: String,
    /// Its passages' vectors as they are stored, once known.
    pub vectors: Vec<u8>,
}

/// How far a session has been indexed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Watermark {
    /// The parser that read it.
    pub parser: u32,
    /// The number and digest of the catalog's head, once everything up to it is indexed.
    pub head: Option<(u32, Digest)>,
}

/// One state of one session's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    /// The session's number in the index.
    pub number: i64,
    /// Counts its batches, from an arbitrary start.
    pub batches: i64,
}

/// A session as the index has it.
#[derive(Debug)]
pub struct Stored {
    /// The version of the session's rows in the index.
    pub version: Version,
    /// How far it has been indexed.
    pub mark: Watermark,
    /// The indexer's own saved state.
    pub progress: String,
    /// Its entries, by position.
    pub nodes: Vec<Node>,
}

/// Part of one session, to be added as a whole or not at all.
#[derive(Debug)]
pub struct Batch {
    /// The session as it is after this batch.
    pub session: IndexedSession,
    /// Its title, if that is from a sidecar.
    pub sidecar_title: Option<String>,
    /// The version of the rows that the batch builds on, if there were any.
    pub expected: Option<Version>,
    /// Drop the existing rows first.
    pub from_scratch: bool,
    /// How far the session is indexed after this batch.
    pub mark: Watermark,
    /// See [`Stored::progress`].
    pub progress: String,
    /// What it adds and changes.
    pub changes: Changes,
}

/// What a batch adds and changes.
#[derive(Debug, Default)]
pub struct Changes {
    /// Entries that are new, or have moved to another file.
    pub rows: Vec<Row>,
    /// Sidecars that are new or have grown.
    pub sidecars: Vec<SidecarText>,
    /// The entries whose standing has changed, by position.
    pub standings: Vec<(usize, Standing)>,
    /// Each file that was read again, and the line from which its old problems are dropped.
    pub reread: Vec<(u32, u64)>,
    /// New problems, by file.
    pub problems: Vec<(u32, LineProblem)>,
}

/// One entry.
#[derive(Debug)]
pub struct Row {
    /// Its position.
    pub position: usize,
    /// It was not in the index before, so its text is to be added.
    pub is_new: bool,
    /// The entry, without its content.
    pub entry: Entry,
    /// Its parent's id.
    pub parent: Option<String>,
    /// What the tree keeps of it.
    pub node: Node,
    /// The model and effort that were selected when it was written.
    pub setting: Setting,
    /// Where it is in its file.
    pub place: Place,
    /// The list price of its tokens, if no cost was recorded for them.
    pub list_cost: Option<f64>,
    /// What it did.
    pub facts: Vec<Fact>,
    /// Its conversation text, and the tokens of that.
    pub conversation: Option<(String, Option<Document>)>,
    /// The passages of that text.
    pub passages: Vec<Passage>,
    /// The tokens of its output.
    pub output: Option<Document>,
}

/// The tokens of one sidecar.
#[derive(Debug)]
pub struct SidecarText {
    /// Its entry's position.
    pub position: usize,
    /// An earlier capture of it is in the index.
    pub replaces: bool,
    /// Its tokens.
    pub document: Document,
}
