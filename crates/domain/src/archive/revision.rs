use serde::{Deserialize, Serialize};

use super::{Content, FileName, Segment};
use crate::{Digest, Time};

/// One state of a session, described by what it adds to its parent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision {
    /// Counts up within one catalog. Another machine may number the same revision differently.
    pub number: u32,
    /// The number that it was made with, if it came from another machine and took a new one.
    pub first_number: Option<u32>,
    /// How it follows its parent.
    pub change: Change,
    /// The digest of the whole session file.
    pub digest: Digest,
    /// The length of the whole session file.
    pub bytes: u64,
    /// The line feeds in the file. pi-session-hoarder did not count them.
    pub lines: Option<u64>,
    /// The file did not start with a session header, so its agent cannot open it.
    pub headerless: bool,
    /// The objects that it adds: the appended bytes, or the whole file.
    pub segments: Vec<Segment>,
    /// The sidecars that it adds.
    pub sidecars: Vec<Sidecar>,
    /// Where the file came from, if that differs from the parent.
    pub source: Option<FileInfo>,
    /// When the file was last written.
    pub modified_at: Time,
    /// When the revision was made.
    pub captured_at: Time,
}

impl Revision {
    /// Every object that this revision adds, for the session and for its sidecars.
    pub fn objects(&self) -> impl Iterator<Item = &Segment> {
        let sidecars = self.sidecars.iter().flat_map(|sidecar| &sidecar.content.segments);
        self.segments.iter().chain(sidecars)
    }

    /// The revision with the number that it was made with, which is the same on every machine.
    pub fn as_made(&self) -> Self {
        let number = self.first_number.unwrap_or(self.number);
        Self { number, first_number: None, ..self.clone() }
    }

    /// Whether two revisions are from the same checkpoint, whatever number each has now.
    pub fn is_same_checkpoint(&self, other: &Self) -> bool {
        self.digest == other.digest && self.as_made() == other.as_made()
    }

    /// Whether pi-session-hoarder made it, and so recorded neither its lines nor its source.
    pub fn is_adopted(&self) -> bool {
        self.source.is_none() && self.lines.is_none()
    }

    /// A revision that is known only by its content, as pi-session-hoarder's are.
    pub fn adopted(number: u32, content: Content, sidecars: Vec<Sidecar>, at: Time) -> Self {
        Self {
            number,
            first_number: None,
            change: Change::Created,
            digest: content.digest,
            bytes: content.bytes(),
            lines: None,
            headerless: false,
            segments: content.segments,
            sidecars,
            source: None,
            modified_at: at,
            captured_at: at,
        }
    }
}

/// How a revision follows its parent, which it names by the digest of the whole session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// It starts a new version of the session, and its segments hold the whole file.
    Created,
    /// The parent's bytes come first, then its segments. With none, it only adds sidecars.
    Appended(Digest),
    /// It replaced the parent in the same file, and its segments hold the whole file.
    Rewritten(Digest),
}

impl Change {
    /// The parent's digest.
    pub fn parent(self) -> Option<Digest> {
        match self {
            Self::Created => None,
            Self::Appended(parent) | Self::Rewritten(parent) => Some(parent),
        }
    }
}

/// Where a session file came from. It holds no absolute path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileInfo {
    /// The file's name below its project folder.
    pub file: FileName,
    /// The project's readable name.
    pub project: String,
    /// The label of the extra root that it was found in, if it is not one of the user's own.
    pub root: Option<String>,
    /// The digest of the working folder that the header names.
    pub cwd_digest: Option<Digest>,
    /// When the header says that the session began.
    pub started_at: Option<Time>,
}

/// The full output of a command, which the agent kept in a file outside the session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sidecar {
    /// The file's name. pi-session-hoarder did not record it.
    pub name: Option<FileName>,
    /// The id of the entry that names it. Entries of old linear sessions have none.
    pub entry_id: Option<String>,
    /// The line of that entry when it was captured, counted from 1.
    pub line: Option<u64>,
    /// Where in the entry it is named.
    pub field: SidecarField,
    /// What the file held.
    pub content: Content,
}

impl Sidecar {
    /// What it is looked up by: its name or, without one, its entry's id.
    pub fn label(&self) -> &str {
        self.name.as_ref().map(FileName::as_str).or(self.entry_id.as_deref()).unwrap_or_default()
    }

    /// Whether this is a capture of the file `name`, which the entry `entry_id` refers to.
    pub fn captures(&self, name: &str, entry_id: Option<&str>) -> bool {
        match &self.name {
            Some(own) => own.as_str() == name,
            None => entry_id.is_some() && self.entry_id.as_deref() == entry_id,
        }
    }
}

/// The place in an entry that names a sidecar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SidecarField {
    /// The details of a tool's result.
    #[serde(rename = "message.details.fullOutputPath")]
    ToolDetails,
    /// A shell command that the user ran with `!`.
    #[serde(rename = "message.fullOutputPath")]
    UserCommand,
    /// The truncation notice in the text of a result. It also stands for a file that no entry names.
    #[serde(rename = "message.content")]
    TruncationNotice,
}
