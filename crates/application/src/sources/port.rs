use std::{
    collections::HashMap,
    io::{self, BufRead},
    path::{Component, Path, PathBuf},
};

use hoarder_domain::{
    Time,
    archive::{FileName, Provider, Sidecar, SidecarField},
};
use serde::{Deserialize, Serialize};

use super::LineReader;

/// The longest line that is looked into. Longer ones are archived like any other bytes.
pub const MAX_LINE_BYTES: u64 = 16_000_000;

/// A coding agent's ways: where it keeps sessions, and the little of their format that saving needs.
///
/// `hoarder_test_contracts::agent_contract!` checks the promises that the archive relies on.
pub trait Agent: Send + Sync {
    /// The agent's name, as people type it.
    fn provider(&self) -> Provider;

    /// Its name in a sentence, such as "Claude Code".
    fn title(&self) -> &'static str;

    /// Whether it has been used on this machine.
    fn is_installed(&self) -> bool;

    /// Where its sessions are. The folders need not exist.
    fn folders(&self) -> Vec<SessionFolder>;

    /// Whether a search finds the file at `path` wherever, and with whatever options, it starts.
    fn always_finds(&self, path: &Path) -> bool {
        self.folders().iter().any(|folder| folder.holds(path)) && self.may_be_session(path)
    }

    /// Whether a file found in a folder is named as sessions are.
    fn may_be_session(&self, path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension == "jsonl")
    }

    /// Reads the start of a file to tell what it is. No other agent's file is a session.
    ///
    /// A header must not change as the file grows: its id files the session, and its working
    /// folder decides whether the project has opted out.
    fn recognise(&self, file: &mut dyn BufRead) -> io::Result<Recognition>;

    /// The id of the session at `path`, for an agent that goes by a file's name and not its header.
    fn id_at(&self, _path: &Path, header: &Header) -> String {
        header.id.clone()
    }

    /// What the path of a session says about it, for when its header or the whole file is gone.
    fn header_from_path(&self, _path: &Path) -> Option<Header> {
        None
    }

    /// Whether, by its path alone, a headerless session may have been begun in or below `folder`.
    fn may_fall_under(&self, _path: &Path, _folder: &Path) -> bool {
        false
    }

    /// The name of a session file below its project's folder, from which it can be placed again.
    fn file_name(&self, path: &Path) -> FileName;

    /// The name that the agent would give this session's file.
    fn default_file_name(&self, header: &Header) -> FileName;

    /// Whether the agent would find a session by this name. If not, a restore gives it the default.
    fn would_find(&self, _file: &FileName) -> bool {
        true
    }

    /// The name of the folder that holds the sessions of the working folder `cwd`.
    fn project_folder(&self, cwd: Option<&str>) -> FileName;

    /// The path at which the agent would find this session.
    fn place_for(&self, cwd: Option<&str>, file: &FileName) -> PathBuf;

    /// The other paths at which the agent may have put the file that belongs at `path`.
    fn other_places(&self, _path: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Where a second version of the file at `path` can go without getting in the agent's way.
    fn place_for_copy(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    /// The file that the agent's own records give for the session `id`, if it keeps any.
    fn registered_file(&self, _id: &str) -> Option<PathBuf> {
        None
    }

    /// The id by which a [`Base`] names this file.
    fn file_id<'a>(&self, _file: &'a FileName) -> Option<&'a str> {
        None
    }

    /// What a restore and a resume have to allow for.
    fn habits(&self) -> Habits;

    /// The command that has to run before the session `id` in `file` can be resumed.
    fn before_resume(&self, _id: &str, _file: &Path) -> Option<Vec<String>> {
        None
    }

    /// The command that has the agent drop the session `id` with its files and its records of them.
    fn delete_command(&self, _id: &str) -> Option<Vec<String>> {
        None
    }

    /// The program and arguments that, in its working folder, resume the session `id` in `file`.
    /// A session that cannot be resumed has none.
    fn resume_command(&self, id: &str, file: &Path) -> Option<Vec<String>>;

    /// A reader for one file's lines, from its start or from another reader's state.
    fn reader(&self, state: Option<&str>) -> Box<dyn LineReader>;

    /// The working folder to which a line moves its session.
    fn moved_to(&self, _line: &[u8]) -> Option<String> {
        None
    }

    /// The sidecars that the entries on one line of the file at `path` name.
    fn sidecars_in(&self, _path: &Path, _line: &[u8], _number: u64) -> Vec<SidecarRef> {
        Vec::new()
    }

    /// The sidecars that lie beside the file at `path`, whether or not an entry names them.
    fn sidecars_beside(&self, _path: &Path) -> Vec<SidecarRef> {
        Vec::new()
    }

    /// Where the agent keeps the sidecar `name` of the file at `path`, if that is not a temp folder.
    fn sidecar_place(&self, _path: &Path, _name: &FileName) -> Option<PathBuf> {
        None
    }

    /// Whether a file in its folders is a sidecar.
    fn is_sidecar(&self, _path: &Path) -> bool {
        false
    }

    /// Whether the agent gives its spill files in a temp folder such a name.
    fn is_spill_name(&self, _name: &str) -> bool {
        false
    }

    /// Raised whenever a checkpoint takes more from its files, which has each looked at again.
    fn scan_version(&self) -> u32 {
        0
    }
}

/// How an agent treats the sessions that it finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Habits {
    /// It resumes a file by its path, and so under any name.
    pub opens_any_file: bool,
    /// It deletes the files that have not been written for some weeks.
    pub deletes_old_files: bool,
    /// A line can move a session to another working folder.
    pub moves_sessions: bool,
    /// Where a resumed session works.
    pub works_in: WorksIn,
}

/// Where a resumed session works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorksIn {
    /// The folder that the agent is started in.
    StartFolder,
    /// The folder that follows this option.
    Option(&'static str),
    /// The folder in its header. If that is gone, the agent offers the one that it is started in.
    HeaderFolder,
}

/// A folder to look for sessions in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionFolder {
    /// Its absolute path.
    pub path: PathBuf,
    /// Whether to look in the folders below it.
    pub nested: bool,
    /// Whether the agent still manages the sessions in it, so that a restore puts them back there.
    pub live: bool,
}

impl SessionFolder {
    /// Whether a search of this folder would come to `path`.
    pub fn holds(&self, path: &Path) -> bool {
        let below = path.strip_prefix(&self.path).map(|rest| rest.components().collect::<Vec<_>>());
        below.is_ok_and(|parts| {
            (self.nested || parts.len() <= 1) && !parts.contains(&Component::ParentDir)
        })
    }
}

/// What the start of a file shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recognition {
    /// A session.
    Session(Header),
    /// The agent's entries, with no header before them.
    Headerless,
    /// Something else, for the reason given.
    Foreign(&'static str),
}

/// What a session says about itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// Its id.
    pub id: String,
    /// The working folder, which may be on another machine.
    pub cwd: Option<String>,
    /// When it began.
    pub started_at: Option<Time>,
    /// It began as a copy of another session.
    pub forked: bool,
    /// The file that holds its earlier turns, if it does not itself.
    pub base: Option<Base>,
}

/// The start of another file, which a session goes on from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Base {
    /// That file's [id](Agent::file_id).
    pub file_id: String,
    /// How much of it.
    pub bytes: u64,
}

/// An entry's claim that its full output is in a file. Anyone may have written the path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SidecarRef {
    /// The path as the entry gives it, or one below `within`.
    pub path: String,
    /// The agent's folder that it must be below. Without one, it must be in a temp folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<PathBuf>,
    /// The entry's id.
    pub entry_id: Option<String>,
    /// The entry's line, counted from 1, or 0 if no entry names it.
    pub line: u64,
    /// Where in the entry the path stands.
    pub field: SidecarField,
}

impl SidecarRef {
    /// The path below `within`, or else its last part.
    pub fn name(&self) -> &str {
        let below = self.within.as_ref().and_then(|it| Path::new(&self.path).strip_prefix(it).ok());
        let last = || self.path.rsplit(['/', '\\']).next();
        below.and_then(Path::to_str).or_else(last).unwrap_or_default()
    }

    /// The labels that a capture of this sidecar can have.
    pub(crate) fn labels(&self) -> impl Iterator<Item = &str> {
        [self.name()].into_iter().chain(self.entry_id.as_deref())
    }

    /// The fullest capture of this sidecar among `captures`.
    pub fn best_of<'a>(&self, captures: impl Iterator<Item = &'a Sidecar>) -> Option<&'a Sidecar> {
        let (name, entry_id) = (self.name(), self.entry_id.as_deref());
        captures.filter(|it| it.captures(name, entry_id)).max_by_key(|it| it.content.bytes())
    }
}

/// Captures by their labels, so that looking one up does not go through them all.
pub(crate) struct Captures<'a>(HashMap<&'a str, Vec<&'a Sidecar>>);

impl<'a> Captures<'a> {
    pub fn of(captures: impl IntoIterator<Item = &'a Sidecar>) -> Self {
        let mut by_label = HashMap::<_, Vec<_>>::new();
        for capture in captures {
            by_label.entry(capture.label()).or_default().push(capture);
        }
        Self(by_label)
    }

    /// The fullest capture of `reference`.
    pub fn best(&self, reference: &SidecarRef) -> Option<&'a Sidecar> {
        let labelled = reference.labels().filter_map(|label| self.0.get(label));
        reference.best_of(labelled.flatten().copied())
    }
}
