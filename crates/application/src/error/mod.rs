//! The error that callers get: the errors of every subject, joined into one enum.

mod common;
mod declare;

use std::{
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

pub use common::CommonError;
pub(crate) use common::io_hint;
pub(crate) use declare::{error_enum, into_error, join_errors, subject_errors};
use hoarder_domain::{Digest, archive::CatalogKey, settings::Problem};

use crate::{
    archive::{
        ArchiveError, Candidate,
        error::{REPAIR_HINT, catalog_name},
    },
    blame::BlameError,
    conversation::EntryError,
    git_catalog::WorktreeError,
    index::IndexError,
    memory::MemoryError,
    notes::NoteError,
    project_database::DatabaseError,
    projects::ProjectError,
    replica::{BucketError, ReplicaError, error::REPAIR_REMOTE_HINT},
    setup::SetupError,
    sources::SourceError,
    workflows::WorkflowError,
};

/// The result of anything that Hoarder does.
pub type Result<T, E = Error> = std::result::Result<T, E>;

join_errors! {
    [
        error::common::variants,
        sources::error::variants,
        projects::error::variants,
        archive::error::variants,
        git_catalog::error::variants,
        notes::error::variants,
        replica::error::variants,
        conversation::error::variants,
        index::error::variants,
        blame::error::variants,
        memory::error::variants,
        project_database::error::variants,
        setup::error::variants,
        workflows::error::variants,
    ]
    []
}

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        Self::Store(cause)
    }
}

impl From<BucketError> for Error {
    fn from(error: BucketError) -> Self {
        Self::Bucket(error)
    }
}

impl Error {
    /// Turns an I/O error into one that says what was being done, and to which file.
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }

    /// Turns an I/O error into one about a source's file.
    pub fn source(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| SourceError::reading(path)(cause).into()
    }

    /// Whether stored data is missing or corrupt, or cannot be read back from a bucket.
    pub fn is_damage(&self) -> bool {
        matches!(
            self,
            Self::ObjectMissing(_)
                | Self::ObjectCorrupt { .. }
                | Self::ContentMismatch(_)
                | Self::RemoteMissing { .. }
                | Self::RemoteCorrupt { .. }
                | Self::RemoteChanged { .. }
                | Self::RemoteCold { .. }
                | Self::RemoteExpires { .. }
                | Self::RemoteRefused { .. }
                | Self::CatalogDamaged { .. }
                | Self::MemoryDamaged { .. }
        )
    }

    /// Whether stored data is damaged or only in a bucket, so that reading it again will not help.
    pub(crate) fn is_unavailable(&self) -> bool {
        self.is_damage() || matches!(self, Self::ObjectRemote { .. })
    }

    /// Whether the index itself failed, as opposed to the reading of one session.
    pub(crate) fn is_of_index(&self) -> bool {
        matches!(self, Self::Index(_) | Self::IndexUnwritable(_) | Self::IndexCorrupt(_))
    }

    /// Whether a disk is full or read-only.
    pub fn is_unwritable(&self) -> bool {
        use ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};

        match self {
            Self::Io { cause, .. } | Self::Store(cause) => matches!(
                cause.kind(),
                StorageFull | QuotaExceeded | ReadOnlyFilesystem | PermissionDenied
            ),
            _ => matches!(self, Self::IndexUnwritable(_)),
        }
    }

    /// The message and its hint, as one line.
    pub fn explained(&self) -> String {
        self.hint().map_or_else(|| self.to_string(), |hint| format!("{self}. {hint}"))
    }
}
