//! What replication needs from the world.

use std::{collections::HashSet, sync::Arc};

use async_trait::async_trait;
use hoarder_domain::{
    Digest, Time,
    archive::CatalogKey,
    replica::{Receipt, Target},
};

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The way to a target.
#[async_trait]
pub trait Buckets: Send + Sync {
    /// A client for `target`. This makes no request.
    async fn open(&self, target: &Target) -> Result<Arc<dyn Replica>>;

    /// Whether the program chose the bucket itself, so that there is nobody to ask about uploads.
    fn is_fixed(&self) -> bool {
        false
    }
}

/// A bucket. There is no way here to delete anything from it.
///
/// An adapter retries what may pass, gives up on a request that hangs, and fails with a
/// [`BucketError`]. If only one key cannot be read, it fails with
/// [`RemoteCold`](crate::Error::RemoteCold) or [`RemoteRefused`](crate::Error::RemoteRefused).
#[async_trait]
pub trait Replica: Send + Sync {
    /// Stores `bytes`, under a checksum, unless the key is taken. Then it answers `None`, which
    /// says nothing about what is there.
    async fn create(&self, key: &str, bytes: Vec<u8>) -> Result<Option<Stored>>;

    /// Stores `bytes` in place of whatever is there.
    async fn overwrite(&self, key: &str, bytes: Vec<u8>) -> Result<Stored>;

    /// What is under the key, without its bytes.
    async fn head(&self, key: &str) -> Result<Option<Stored>>;

    /// The same, and why it should not be the only copy, if the bucket gives a reason. If it gives
    /// none, the first byte has just been read.
    async fn probe(&self, key: &str) -> Result<Option<(Stored, Option<Risk>)>>;

    /// What is under the key, with no more than its first `limit` bytes.
    async fn get(&self, key: &str, limit: u64) -> Result<Option<Fetched>>;

    /// Every key that starts with `prefix`, which ends in a slash.
    async fn list(&self, prefix: &str) -> Result<Vec<Listed>>;
}

/// What a bucket says about one key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stored {
    /// The length of its bytes.
    pub bytes: u64,
    /// A tag that changes with them.
    pub etag: Option<String>,
}

/// Why a bucket's copy of an object cannot be counted on.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, thiserror::Error,
)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Risk {
    #[error("the bucket's copy is in cold storage, where it cannot be read at once")]
    Cold,
    #[error("a lifecycle rule will delete the bucket's copy")]
    Expires,
    #[error("the bucket refuses to read its copy ({0})")]
    Refused(String),
}

impl Risk {
    /// The risk that an error tells of, with its key.
    pub(crate) fn of(error: &Error) -> Option<(String, Self)> {
        Some(match error {
            Error::RemoteCold { key } => (key.clone(), Self::Cold),
            Error::RemoteExpires { key } => (key.clone(), Self::Expires),
            Error::RemoteRefused { key, reply } => (key.clone(), Self::Refused(reply.clone())),
            _ => return None,
        })
    }

    /// The same the other way.
    pub(crate) fn error(self, key: String) -> Error {
        match self {
            Self::Cold => Error::RemoteCold { key },
            Self::Expires => Error::RemoteExpires { key },
            Self::Refused(reply) => Error::RemoteRefused { key, reply },
        }
    }
}

/// What was downloaded from one key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fetched {
    /// The bytes, up to the limit.
    pub bytes: Vec<u8>,
    /// What the bucket says about all of them.
    pub stored: Stored,
    /// Whether a lifecycle rule will delete them.
    pub expires: bool,
}

/// One key of a listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    /// The key.
    pub key: String,
    /// The length of its bytes.
    pub bytes: u64,
    /// When it was written.
    pub modified_at: Time,
}

/// A request that failed. It quotes no reply, since a reply can echo credentials.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot {action} {target}: {detail}")]
pub struct BucketError {
    /// What was being done, such as "upload to".
    pub action: &'static str,
    /// The bucket's address.
    pub target: String,
    /// What kind of failure it is.
    pub fault: BucketFault,
    /// What went wrong.
    pub detail: String,
}

/// The kinds of failure that call for different things from the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BucketFault {
    /// The server cannot be reached, hangs, or has a fault of its own.
    Unavailable,
    /// No credentials could be had.
    Credentials,
    /// The credentials are not accepted, or do not allow this.
    Denied,
    /// The bucket does not exist.
    NoBucket,
    /// The bucket holds a key that the client cannot represent, which ends a listing.
    OddKey,
    /// The server or the client refused the request for another reason.
    Refused,
}

impl BucketFault {
    pub(crate) fn hint(self) -> &'static str {
        match self {
            Self::Unavailable => {
                "Check the network and the endpoint. Sessions are still archived locally"
            }
            Self::Credentials => {
                "Run `aws configure` or `aws sso login`, or export the AWS key variables"
            }
            Self::Denied => {
                "Check the credentials, and that they may put, get and list in the bucket"
            }
            Self::NoBucket => "Create the bucket, or name another with `hoarder storage s3`",
            Self::OddKey => {
                "Hoarder did not write that key. Delete it or move it out of the prefix, then try again"
            }
            Self::Refused => "Check the region and the endpoint with `hoarder storage s3`",
        }
    }
}

/// The local record of what has reached a bucket. Calls may block.
///
/// A receipt that cannot be read proves nothing, and is passed over.
pub trait Receipts: Send + Sync {
    /// One session's receipts, for any target.
    fn of(&self, session: &CatalogKey) -> Result<Vec<Receipt>>;

    /// Every receipt.
    fn all(&self) -> Result<Vec<Receipt>>;

    /// Adds one durably, and replaces none.
    fn add(&self, session: &CatalogKey, receipt: &Receipt) -> Result<()>;

    /// Removes one session's receipts, durably. Only a purge calls this.
    fn erase(&self, session: &CatalogKey) -> Result<()>;

    /// The objects and records whose receipts no longer hold at the location with this id.
    fn requeued(&self, location: Digest) -> Result<HashSet<Digest>>;

    /// Adds an object or a record to those, durably, or takes it out.
    fn set_requeued(&self, location: Digest, digest: Digest, requeued: bool) -> Result<()>;
}
