use std::{collections::BTreeSet, path::PathBuf};

use hoarder_domain::{
    Digest, Time,
    archive::{CatalogKey, Provider, SessionId},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;

/// The sessions that the user has purged, kept durably. Each is filed under its id's safe name.
pub trait PurgeRecords: Send + Sync {
    /// The names of all records.
    fn names(&self) -> Result<Vec<String>>;

    /// One record. One that cannot be read is an error, so that its session stays out.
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
    /// Its catalogs.
    pub catalogs: BTreeSet<CatalogKey>,
    /// What its headers said, which distinguishes it from another session with the same id.
    pub beginnings: BTreeSet<Beginning>,
    /// Its objects, including those that other sessions need.
    pub objects: BTreeSet<Digest>,
    /// Its files.
    pub files: BTreeSet<PathBuf>,
    /// The temp files that it named.
    pub sidecars: BTreeSet<PathBuf>,
    /// The worktrees that may have a database or a Git catalog with it.
    pub projects: BTreeSet<PathBuf>,
    /// The sessions that have entries in common with it.
    pub forks: BTreeSet<CatalogKey>,
    /// The forks that have no copy of its turns, and read them from its file.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub dependents: BTreeSet<CatalogKey>,
    /// The bucket keys that its receipts named.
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
    /// The bucket. A receipt of pi-session-hoarder does not name it.
    pub bucket: Option<String>,
    /// The key, with the prefix.
    pub key: String,
    /// The object that it holds, unless it holds a note or a revision's record.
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
