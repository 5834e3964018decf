//! The archive's copy in a bucket: uploading to it, pruning against it and recovering from it.
//!
//! These use cases are async, as they wait for the network. Whatever touches the local archive they
//! hand to a blocking [`Job`](crate::archive::Job), and they hold no session's lock across a request.

mod audit;
mod backlog;
mod consent;
mod findings;
mod local;
pub(crate) mod memory;
mod orphans;
mod ports;
mod proposal;
mod prune;
mod pull;
mod remote;
mod retrieve;
mod sample;
mod setup;
mod upload;

pub use audit::{BucketAudit, repair, verify};
pub use backlog::{Backlog, ReplicaStatus};
pub(crate) use backlog::{Scope, plan, plan_agreed};
pub use consent::{ConsentChange, allow_uploads, has_consent, pin_consents};
pub(crate) use findings::known_damage;
pub use local::LocalSource;
pub(crate) use local::stays_local;
pub use memory::MemoryTransfer;
pub use ports::{
    BucketError, BucketFault, Buckets, Fetched, Listed, Receipts, Replica, Risk, Stored,
};
pub use prune::{KeptObjects, PrunePreview, Pruned, preview_prune, prune};
pub use pull::{Pull, pull};
pub(crate) use remote::Remote;
pub use retrieve::{Retrieval, retrieve};
pub(crate) use sample::sample;
pub use setup::{Agreement, Dialog, Setup, SetupOptions, select_local, set_up};
pub(crate) use upload::{BACKOFF, is_off, upload};
pub use upload::{Upload, sync};

/// How many sessions or objects are in transit at once. Each holds at most one object in memory.
const TRANSFERS: usize = 4;
