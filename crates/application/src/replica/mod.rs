//! The archive's copy in a bucket: upload, download, recovery, and pruning what the bucket has.
//!
//! These use cases are async because they wait for the network. They run all local archive work in
//! a blocking [`Job`](crate::Job), and never hold a session's lock across a request.

mod audit;
pub(crate) mod backlog;
pub(crate) mod changes;
pub(crate) mod consent;
pub(crate) mod encryption;
pub(crate) mod erase;
pub(crate) mod error;
mod findings;
mod local;
mod notes;
mod ports;
mod prune;
mod pull;
mod remote;
mod retrieve;
mod sample;
mod upload;

use std::sync::Arc;

use hoarder_domain::archive::CatalogKey;

use crate::{
    Locks, Task,
    archive::{Archive, ports::Receipts},
    git_catalog::GitCatalogWriter,
    notes::NoteStore,
};

pub(crate) use audit::{repair, verify};
pub use backlog::{Backlog, ReplicaStatus};
pub(crate) use backlog::{Scope, plan, plan_agreed};
pub use changes::{Exchange, News};
pub use consent::{ConsentChange, allow_uploads, has_consent, pin_consents};
pub(crate) use encryption::Format;
pub use encryption::{KeyStatus, confirm_key};
pub use erase::{RemotePurge, purge_forgotten};
pub use error::ReplicaError;
pub(crate) use findings::{known_damage, record_pull, start_over};
pub use local::LocalSource;
pub(crate) use local::stays_local;
pub use notes::MemoryTransfer;
pub use ports::{
    Bucket, BucketError, BucketFault, BucketFindings, Buckets, Consent, Consents, Deleted, Fetched,
    KeyFiles, Listed, RecoveryKey, ReplicaFindings, Stored,
};
pub use prune::{KeptObjects, PrunePreview, Pruned, preview_prune, prune};
pub use pull::{Incoming, Occasion, Pull};
pub(crate) use pull::{commit, pull, receive};
pub(crate) use remote::Remote;
pub use retrieve::{Retrieval, retrieve};
pub(crate) use sample::sample;
pub(crate) use upload::{BACKOFF, is_off, upload};
pub use upload::{Upload, sync};

/// The ports through which one task uses the archive and its bucket.
pub struct Replica {
    pub(crate) task: Arc<Task>,
    pub(crate) archive: Arc<Archive>,
    pub(crate) git: Arc<GitCatalogWriter>,
    pub(crate) notes: Arc<dyn NoteStore>,
    pub(crate) buckets: Arc<dyn Buckets>,
    pub(crate) key_files: Arc<dyn KeyFiles>,
    /// What other machines call this one.
    pub(crate) machine: String,
    pub(crate) consents: Arc<dyn Consents>,
    pub(crate) findings: Arc<dyn ReplicaFindings>,
    pub(crate) locks: Arc<dyn Locks>,
    pub(crate) recall_cwd: Box<RecallCwd>,
}

/// Finds the working folder of a pruned session, which is needed to rule out an opt-out.
type RecallCwd = dyn Fn(&CatalogKey) -> Option<String> + Send + Sync;

impl Replica {
    pub(crate) fn receipts(&self) -> &dyn Receipts {
        &*self.archive.objects.receipts
    }
}
