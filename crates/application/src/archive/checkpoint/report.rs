//! The result of a checkpoint.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use hoarder_domain::{
    archive::{Catalog, CatalogKey, Provider, Revision, SessionId},
    settings::Problem,
};
use serde::Serialize;

use crate::sources::{LineProblem, Refusal, SidecarRef};

/// What became of one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    /// The file.
    pub path: PathBuf,
    /// Whether it is in the archive.
    pub outcome: Outcome,
    /// What the user should know, though it did not stop the checkpoint.
    pub warnings: Vec<Warning>,
}

impl Checkpoint {
    pub(crate) fn skipped(path: &Path, why: Skip) -> Self {
        Self { path: path.to_owned(), outcome: Outcome::Skipped(why), warnings: Vec::new() }
    }

    /// The revision that holds the file's bytes, unless the file was skipped.
    pub fn saved(&self) -> Option<&Saved> {
        match &self.outcome {
            Outcome::Archived(saved) | Outcome::Unchanged(saved) => Some(saved),
            Outcome::Skipped(_) => None,
        }
    }
}

/// Whether a file is in the archive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    /// It made a new revision.
    Archived(#[serde(skip)] Saved),
    /// The archive already held all of it.
    Unchanged(#[serde(skip)] Saved),
    /// It was left out.
    Skipped(#[serde(skip)] Skip),
}

/// The revision that holds a file's bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Saved {
    /// The session's catalog.
    pub key: CatalogKey,
    /// The session.
    pub session: SessionId,
    /// The revision's number.
    pub revision: u32,
    /// The session's length at that revision.
    pub bytes: u64,
    /// The bytes of session and sidecars that the revision added, before gzip.
    pub added_bytes: u64,
    /// The sidecars that the revision added.
    pub added_sidecars: usize,
}

impl Saved {
    pub(crate) fn new(catalog: &Catalog, revision: &Revision) -> Self {
        Self {
            key: catalog.key().clone(),
            session: catalog.session().clone(),
            revision: revision.number,
            bytes: revision.bytes,
            added_bytes: revision.objects().map(|segment| segment.bytes).sum(),
            added_sidecars: revision.sidecars.len(),
        }
    }
}

/// Why a file was left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Skip {
    /// It is not a session, for the reason given.
    NoSession(&'static str),
    /// The project in this folder opted out.
    OptedOut(PathBuf),
    /// It was last written before the time that the import asked for.
    TooOld,
    /// The user purged its session.
    Purged,
    /// Its source is not enabled.
    SourceOff(Provider),
    /// It is in the folders of a source other than Pi and cannot be read, for the reason given.
    Unreadable(String),
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSession(reason) => f.write_str(reason),
            Self::OptedOut(folder) => {
                write!(f, "the project in {} set \"enabled\": false", folder.display())
            }
            Self::Purged => {
                f.write_str("blocked by a purge until you run `hoarder purge --unblock`")
            }
            Self::SourceOff(provider) => write!(
                f,
                "the source is off until you run `hoarder config sources enable {}`",
                provider.as_str()
            ),
            Self::Unreadable(reason) => write!(f, "it cannot be read: {reason}"),
            Self::TooOld => f.write_str("it was last written before the given start time"),
        }
    }
}

/// Something that did not stop a checkpoint.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// A sidecar was not captured.
    Sidecar(SidecarRef, Refusal),
    /// This line was too long to be searched for sidecars.
    LongLine(u64),
    /// The file has lost its header.
    Headerless,
    /// The file was rewritten with less than this revision holds.
    Shrunk(u32),
    /// This many missing or corrupt objects were stored again.
    StoredAgain(usize),
    /// The catalog was damaged, for the reason given, and has been rebuilt.
    CatalogRebuilt(String),
    /// The catalog in the project's worktree could not be written, for the reason given.
    GitCatalog(String),
    /// A line could not be read as it should. Its bytes are archived like all others.
    Line(LineProblem),
    /// The search index could not be brought up to date, for the reason given.
    Index(String),
    /// The project's settings have a fault.
    Settings(Problem),
}

impl Warning {
    /// Whether it is about a sidecar that was deleted before it could be archived.
    pub fn is_lost_sidecar(&self) -> bool {
        matches!(self, Self::Sidecar(_, Refusal::Missing))
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sidecar(SidecarRef { line, path, .. }, refusal) => {
                let place = if *line > 0 { format!("line {line}: ") } else { String::new() };
                write!(f, "{place}sidecar {path:.200} was not captured: {refusal}")
            }
            Self::LongLine(line) => {
                write!(f, "line {line} is over 16 MB: archived, but not searched for sidecars")
            }
            Self::Headerless => {
                f.write_str("it has no session header: archived, but its agent cannot open it")
            }
            Self::Shrunk(fuller) => {
                write!(
                    f,
                    "it was rewritten and is now shorter; revision {fuller} has the earlier content"
                )
            }
            Self::StoredAgain(count) => write!(f, "damaged objects stored again: {count}"),
            Self::CatalogRebuilt(reason) => write!(f, "its catalog was rebuilt: {reason}"),
            Self::GitCatalog(reason) => write!(f, "its Git catalog was not written: {reason}"),
            Self::Line(problem) => write!(f, "{problem}"),
            Self::Index(reason) => write!(f, "it is archived, but not yet searchable: {reason}"),
            Self::Settings(problem) => problem.fmt(f),
        }
    }
}
