use std::{collections::BTreeSet, path::PathBuf};

use hoarder_domain::{
    Digest, Time,
    archive::{CatalogKey, Provider, SessionId},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;

/// Durable records of the sessions that the user has purged, each under its id's safe name.
pub trait PurgeRecords: Send + Sync {
    /// The names of all records.
    fn names(&self) -> Result<Vec<String>>;

    /// Reads a record. An unreadable record is an error, so that its session stays blocked.
    fn read(&self, name: &str) -> Result<Option<PurgeRecord>>;

    /// Adds or replaces a record.
    fn write(&self, record: &PurgeRecord) -> Result<()>;

    /// Removes a record, if it is there.
    fn remove(&self, name: &str) -> Result<()>;
}

/// Blocks a purged session, and lets an interrupted purge finish once the catalog is gone. It holds
/// none of the session's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PurgeRecord {
    /// The session's source.
    pub provider: Provider,
    /// The session's id.
    pub session_id: String,
    /// Whether the purge has erased all that it can.
    pub finished: bool,
    /// The keys of the session's catalogs.
    pub catalogs: BTreeSet<CatalogKey>,
    /// Where and when the session began, which distinguishes it from others with the same id.
    pub beginnings: BTreeSet<Beginning>,
    /// The session's objects, including those that other sessions need.
    pub objects: BTreeSet<Digest>,
    /// The session's files.
    pub files: BTreeSet<PathBuf>,
    /// The temp files that the session referred to.
    pub sidecars: BTreeSet<PathBuf>,
    /// The worktrees whose database or Git catalog may include the session.
    pub projects: BTreeSet<PathBuf>,
    /// The sessions that share entries with this one.
    pub forks: BTreeSet<CatalogKey>,
    /// The forks that have no copy of this session's turns, and read them from its file.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub dependents: BTreeSet<CatalogKey>,
    /// The bucket keys listed in the session's receipts.
    pub bucket_keys: BTreeSet<BucketKey>,
}

/// Where and when a session began.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Beginning {
    /// The digest of its working folder.
    pub cwd_digest: Option<Digest>,
    /// The time in its header.
    pub started_at: Option<Time>,
}

/// A key that a session was uploaded to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BucketKey {
    /// The target's name.
    pub target_id: String,
    /// The address of an S3-compatible service.
    pub endpoint: Option<String>,
    /// The bucket's name. pi-session-hoarder's receipts do not record it.
    pub bucket: Option<String>,
    /// The key, with the prefix.
    pub key: String,
    /// The object stored under the key. `None` for a note or a revision's record.
    pub object: Option<Digest>,
}

impl PurgeRecord {
    /// A record that lists none of the session's data yet.
    pub(crate) fn new(session: SessionId) -> Self {
        Self {
            provider: session.provider,
            session_id: session.id,
            finished: false,
            catalogs: BTreeSet::new(),
            beginnings: BTreeSet::new(),
            objects: BTreeSet::new(),
            files: BTreeSet::new(),
            sidecars: BTreeSet::new(),
            projects: BTreeSet::new(),
            forks: BTreeSet::new(),
            dependents: BTreeSet::new(),
            bucket_keys: BTreeSet::new(),
        }
    }

    /// The session.
    pub fn session(&self) -> SessionId {
        SessionId { provider: self.provider.clone(), id: self.session_id.clone() }
    }
}
