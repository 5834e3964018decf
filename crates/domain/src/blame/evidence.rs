//! How a session is tied to some code, and how sure that is.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

/// What a session did, from the closest tie to the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum BlameKind {
    /// It made the commit.
    Committed,
    /// It wrote lines that are there.
    Wrote,
    /// It changed the file, but no line is known to be its own.
    Changed,
    /// The commit holds its Git catalog.
    Catalog,
    /// It read the file.
    Read,
    /// A prompt or a reply names the file or the commit.
    Mentioned,
}

/// How sure a match is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Confidence {
    /// It may be chance.
    Low,
    /// It is likely.
    Medium,
    /// Little else could explain it.
    High,
}

/// What a match rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant's text is its documentation")]
pub enum Basis {
    Text,
    LoneLine,
    PartOfLine,
    Neighbours,
    Script,
    FailedCommand,
    OtherFile,
    AfterCommit,
    Outdone,
    TextAndCatalog,
    Path,
    Hash,
    AmbiguousHash,
    SubjectAndTime,
    SubjectAndText,
    Subject,
    Catalog,
    Name,
}

/// One tie between a session and some code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evidence {
    /// What the session did.
    pub kind: BlameKind,
    /// How sure that is.
    pub confidence: Confidence,
    /// Why.
    pub basis: Basis,
}

impl BlameKind {
    /// Its name in text and JSON.
    pub fn name(self) -> &'static str {
        ["committed", "wrote", "changed", "catalog", "read", "mentioned"][self as usize]
    }

    /// Evidence of this kind.
    pub fn by(self, basis: Basis, confidence: Confidence) -> Evidence {
        Evidence { kind: self, confidence, basis }
    }
}

impl Confidence {
    /// Its name in text and JSON.
    pub fn name(self) -> &'static str {
        ["low", "medium", "high"][self as usize]
    }
}

impl Evidence {
    /// Sorts the best first: changes before mentions, and within each, doubtful matches last.
    pub fn rank(self) -> impl Ord {
        (self.kind >= BlameKind::Read, self.confidence == Confidence::Low, self.kind)
    }

    /// The same, but no surer than `limit`, for the reason `basis`.
    pub fn at_most(self, limit: Confidence, basis: Basis) -> Self {
        self.kind.by(basis, self.confidence.min(limit))
    }

    /// The same, given that the lines' commit holds the session's Git catalog.
    pub fn with_catalog(self) -> Self {
        let raised =
            if self.confidence == Confidence::Low { Confidence::Medium } else { Confidence::High };
        self.kind.by(Basis::TextAndCatalog, raised)
    }
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Text => "its edit added this text",
            Self::LoneLine => "its edit added this text, among other lines than are there now",
            Self::PartOfLine => "its edit added part of the line",
            Self::Neighbours => "its edit added the lines around this blank one",
            Self::Script => "this text is in a script or an edit whose effect is not recorded",
            Self::FailedCommand => "its command has this text, but failed at some step",
            Self::OtherFile => "its edit added this text under another path",
            Self::AfterCommit => "its edit added this text, but after Git's commit of it",
            Self::Outdone => "its edit added this text too, but another edit fits better",
            Self::TextAndCatalog => "its edit added this text, and the commit has its Git catalog",
            Self::Path => "a call that succeeded names the file",
            Self::Hash => "Git printed this hash for its commit",
            Self::AmbiguousHash => "its commit is one of several whose hashes start like this",
            Self::SubjectAndTime => "its commit has the same subject and author date",
            Self::SubjectAndText => "its commit has the same subject, and its edits have the lines",
            Self::Subject => "its commit has the same subject",
            Self::Catalog => "the commit has its Git catalog",
            Self::Name => "a prompt or a reply names it",
        })
    }
}
