use std::{
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use hoarder_domain::{Digest, archive::CatalogKey, settings::Problem};

use crate::replica::BucketError;

/// The result of anything that Hoarder does.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be done. The message gives the cause, and [`Error::hint`] the next step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    /// Any other failure of a store, including one that you plugged in.
    #[error("the store failed: {0}")]
    Store(#[from] io::Error),
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    #[error("cannot read {}: {cause}", path.display())]
    Source { path: PathBuf, cause: io::Error },
    #[error("{} was rewritten while it was being read", .0.display())]
    SourceChanged(PathBuf),

    #[error("object {0} is missing")]
    ObjectMissing(Digest),
    #[error("object {digest} is corrupt: {reason}")]
    ObjectCorrupt { digest: Digest, reason: String },
    #[error("object {digest} is only in the S3 target {target:?}, at {place}")]
    ObjectRemote { digest: Digest, target: String, place: String },
    #[error("the objects of {0} do not add up to that digest")]
    ContentMismatch(Digest),
    #[error("{} is damaged: {reason}", catalog(key))]
    CatalogDamaged { key: CatalogKey, reason: String },
    #[error("{what} has format version {version}, which is newer than this Hoarder")]
    NewerFormat { what: String, version: u64 },
    #[error("{} changed during the checkpoint", catalog(.0))]
    Conflict(CatalogKey),
    #[error("another process has held {0} for too long")]
    Busy(String),
    #[error("this archive already has a watcher")]
    AlreadyWatched,
    #[error(
        "the archive in {} is not there, perhaps because its disk is not mounted. {} records that it was",
        root.display(),
        record.display()
    )]
    ArchiveMissing { root: PathBuf, record: PathBuf },
    #[error("this store cannot erase a catalog")]
    CannotErase,
    #[error("nothing was erased, as another session may need the same objects: {0}")]
    SharingUnknown(Box<Self>),
    #[error("the purge of {session} is not finished: {cause}")]
    PurgeUnfinished { session: String, cause: Box<Self> },

    #[error("{0}")]
    Bucket(#[from] BucketError),
    #[error("{key} is missing from the bucket")]
    RemoteMissing { key: String },
    #[error("{key} is corrupt in the bucket: {reason}")]
    RemoteCorrupt { key: String, reason: String },
    #[error("{key} has changed in the bucket since it was uploaded")]
    RemoteChanged { key: String },
    #[error("{key} is in cold storage in the bucket, where it cannot be read")]
    RemoteCold { key: String },
    #[error("{key} has no copy but the bucket's, which a lifecycle rule will delete")]
    RemoteExpires { key: String },
    #[error("the bucket refuses to read {key} ({reply})")]
    RemoteRefused { key: String, reply: String },
    #[error("revision {0} has more sidecars than fit in a bucket's record of 32 MB")]
    RecordTooLarge(u32),
    #[error("S3 is not the selected storage")]
    NotSelected,
    #[error("the bucket's settings are not valid: {0}")]
    InvalidTarget(String),
    /// Ask the user, and call again on a handle that allows large downloads.
    #[error("this needs a download of {} from S3", crate::words::size(*bytes))]
    LargeDownload { bytes: u64 },

    #[error("the search index failed: {0}")]
    Index(String),
    #[error("the search index cannot be written: {0}")]
    IndexUnwritable(String),
    #[error("the search index is corrupt: {0}")]
    IndexCorrupt(String),
    #[error("the query is not valid FTS5 syntax: {0}")]
    QuerySyntax(String),
    /// A tool or command was asked for something that it does not do, for the reason given.
    #[error("{0}")]
    Refused(String),
    #[error("session {session} has no entry {entry:?}")]
    UnknownEntry { session: String, entry: String },
    #[error("{entry:?} starts several entries' ids, such as {}", ids.join(", "))]
    AmbiguousEntry { entry: String, ids: Vec<String> },
    #[error("no memory has a hash that starts with {0}")]
    UnknownMemory(String),
    #[error("{start} starts several memories' hashes, such as {}", hashes.join(", "))]
    AmbiguousMemory { start: String, hashes: Vec<String> },
    #[error("memory record {id} is damaged: {reason}")]
    MemoryDamaged { id: Digest, reason: String },
    #[error("cannot use the database {}: {reason}", path.display())]
    ProjectDatabase { path: PathBuf, reason: String },
    #[error("{} is not a database that Hoarder wrote, and is left alone", .0.display())]
    ForeignDatabase(PathBuf),
    #[error("Git tracks {}, so private text in it would be committed", .0.display())]
    TrackedDatabase(PathBuf),
    #[error("the project in {} set \"enabled\": false", .0.display())]
    OptedOut(PathBuf),

    #[error("{0}")]
    Settings(Problem),
    #[error("archiving is off: {} says \"enabled\": false", .0.display())]
    Disabled(PathBuf),
    #[error("this Hoarder knows no source {name:?}, only {}", known.join(", "))]
    UnknownSource { name: String, known: Vec<String> },
    #[error("the home folder is unknown")]
    NoHome,

    #[error("no archived session matches {0:?}")]
    UnknownSession(String),
    #[error("{query:?} matches {} sessions", candidates.len())]
    AmbiguousSession { query: String, candidates: Vec<Candidate> },
    #[error("session {session} has no revision {revision}")]
    UnknownRevision { session: String, revision: u32 },

    #[error("{} is not in a Git worktree", .0.display())]
    NoWorktree(PathBuf),
    #[error("Pi does not trust the project in {}", .0.display())]
    Untrusted(PathBuf),
    #[error("{} leads out of the worktree", .0.display())]
    LeavesWorktree(PathBuf),
    #[error("{} is not a valid session catalog: {reason}", path.display())]
    NoCatalog { path: PathBuf, reason: String },

    #[error("Hoarder hit a bug: {0}")]
    Bug(String),
    #[error("the download was declined, and what was asked for is only in S3")]
    DownloadDeclined,
    #[error("cancelled")]
    Cancelled,
}

/// A key that is no session's id means nothing to the user.
fn catalog(key: &CatalogKey) -> String {
    match key.hashed_session() {
        Some(session) => format!("the catalog of {session}"),
        None => format!("catalog {key}"),
    }
}

/// One of the sessions that an ambiguous name matches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// A name that matches only this session.
    pub name: String,
    /// Its project, if known.
    pub project: Option<String>,
}

impl Error {
    /// Turns an I/O error into one that says what was being done, and to which file.
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }

    /// Turns an I/O error into one about a file of the agent's.
    pub fn source(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Source { path: path.to_owned(), cause }
    }

    /// Whether stored data is missing or corrupt, or a bucket will not give it back.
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

    /// Whether it is the index that failed, and not the reading of one session.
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

    /// What to do next.
    pub fn hint(&self) -> Option<&'static str> {
        Some(match self {
            Self::Io { cause, .. }
            | Self::Store(cause)
            | Self::Output(cause)
            | Self::Source { cause, .. } => match cause.kind() {
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
                    "Free some disk space. The archive is intact, and the next run catches up"
                }
                ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                    "Check who owns that path and whether it can be read and written"
                }
                ErrorKind::NotFound | ErrorKind::NotADirectory => "Check the path",
                _ => return None,
            },
            Self::SourceChanged(_) | Self::Conflict(_) => "Try again",
            Self::ObjectMissing(_) | Self::ObjectCorrupt { .. } | Self::ContentMismatch(_) => {
                "`hoarder verify --repair` heals it if the source still exists; \
                 otherwise `hoarder restore --partial` saves any part that is intact"
            }
            Self::ObjectRemote { .. } => {
                "It is fetched while `hoarder storage s3` selects that bucket"
            }
            Self::Bucket(error) => error.fault.hint(),
            Self::RemoteMissing { .. } | Self::RemoteCorrupt { .. } => {
                "Run `hoarder verify --remote --repair` on a machine that still has the session"
            }
            Self::RemoteChanged { .. } => "The next `hoarder sync` checks its content",
            Self::RemoteCold { .. } => {
                "Ask the service to restore that key, as `aws s3api restore-object` does"
            }
            Self::RemoteExpires { .. } => "Run `hoarder pull` to keep a copy here",
            Self::RemoteRefused { .. } => {
                "Check that the credentials may get that key and use its KMS key"
            }
            Self::RecordTooLarge(_) => {
                "It stays in this archive; `hoarder restore --to` makes a copy to keep elsewhere"
            }
            Self::Index(_) => "The archive is not affected. The next import or search catches up",
            Self::IndexUnwritable(_) => {
                "Free some disk space, or make the archive's folder writable. The archive is not affected"
            }
            Self::IndexCorrupt(_) => "Run `hoarder index rebuild`",
            Self::QuerySyntax(_) => "Without --fts, any text can be searched for",
            Self::UnknownEntry { .. } => "`hoarder show --all` lists a session's entries",
            Self::AmbiguousEntry { .. } => "Give more of the id",
            Self::UnknownMemory(_) => "Recall shows each memory's hash",
            Self::AmbiguousMemory { .. } => "Give more of the hash",
            Self::MemoryDamaged { .. } => {
                "`hoarder pull` replaces it if it was uploaded; otherwise delete it from memory/records"
            }
            Self::ProjectDatabase { .. } => "The archive is not affected",
            Self::ForeignDatabase(_) => {
                "`hoarder import` archives the sessions in a pi-archive database; then move it away"
            }
            Self::TrackedDatabase(_) => "Untrack it with `git rm --cached`",
            Self::NotSelected => "Run `hoarder storage s3`",
            Self::InvalidTarget(_) => "See `hoarder storage s3 --help`",
            Self::LargeDownload { .. } => {
                "Pass --yes to the `hoarder` command, or raise \"retrievalConfirmationBytes\""
            }
            Self::CatalogDamaged { .. } => "Run `hoarder verify --repair`",
            Self::ArchiveMissing { .. } => {
                "Mount the disk, or correct \"storageRoot\". To start an empty archive there, \
                 delete that record"
            }
            Self::CannotErase => "Implement `UnitOfWork::erase` for it",
            Self::SharingUnknown(cause) => return cause.hint(),
            Self::PurgeUnfinished { .. } => "The session is blocked. Run the same purge again",
            Self::NewerFormat { .. } => "Update Hoarder",
            Self::AlreadyWatched => {
                "One is enough. To start another, first stop the `hoarder watch` that is running"
            }
            Self::Busy(_) => "Resume or end any stopped `hoarder` or Pi process, then try again",
            Self::Settings(_) => {
                "Correct the file. Nothing is archived where it applies until then"
            }
            Self::Disabled(_) | Self::OptedOut(_) => "Remove that key to archive again",
            Self::UnknownSource { .. } => "Check the name, or update Hoarder",
            Self::NoHome => "Set HOME or PI_CODING_AGENT_DIR",
            Self::UnknownSession(_) => {
                "`hoarder sessions` lists them; `hoarder import` adds new ones"
            }
            Self::AmbiguousSession { .. } => "Use one of these names",
            Self::UnknownRevision { .. } => "`hoarder log` lists a session's revisions",
            Self::NoWorktree(_) => "Run this inside the project's checkout",
            Self::Untrusted(_) => "Trust it with /trust in Pi first",
            Self::LeavesWorktree(_) => "Replace that symlink with a real file or folder",
            Self::NoCatalog { .. } => "Check it out again, or name the session by its id",
            Self::Bug(_) => "The archive is intact. Please report this",
            Self::Refused(_) | Self::DownloadDeclined | Self::Cancelled => return None,
        })
    }

    /// The message and its hint, as one line.
    pub fn explained(&self) -> String {
        self.hint().map_or_else(|| self.to_string(), |hint| format!("{self}. {hint}"))
    }
}
