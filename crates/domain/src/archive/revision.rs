use serde::{Deserialize, Serialize};

use super::{Content, FileName, Segment};
use crate::{Digest, Time};

/// One state of a session, described by what it adds to its parent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision {
    /// Counts up within one catalog. Another machine may number the same revision differently.
    pub number: u32,
    /// The revision's original number, if it came from another machine and was renumbered.
    pub first_number: Option<u32>,
    /// How the revision relates to its parent.
    pub change: Change,
    /// The digest of the whole session file.
    pub digest: Digest,
    /// The length of the whole session file.
    pub bytes: u64,
    /// The number of line feeds in the file. pi-session-hoarder did not count them.
    pub lines: Option<u64>,
    /// The file did not start with a session header, so its agent cannot open it.
    pub headerless: bool,
    /// The objects that this revision adds: the appended bytes, or the whole file.
    pub segments: Vec<Segment>,
    /// The sidecars that this revision adds.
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

    /// This revision with its original number, which is the same on every machine.
    pub fn as_made(&self) -> Self {
        let number = self.first_number.unwrap_or(self.number);
        Self { number, first_number: None, ..self.clone() }
    }

    /// Whether two revisions are from the same checkpoint, whatever number each has now.
    pub fn is_same_checkpoint(&self, other: &Self) -> bool {
        self.digest == other.digest && self.as_made() == other.as_made()
    }

    /// Whether pi-session-hoarder made the revision. It recorded no line count and no source.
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

/// How a revision relates to its parent. The digest is that of the parent's whole session file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// The revision starts a new version of the session. Its segments hold the whole file.
    Created,
    /// The revision's segments follow the parent's bytes. It has none if it only adds sidecars.
    Appended(Digest),
    /// The file was rewritten in place. The revision's segments hold the whole file.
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
    /// The label of the extra root that held the file. `None` for the user's own folders.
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
    /// The id of the entry that refers to the file. Entries of old linear sessions have no id.
    pub entry_id: Option<String>,
    /// That entry's line number when the sidecar was archived, counted from 1.
    pub line: Option<u64>,
    /// The field of the entry that refers to the file.
    pub field: SidecarField,
    /// What the file held.
    pub content: Content,
}

impl Sidecar {
    /// The key for looking the sidecar up: its name, or else its entry's id.
    pub fn label(&self) -> &str {
        self.name.as_ref().map(FileName::as_str).or(self.entry_id.as_deref()).unwrap_or_default()
    }

    /// Whether this is a copy of the file `name`, which the entry `entry_id` refers to.
    pub fn captures(&self, name: &str, entry_id: Option<&str>) -> bool {
        match &self.name {
            Some(own) => own.as_str() == name,
            None => entry_id.is_some() && self.entry_id.as_deref() == entry_id,
        }
    }
}

/// The field of an entry that refers to a sidecar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SidecarField {
    /// The details of a tool's result.
    #[serde(rename = "message.details.fullOutputPath")]
    ToolDetails,
    /// A shell command that the user ran with `!`.
    #[serde(rename = "message.fullOutputPath")]
    UserCommand,
    /// The truncation notice in a result's text. Also used for a file that no entry refers to.
    #[serde(rename = "message.content")]
    TruncationNotice,
}
