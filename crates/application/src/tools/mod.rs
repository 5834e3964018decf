//! The agent's tools for its own history. Every answer is within a budget, is framed as a
//! quotation, and is made only of what [`ModelView`](hoarder_domain::conversation::ModelView) shows.

mod across;
mod blame;
mod host;
mod memory;
mod quote;
mod registry;
mod within;

use std::sync::Arc;

pub use across::{Reranking, reranking};
use hoarder_domain::{
    archive::{Catalog, Provider},
    memory::MemoryKind,
    settings::Settings,
};
pub use host::Host;
pub use quote::ToolAnswer;
pub use registry::Tool;

use crate::{
    Error, Result, Task,
    archive::{self, Archive},
    blame::Blamer,
    conversation::Caller,
    index::{Indexer, ports::Period},
    memory::{Memories, Recall},
    predecessors::ReplacedTool,
    search::{self, SemanticGap},
};

/// What an answer says if it may lack something for that reason.
const OPTED_OUT: &str = " Projects that have opted out are left out.";

/// What answering a tool needs.
#[derive(Clone)]
pub struct Tools {
    pub(crate) host: Host,
    pub(crate) task: Arc<Task>,
    pub(crate) archive: Arc<Archive>,
    pub(crate) indexer: Arc<Indexer>,
    pub(crate) blamer: Arc<Blamer>,
    pub(crate) memories: Arc<Memories>,
}

/// The session that a tool is to look in. The default is the caller's branch of its own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SessionChoice {
    /// Its source.
    pub provider: Option<String>,
    /// Its id.
    pub session: Option<String>,
    /// Look in every branch.
    pub all_branches: bool,
}

/// One call of a tool.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum Ask {
    /// Messages of this project or of all, newest first. What is not FTS5 syntax is taken as text.
    SearchArchive { query: String, all_projects: bool },
    /// The best sessions.
    SearchSessions { query: String },
    /// The best sessions of this project or of all. An empty query gives the latest.
    SearchHistory { query: String, all_projects: bool },
    /// The sessions of the caller's working folder.
    ListSessions,
    /// The best entries of one session.
    Search { choice: SessionChoice, query: String },
    /// One of the searches, among only the entries that were written in a period.
    During { period: Period, search: Box<Ask> },
    /// The entries of one session that match a glob.
    Grep { choice: SessionChoice, pattern: String },
    /// Whole entries of one session, with their full output.
    Get { choice: SessionChoice, ids: Vec<String> },
    /// The prompts and replies of one session, with a line for each call.
    Read { choice: SessionChoice },
    /// The brief from which to carry on one session's work.
    Handoff { choice: SessionChoice },
    /// The sessions behind a file, a line or a commit. A path starts at the caller's folder.
    Blame { target: String },
    /// Memories of this project or of all. An empty query gives the latest.
    Recall { query: String, kind: Option<MemoryKind>, all_projects: bool },
    /// Stores a note as the agent's, by default as a fact.
    Remember { text: String, kind: Option<MemoryKind> },
    /// Forgets a memory by its hash (a unique prefix is enough), or a session's by `SOURCE:ID`.
    Forget { target: String },
    /// How much is remembered, and whether that is up to date.
    MemoryStatus,
}

/// The tools to give the agent. It leaves out those that the settings switch off, and in Pi those of a
/// replaced extension that is still installed.
pub fn enabled(host: Host, settings: &Settings, installed: &[ReplacedTool]) -> Vec<&'static Tool> {
    let wanted = Tool::of(host).filter(|tool| {
        settings.enabled
            && !settings.disabled_tools.contains(&tool.group)
            && (host != Host::Pi || installed.iter().all(|it| it.name != tool.replaces))
    });
    wanted.collect()
}

/// One page of a tool's answer, counted from 1. It downloads nothing.
pub fn answer(cx: &Tools, caller: &Caller, ask: &Ask, page: usize) -> Result<ToolAnswer> {
    answer_during(cx, caller, ask, Period::default(), page.clamp(1, 100_000))
}

fn answer_during(
    cx: &Tools,
    caller: &Caller,
    ask: &Ask,
    period: Period,
    page: usize,
) -> Result<ToolAnswer> {
    match ask {
        Ask::During { period, search } => answer_during(cx, caller, search, *period, page),
        Ask::SearchArchive { query, all_projects } => {
            across::messages(cx, caller, query, *all_projects, period, page)
        }
        Ask::SearchSessions { query } => across::sessions(cx, query, period, page),
        Ask::SearchHistory { query, all_projects } => {
            across::history(cx, caller, query, *all_projects, period, page)
        }
        Ask::ListSessions => across::list(cx, caller, page),
        Ask::Search { choice, query } => {
            within::search(cx, &Chosen::of(cx, caller, choice)?, query, period, page)
        }
        Ask::Grep { choice, pattern } => {
            within::grep(cx, &Chosen::of(cx, caller, choice)?, pattern, page)
        }
        Ask::Get { choice, ids } => within::get(cx, &Chosen::of(cx, caller, choice)?, ids, page),
        Ask::Read { choice } => within::read(cx, &Chosen::of(cx, caller, choice)?, page),
        Ask::Handoff { choice } => within::handoff(cx, &Chosen::of(cx, caller, choice)?),
        Ask::Blame { target } => blame::answer(cx, caller, target, page),
        Ask::Recall { query, kind, all_projects } => {
            let project = (!all_projects).then(|| caller.cwd.clone());
            memory::recall(cx, Recall { kind: *kind, project, ..Recall::of(query) }, page)
        }
        Ask::Remember { text, kind } => memory::remember(cx, caller, text, *kind),
        Ask::Forget { target } => memory::forget(cx, target),
        Ask::MemoryStatus => memory::status(cx, caller),
    }
}

/// One session, and which of its branches: that up to an entry, the resumed one, or all.
struct Chosen {
    catalog: Catalog,
    branch: Option<Option<String>>,
}

impl Chosen {
    fn of(cx: &Tools, caller: &Caller, choice: &SessionChoice) -> Result<Self> {
        let own = caller.file.as_ref().and_then(|file| cx.archive.key_of_file(file));
        let provider = given(choice.provider.clone()).filter(|it| it != Provider::pi().as_str());
        let catalog = match (given(choice.session.clone()), provider, &own) {
            (Some(id), None, _) => archive::find(&cx.archive, &id, &caller.cwd.join(&id))?,
            (Some(id), Some(provider), _) => {
                let id = id.strip_prefix(&format!("{provider}:")).unwrap_or(&id);
                archive::find(&cx.archive, &format!("{provider}:{id}"), &caller.cwd)?
            }
            (None, Some(provider), _) => {
                return Err(Error::Refused(format!("provider {provider:?} needs a session id")));
            }
            (None, None, Some(key)) => cx.archive.catalog(key)?,
            (None, None, None) => {
                return Err(Error::Refused(
                    "this session is not archived, so it has no history to read".into(),
                ));
            }
        };
        search::check_visible(&cx.indexer, &catalog)?;
        let is_own = own.as_ref() == Some(catalog.key());
        if !is_own {
            search::check_fork_is_known(&cx.indexer, &catalog)?;
        }
        let leaf = caller.leaf.clone().filter(|_| is_own);
        Ok(Self { catalog, branch: (!choice.all_branches).then_some(leaf) })
    }
}

fn gap_note(gap: Option<&SemanticGap>) -> String {
    gap.map(|gap| format!(" Note: {gap}.")).unwrap_or_default()
}

/// Some models give an empty string for each argument that they do not need.
fn given(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.is_empty())
}
