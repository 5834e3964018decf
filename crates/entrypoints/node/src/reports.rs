//! The library's answers as plain JavaScript objects. Times are ISO 8601 text.

use std::path::Path;

use napi_derive::napi;
use session_hoarder::{self as core, Outcome, Placement};

pub fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

pub fn texts(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}

/// Exact up to 9 petabytes.
pub fn number(count: impl TryInto<u64>) -> f64 {
    count.try_into().unwrap_or(u64::MAX) as f64
}

/// What became of one file.
#[napi(object)]
pub struct Checkpoint {
    pub path: String,
    #[napi(ts_type = "'archived' | 'unchanged' | 'skipped'")]
    pub outcome: String,
    /// The revision that holds the file's bytes, unless it was skipped.
    pub revision: Option<u32>,
    /// Why it was skipped.
    pub reason: Option<String>,
    pub warnings: Vec<String>,
}

impl From<&core::Checkpoint> for Checkpoint {
    fn from(checkpoint: &core::Checkpoint) -> Self {
        let (outcome, reason) = match &checkpoint.outcome {
            Outcome::Archived(_) => ("archived", None),
            Outcome::Unchanged(_) => ("unchanged", None),
            Outcome::Skipped(skip) => ("skipped", Some(skip.to_string())),
        };
        Self {
            path: text(&checkpoint.path),
            outcome: outcome.into(),
            revision: checkpoint.saved().map(|saved| saved.revision),
            reason,
            warnings: texts(&checkpoint.warnings),
        }
    }
}

#[napi(object)]
pub struct Import {
    pub checkpoints: Vec<Checkpoint>,
    /// Why each file that could not be archived was not.
    pub failures: Vec<String>,
}

impl From<core::Import> for Import {
    fn from(import: core::Import) -> Self {
        let failure = |(path, error): &(std::path::PathBuf, core::Error)| {
            format!("{}: {}", path.display(), error.explained())
        };
        Self {
            checkpoints: import.checkpoints.iter().map(Into::into).collect(),
            failures: import.failures.iter().map(failure).collect(),
        }
    }
}

/// One session, at the revision that a plain restore gives.
#[napi(object)]
pub struct Session {
    pub id: String,
    /// A name that matches only this session, even if another project has the same id.
    pub handle: String,
    pub provider: String,
    pub project: Option<String>,
    /// Absent if it has none, or the index does not have it yet.
    pub title: Option<String>,
    pub modified_at: String,
    pub revision: u32,
    pub revisions: f64,
    pub bytes: f64,
    pub sidecars: f64,
    /// Other revisions that hold something this one lacks.
    pub notices: Vec<String>,
}

impl From<core::SessionSummary> for Session {
    fn from(summary: core::SessionSummary) -> Self {
        Self {
            handle: format!("{}@{}", summary.session, summary.key.repository().short()),
            provider: summary.session.provider.as_str().into(),
            id: summary.session.id,
            project: summary.project,
            title: None,
            modified_at: summary.modified_at.into(),
            revision: summary.revision,
            revisions: number(summary.revisions),
            bytes: number(summary.bytes),
            sidecars: number(summary.sidecars),
            notices: texts(&summary.notices),
        }
    }
}

#[napi(object)]
pub struct Revision {
    pub revision: u32,
    pub digest: String,
    pub bytes: f64,
    pub captured_at: String,
    /// Pi cannot open it.
    pub headerless: bool,
}

impl From<&core::Revision> for Revision {
    fn from(revision: &core::Revision) -> Self {
        Self {
            revision: revision.number,
            digest: revision.digest.into(),
            bytes: number(revision.bytes),
            captured_at: revision.captured_at.into(),
            headerless: revision.headerless,
        }
    }
}

#[napi(object)]
pub struct Restored {
    pub id: String,
    pub provider: String,
    pub revision: u32,
    pub path: String,
    #[napi(ts_type = "'written' | 'beside' | 'present'")]
    pub placement: String,
    /// Whether its agent can open the file.
    pub openable: bool,
    pub sidecars: Vec<String>,
    /// What could not be restored.
    pub gaps: Vec<String>,
    /// Other revisions that hold something this one lacks.
    pub notices: Vec<String>,
}

impl From<core::Restored> for Restored {
    fn from(restored: core::Restored) -> Self {
        Self {
            provider: restored.session.provider.as_str().into(),
            id: restored.session.id,
            revision: restored.revision,
            path: text(&restored.path),
            placement: match restored.placement {
                Placement::Written => "written".into(),
                Placement::Beside(_) => "beside".into(),
                Placement::Present | Placement::Ahead => "present".into(),
            },
            openable: restored.openable,
            sidecars: restored.sidecars.iter().map(|path| text(path)).collect(),
            gaps: texts(&restored.gaps),
            notices: texts(&restored.notices),
        }
    }
}

#[napi(object)]
pub struct Restoration {
    /// One file for each line of history.
    pub restored: Vec<Restored>,
    /// Why each session that could not be restored was not.
    pub failures: Vec<String>,
}

impl From<core::Restoration> for Restoration {
    fn from(all: core::Restoration) -> Self {
        let unfetched = all.unfetched.iter().map(core::Error::explained);
        Self {
            restored: all.restored.into_iter().map(Into::into).collect(),
            failures: unfetched.chain(all.failures.iter().map(session_failure)).collect(),
        }
    }
}

pub fn session_failure((key, error): &(core::CatalogKey, core::Error)) -> String {
    format!("{}: {}", key.label(), error.explained())
}

#[napi(object)]
pub struct Verification {
    /// Whether everything was checked and found intact.
    pub ok: bool,
    pub sessions: f64,
    pub revisions: f64,
    pub objects: f64,
    pub bytes: f64,
    /// Objects that are only in S3, and so were not checked.
    pub remote_objects: f64,
    pub damage: Vec<Damage>,
    pub repaired: Vec<Damage>,
    /// What could not be checked.
    pub unchecked: Vec<String>,
}

#[napi(object)]
pub struct Damage {
    pub message: String,
    /// The ids of the sessions that it affects.
    pub sessions: Vec<String>,
}

impl From<core::Verification> for Verification {
    fn from(report: core::Verification) -> Self {
        let damage = |damage: &core::Damage| Damage {
            message: damage.error.to_string(),
            sessions: damage.affects.iter().map(|it| it.session.id.clone()).collect(),
        };
        Self {
            ok: report.is_sound(),
            sessions: number(report.sessions),
            revisions: number(report.revisions),
            objects: number(report.objects),
            bytes: number(report.bytes),
            remote_objects: number(report.remote_objects),
            damage: report.damage.iter().map(damage).collect(),
            repaired: report.repaired.iter().map(damage).collect(),
            unchecked: report.unchecked.iter().map(core::Error::explained).collect(),
        }
    }
}

/// An unbroken run of failed attempts.
#[napi(object)]
pub struct Failure {
    pub path: String,
    pub message: String,
    pub since: String,
    pub last_at: String,
    pub attempts: u32,
}

impl From<core::Failure> for Failure {
    fn from(failure: core::Failure) -> Self {
        Self {
            path: text(&failure.path),
            message: failure.message,
            since: failure.since.into(),
            last_at: failure.last_at.into(),
            attempts: failure.attempts,
        }
    }
}
