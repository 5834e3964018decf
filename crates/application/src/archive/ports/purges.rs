use std::{collections::BTreeSet, path::PathBuf};

use hoarder_domain::{
    Digest, Time,
    archive::{CatalogKey, Provider, SessionId},
    replica::{Location, Target},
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

    /// The purges that concern a bucket, whichever machine made them. An unreadable one is an error.
    fn notices(&self) -> Result<Vec<KnownNotice>>;

    /// Adds or replaces the notice about one session id.
    fn write_notice(&self, notice: &KnownNotice) -> Result<()>;
}

/// Tells other machines that a session was purged. It holds none of the session's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PurgeNotice {
    /// The session's source.
    pub provider: Provider,
    /// The session's id.
    pub session_id: String,
    /// The keys of the session's catalogs.
    pub catalogs: BTreeSet<CatalogKey>,
    /// Where and when the session began, which distinguishes it from others with the same id.
    pub beginnings: BTreeSet<Beginning>,
    /// The machine on which it was purged.
    pub machine: String,
    /// When it was purged.
    pub at: Time,
    /// When it was unblocked since. A machine that has no old copy may then pull it again.
    pub unblocked_at: Option<Time>,
    /// Whether it was unblocked in order to keep an old copy, so that the purge is undone.
    #[serde(default)]
    pub kept: bool,
}

impl PurgeNotice {
    /// Of two notices about one session, the later one counts.
    pub(crate) fn made_at(&self) -> Time {
        self.unblocked_at.unwrap_or(self.at)
    }

    /// The session.
    pub fn session(&self) -> SessionId {
        SessionId { provider: self.provider.clone(), id: self.session_id.clone() }
    }
}

/// A notice, and what this machine has done about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KnownNotice {
    /// The notice.
    pub notice: PurgeNotice,
    /// Whether the session may be used and pulled here again.
    pub lifted: bool,
    /// Whether that is because the user unblocked it on this machine.
    #[serde(default)]
    pub unblocked_here: bool,
    /// The location id of a bucket that has had the session, and has yet to get the notice.
    pub unsent_to: Option<Digest>,
    /// The location ids of the buckets that have the notice.
    #[serde(default)]
    pub sent_to: BTreeSet<Digest>,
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

impl BucketKey {
    pub(crate) fn at(
        target_id: &str,
        location: Option<&Location>,
        key: String,
        object: Option<Digest>,
    ) -> Self {
        let endpoint = location.and_then(|it| it.endpoint.clone());
        let bucket = location.map(|it| it.bucket.clone());
        Self { target_id: target_id.into(), endpoint, bucket, key, object }
    }

    /// Whether the key is in the target's bucket, directly under its prefix.
    pub fn is_in(&self, target: &Target) -> bool {
        self.bucket.as_ref() == Some(&target.bucket)
            && self.endpoint == target.location().endpoint
            && target.plain_layout().has_data_at(&self.key)
    }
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
