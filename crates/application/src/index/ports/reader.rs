//! What searching reads from the index.

use std::collections::{HashMap, HashSet};

use hoarder_domain::{
    Digest, Time,
    archive::CatalogKey,
    conversation::{EntrySpeaker, Exclusion, Fact, Standing, Usage},
    prices::Cost,
    search::{EntryKey, IndexQuery, PassageKey, Posting, SessionSize, Table, Term, WordQuery},
};

use super::IndexedSession;
use crate::{Result, conversation::Place};

/// One unchanging view of the index.
pub trait IndexReader {
    /// The parser that has read every session, or tried to. `None` until the first pass ends.
    fn parser(&self) -> Result<Option<u32>>;

    /// The parser that read one session.
    fn parser_of(&self, session: i64) -> Result<u32>;

    /// The [stamp](hoarder_domain::prices::Prices::stamp) of the prices that its list prices come from.
    fn prices(&self) -> Result<Option<i64>>;

    /// The sessions whose id is `id`, or with `partly` starts or ends with it.
    fn with_id(&self, id: &str, partly: bool) -> Result<Vec<i64>>;

    /// The sessions that have their title from a sidecar, and so not from any entry, with that title.
    fn sidecar_titles(&self) -> Result<Vec<(i64, String)>>;

    /// Whether every session has its [`Links`](super::Links).
    fn is_linked(&self) -> Result<bool>;

    /// A session's first prompt, or else its first entry with conversation text.
    fn first_words(&self, session: i64) -> Result<Option<EntryKey>>;

    /// Every session, with what filters and ranking need.
    fn outlines(&self) -> Result<Vec<Outline>>;

    /// Every session, in full.
    fn sessions(&self) -> Result<Vec<(i64, IndexedSession)>>;

    /// The numbers of the sessions that pass each test that is given.
    fn numbers(
        &self,
        key: Option<&CatalogKey>,
        cwd: Option<&str>,
        own_only: bool,
    ) -> Result<HashSet<i64>>;

    /// The entries on one session's branch up to the entry `leaf`, or on the one that is resumed.
    fn branch(&self, session: i64, leaf: Option<&str>) -> Result<HashSet<EntryKey>>;

    /// Every entry that keeps something from a model, with its id, in order.
    fn exclusions(&self) -> Result<Vec<(EntryKey, String, Exclusion)>>;

    /// A session's entries with this id.
    fn named(&self, session: i64, id: &str) -> Result<Vec<EntryKey>>;

    /// Every entry that a rewrite removed, and the same entry in every other session.
    fn removed(&self) -> Result<HashSet<EntryKey>>;

    /// A session's names and then its prompts, each in order from the file that was read last.
    fn names_and_prompts(&self, session: i64) -> Result<Vec<EntryKey>>;

    /// Each session that names a working folder, with that folder, in the order of the folders.
    fn folders(&self) -> Result<Vec<(i64, String)>>;

    /// One session.
    fn session(&self, number: i64) -> Result<IndexedSession>;

    /// The documents that match, in order.
    fn matching(&self, table: Table, query: &IndexQuery) -> Result<Vec<Posting>>;

    /// The passages of conversation text that match, in order.
    fn passages(&self, query: &IndexQuery) -> Result<Vec<PassageKey>>;

    /// The documents that match a query that a user wrote in the index's own syntax. Fails with
    /// [`Error::QuerySyntax`](crate::Error::QuerySyntax) if it is not valid.
    fn matching_syntax(&self, table: Table, query: &str) -> Result<SyntaxMatches>;

    /// The conversation's words that match, shortest first.
    fn words(&self, query: WordQuery<'_>, limit: usize) -> Result<Vec<String>>;

    /// The entries whose conversation text has `text` in it, as it is. Those that call a tool
    /// count only with `intermediate`.
    fn containing(&self, text: &str, intermediate: bool) -> Result<Vec<EntryKey>>;

    /// How many entries have conversation text.
    fn texts(&self) -> Result<usize>;

    /// How many of those lack the vectors of this model.
    fn waiting(&self, model: Digest) -> Result<usize>;

    /// Visits in order the stored vectors that this model gave each entry, of some sessions or all.
    fn vectors(
        &self,
        model: Digest,
        sessions: Option<&HashSet<i64>>,
        visit: &mut dyn FnMut(Posting, &[u8]),
    ) -> Result<()>;

    /// The last entry with conversation text before this one in its session.
    fn text_before(&self, key: EntryKey) -> Result<Option<EntryKey>>;

    /// Each original with an entry that a fork copied from it, in order.
    fn copies(&self) -> Result<Vec<(EntryKey, EntryKey)>>;

    /// The original of an entry, which may be the entry itself, and then all its copies.
    fn original_and_copies(&self, key: EntryKey) -> Result<Vec<EntryKey>>;

    /// The other sessions that have one of this session's entries.
    fn relatives(&self, session: i64) -> Result<Vec<CatalogKey>>;

    /// The entries that pass a filter, each with whether it is a prompt.
    fn passing(&self, filter: &EntryFilter) -> Result<HashMap<EntryKey, bool>>;

    /// When an entry was written.
    fn time(&self, key: EntryKey) -> Result<Option<Time>>;

    /// The sessions' numbers, in groups that share their repository, folder, remote and project.
    fn by_place(&self) -> Result<Vec<Vec<i64>>>;

    /// One entry.
    fn entry(&self, key: EntryKey) -> Result<IndexedEntry>;

    /// The reads and changes of the files whose paths are `wanted`, in order.
    fn file_facts(&self, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<(EntryKey, Fact)>>;

    /// The commits that are `wanted` for their entry, hash and subject, in order.
    fn commit_facts(
        &self,
        wanted: &dyn Fn(EntryKey, &str, &str) -> bool,
    ) -> Result<Vec<(EntryKey, Fact)>>;

    /// Those of these entries that call tools, with the tools' names. Removed ones are left out.
    fn calls_among(&self, keys: &[EntryKey]) -> Result<Vec<(EntryKey, String)>>;

    /// The last entry before this one that calls a tool.
    fn call_before(&self, key: EntryKey) -> Result<Option<EntryKey>>;

    /// The entries that call tools between the entry `key` and the result of its call `id`.
    fn calls_within(&self, key: EntryKey, id: &str) -> Result<Vec<EntryKey>>;

    /// The result of the call `id` in the entry `key`, and whether it is an error.
    fn result_of(&self, key: EntryKey, id: &str) -> Result<Option<(EntryKey, bool)>>;

    /// A session's prompts, plans, slash commands and replies with text, in order. Removed ones are left out.
    fn said_in(&self, session: i64) -> Result<Vec<Said>>;

    /// The indexer's saved state for a session.
    fn progress(&self, number: i64) -> Result<String>;

    /// Totals for one session or each, by day, model and kind of usage, in the order of the sessions.
    /// Copied entries count once.
    fn tallies(&self, session: Option<i64>, period: Period) -> Result<Vec<Tally>>;

    /// The paths of the files that a session changed, apart from the changes that it copied.
    fn changed_files(&self, session: i64) -> Result<Vec<String>>;
}

/// An entry in which the person or the model says something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Said {
    /// Which entry it is.
    pub key: EntryKey,
    /// It is a prompt, a plan or a slash command, and not a reply.
    pub is_prompt: bool,
    /// It follows a tool's result, so the agent was still at work.
    pub interrupts: bool,
    /// When it was written.
    pub at: Option<Time>,
}

/// What a query in the index's own syntax found.
#[derive(Clone, Debug)]
pub struct SyntaxMatches {
    /// The documents, in order.
    pub postings: Vec<Posting>,
    /// The query's phrases, for ranking and highlighting, each with whether it is a prefix.
    pub phrases: Vec<(Term, bool)>,
}

/// What filters and ranking need of a session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    /// Its number.
    pub number: i64,
    /// The time of its last entry.
    pub updated_at: Option<Time>,
    /// How much conversation text it has.
    pub size: SessionSize,
    /// See [`Links::folded_under`](super::Links::folded_under).
    pub folded_under: Option<i64>,
}

/// A stretch of time. The default is all time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Period {
    /// Its first instant.
    pub since: Option<Time>,
    /// The first instant after it.
    pub until: Option<Time>,
}

/// Which entries to search. The default passes all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EntryFilter {
    /// Only those written at or after this time.
    pub since: Option<Time>,
    /// Only those written before this time.
    pub until: Option<Time>,
    /// Only those of one of these roles or types.
    pub roles: Vec<String>,
    /// Only the calls and results of this tool.
    pub tool: Option<String>,
    /// Only those of a model whose name has this in it: its replies, and what was said to it.
    pub model: Option<String>,
}

/// An entry as the index has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexedEntry {
    /// Its id.
    pub id: String,
    /// Its type.
    pub kind: String,
    /// Who speaks in it.
    pub speaker: Option<EntrySpeaker>,
    /// See [`Entry::role`](hoarder_domain::conversation::Entry::role).
    pub role: Option<String>,
    /// The tool whose result it is, or the tools that it calls.
    pub tool: Option<String>,
    /// When it was written.
    pub at: Option<Time>,
    /// Whether it is on the branch that is resumed.
    pub standing: Standing,
    /// Its conversation text.
    pub text: Option<String>,
    /// See [`Entry::fingerprint`](hoarder_domain::conversation::Entry::fingerprint).
    pub fingerprint: i64,
    /// The file in which it was last seen.
    pub file: u32,
    /// Where it is there.
    pub place: Place,
}

/// The totals of some entries that share a session, day, model and kind of usage.
#[derive(Clone, Debug, PartialEq)]
pub struct Tally {
    /// The session's number.
    pub session: i64,
    /// The local date.
    pub day: Option<String>,
    /// The model that was asked, as `provider/id`.
    pub model: Option<String>,
    /// The name of the kind of usage.
    pub kind: Option<String>,
    /// How many are prompts and replies.
    pub messages: u64,
    /// Their tokens, and the cost that was recorded.
    pub usage: Usage,
    /// What they cost.
    pub cost: Cost,
}

impl Tally {
    /// Whether it belongs in a breakdown by model, which prompts do not.
    pub fn has_usage_or_model(&self) -> bool {
        self.model.is_some() || self.kind.is_some()
    }
}
