//! What blame finds.

use std::fmt;

use hoarder_domain::{Time, archive::SessionId, blame::Evidence, conversation::Standing};
use itertools::Itertools;

use crate::{index::ports::IndexedSession, words::count};

/// How many sessions a sentence names.
const NAMED: usize = 3;

/// One page of the sessions behind a file, a line or a commit.
#[derive(Clone, Debug, Default)]
pub struct Blamed {
    /// What the target was taken for, such as `line 12 of src/a.rs`.
    pub target: String,
    /// The sessions, best first.
    pub sessions: Vec<Attribution>,
    /// There is another page.
    pub more: bool,
    /// What could not be looked at.
    pub gaps: Vec<Gap>,
}

/// One session's part in the target.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribution {
    /// The session.
    pub session: IndexedSession,
    /// If that session is a subagent, the session that lists show it under.
    pub under: Option<IndexedSession>,
    /// The id of the entry that shows its part.
    pub entry_id: String,
    /// When that entry was written.
    pub at: Option<Time>,
    /// Whether it is on the branch that is resumed.
    pub standing: Standing,
    /// What the session did, and how sure that is.
    pub evidence: Evidence,
    /// How many of the target's lines it wrote.
    pub lines: usize,
    /// The path of its edit, if that is not the file's present one.
    pub path: Option<String>,
    /// The start of the person's prompt behind the entry. A subagent's is in the session above it.
    pub prompt: Option<String>,
    /// The start of what the agent said about it.
    pub explanation: Option<String>,
}

/// Something that blame could not look at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gap {
    /// The index is still being built, or could not be brought up to date.
    Indexing,
    /// Sessions of projects that have opted out were left out.
    OptedOut,
    /// These sessions name the file, but their edits are pruned or damaged.
    Unread(Vec<SessionId>),
    /// The commit has the Git catalogs of these sessions, which are not in the archive.
    NotArchived(Vec<String>),
    /// The target is neither a file nor a commit that is here.
    Unknown,
    /// The file is gone, so its last version in Git was used.
    Deleted,
    /// The file is gone, and its last version in Git is too large or cannot be read.
    DeletedUnread,
    /// The file is too large for its lines to be matched.
    FileTooLarge,
    /// Only the start of the commit's diff was matched.
    DiffTooLarge,
    /// Only the first of the commit's files were matched.
    TooManyFiles,
    /// The calls of the oldest sessions were not read.
    TooManyCalls,
    /// Git failed, took too long or lacks some history.
    NoHistory,
}

impl Blamed {
    /// Whether something that could change the answer was not looked at.
    pub fn is_incomplete(&self) -> bool {
        self.gaps.iter().any(|gap| !matches!(gap, Gap::Unknown | Gap::Deleted))
    }

    /// Says that no session was found.
    pub fn none_found(&self) -> String {
        let others =
            if self.is_incomplete() { "session that was looked at" } else { "archived session" };
        format!("no {others} wrote {}", self.target)
    }
}

impl Attribution {
    /// Such as `wrote 3 lines (high confidence: its edit added this text)`.
    pub fn verdict(&self) -> String {
        let Evidence { kind, confidence, basis } = self.evidence;
        let did = match (kind.name(), count(self.lines as u64, "line")) {
            (kind, _) if self.lines == 0 => kind.into(),
            ("wrote", lines) => format!("wrote {lines}"),
            (kind, lines) => format!("{kind}, and wrote {lines}"),
        };
        let path = self.path.as_ref().map(|path| format!(" in {path}")).unwrap_or_default();
        format!("{did}{path} ({} confidence: {basis})", confidence.name())
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Indexing => f.write_str("the index is still being built or cannot be written, so this is incomplete"),
            Self::OptedOut => f.write_str("projects that have opted out are left out"),
            Self::Unread(sessions) => write!(
                f,
                "the edits of {} are pruned or damaged, and were not matched; `hoarder pull` downloads pruned sessions",
                listed(sessions)
            ),
            Self::NotArchived(names) => write!(
                f,
                "the commit has the Git catalog of {} that this archive lacks; `hoarder show` reads such a file if its objects are in your bucket",
                listed(names)
            ),
            Self::Unknown => f.write_str("there is no such file or commit here, so only the sessions' own records were searched"),
            Self::Deleted => f.write_str("the file is gone, so its last version in Git was used"),
            Self::DeletedUnread => f.write_str("the file is gone, and its last version in Git is over the limit of 4 MB or cannot be read, so its lines were not matched"),
            Self::FileTooLarge => f.write_str("the file is over the limit of 4 MB, so its lines were not matched"),
            Self::DiffTooLarge => f.write_str("the commit's diff is over the limit of 4 MB, so the lines after that were not matched"),
            Self::TooManyFiles => f.write_str("the commit adds to more than the limit of 100 files, so the lines of the rest were not matched"),
            Self::TooManyCalls => f.write_str("there are more than the limit of 5,000 calls to read, so those of the oldest sessions were not matched"),
            Self::NoHistory => f.write_str("Git's history was not used, as Git failed or took too long, or the clone is shallow"),
        }
    }
}

fn listed(sessions: &[impl fmt::Display]) -> String {
    let names =
        sessions.iter().take(NAMED).map(|name| format!("{:.80}", name.to_string())).join(", ");
    let more = if sessions.len() > NAMED { ", …" } else { "" };
    format!("{} ({names}{more})", count(sessions.len() as u64, "session"))
}
