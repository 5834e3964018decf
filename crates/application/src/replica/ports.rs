//! The ports that replication uses.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use hoarder_domain::{
    Digest, Time,
    archive::Provider,
    replica::{NameKey, Target},
};

use serde::{Deserialize, Serialize};

use super::Exchange;
use crate::{
    Result,
    archive::{KnownDamage, Risk, ports::Failure},
};

/// Opens buckets.
#[async_trait]
pub trait Buckets: Send + Sync {
    /// A client for `target`. This makes no request.
    async fn open(&self, target: &Target) -> Result<Arc<dyn Bucket>>;

    /// Whether the embedding program set the bucket in code, so that no consent is asked for.
    fn is_fixed(&self) -> bool {
        false
    }
}

/// A bucket.
///
/// An adapter retries temporary failures, times out a request that hangs, and fails with a
/// [`BucketError`]. If only one key cannot be read, it fails with
/// [`RemoteCold`](crate::Error::RemoteCold) or [`RemoteRefused`](crate::Error::RemoteRefused).
#[async_trait]
pub trait Bucket: Send + Sync {
    /// Stores `bytes` with a checksum. If the key exists, returns `None` without checking what is
    /// stored there.
    async fn create(&self, key: &str, bytes: Vec<u8>) -> Result<Option<Stored>>;

    /// Stores `bytes` in place of whatever is there.
    async fn overwrite(&self, key: &str, bytes: Vec<u8>) -> Result<Stored>;

    /// The key's metadata, if it exists.
    async fn head(&self, key: &str) -> Result<Option<Stored>>;

    /// Like `head`, but also returns any risk that makes the key unsafe as the only copy. No risk
    /// means that its first byte has just been read successfully.
    async fn probe(&self, key: &str) -> Result<Option<(Stored, Option<Risk>)>>;

    /// Downloads at most the first `limit` bytes of a key.
    async fn get(&self, key: &str, limit: u64) -> Result<Option<Fetched>>;

    /// Every key that starts with `prefix`, which ends in a slash, and that sorts after `after`.
    async fn list(&self, prefix: &str, after: Option<&str>) -> Result<Vec<Listed>>;

    /// Deletes a key, if it exists. Only `purge --remote` calls this.
    async fn delete(&self, key: &str) -> Result<Deleted>;
}

/// What a bucket says about one key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stored {
    /// The length of the key's content.
    pub bytes: u64,
    /// The ETag, which changes with the content.
    pub etag: Option<String>,
}

/// What was downloaded from one key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fetched {
    /// The bytes, up to the limit.
    pub bytes: Vec<u8>,
    /// The metadata of the whole key.
    pub stored: Stored,
    /// Whether a lifecycle rule will delete the key.
    pub expires: bool,
}

/// What is left of a deleted key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deleted {
    /// Nothing.
    Gone,
    /// The bucket has versioning, and keeps the content as an old version.
    VersionKept,
}

/// One key of a listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    /// The key.
    pub key: String,
    /// The length of the key's content.
    pub bytes: u64,
    /// When the key was written.
    pub modified_at: Time,
}

/// A request that failed. It never quotes the reply, which could echo credentials.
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

/// The kinds of failure, each with a different next step for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BucketFault {
    /// The server cannot be reached, hangs, or reports an internal error.
    Unavailable,
    /// No credentials could be loaded.
    Credentials,
    /// The credentials are not accepted, or do not allow this request.
    Denied,
    /// The credentials do not allow a delete.
    DeleteDenied,
    /// The server says that the credentials have expired.
    Expired,
    /// This machine's clock is too far from the server's.
    Clock,
    /// The server's certificate is not trusted, or the certificates to trust cannot be loaded.
    Certificate,
    /// The server keeps answering that another request is changing the key.
    Conflict,
    /// The bucket is in another region, or at another endpoint.
    WrongRegion,
    /// The bucket does not exist.
    NoBucket,
    /// The bucket holds a key that the client cannot represent, which ends a listing.
    OddKey,
    /// The server or the client refused the request for another reason.
    Refused,
}

impl BucketFault {
    /// Whether it says nothing about the bucket. A laptop is often offline or logged out.
    pub(crate) fn is_passing(self) -> bool {
        use BucketFault::{Certificate, Clock, Conflict, Credentials, Expired, Unavailable};
        matches!(self, Unavailable | Credentials | Expired | Clock | Certificate | Conflict)
    }

    pub(crate) fn hint(self) -> &'static str {
        match self {
            Self::Unavailable => {
                "Check the network and the endpoint. Sessions are still archived locally"
            }
            Self::Credentials => {
                "Run `aws configure`, `aws login` or `aws sso login`, or export the AWS key variables"
            }
            Self::Denied => {
                "Check the credentials, and that they may put, get and list in the bucket"
            }
            Self::DeleteDenied => {
                "Allow s3:DeleteObject on the prefix in the credentials' policy, then try again"
            }
            Self::Expired => {
                "Run `aws login` or `aws sso login` again, or export new AWS key variables"
            }
            Self::Clock => "Set this machine's date, time and time zone, then try again",
            Self::Certificate => {
                "If a proxy or a private authority signs the server's certificate, set AWS_CA_BUNDLE to a PEM file with the signer's certificate"
            }
            Self::Conflict => {
                "Another machine or program may be writing the same key. Try again in a moment"
            }
            Self::WrongRegion => {
                "The region in the settings must be the bucket's, and so must the endpoint if they name one"
            }
            Self::NoBucket => "Create the bucket, or name another with `hoarder storage s3`",
            Self::OddKey => {
                "Hoarder did not write that key. Delete it or move it out of the prefix, then try again"
            }
            Self::Refused => "Check the region and the endpoint with `hoarder storage s3`",
        }
    }
}

/// Reads and creates the files that hold recovery keys. Calls may block.
pub trait KeyFiles: Send + Sync {
    /// The absolute path of a key file that the settings name.
    fn locate(&self, written: &str) -> Result<PathBuf>;

    /// The key in `file`, or [`KeyMissing`](crate::Error::KeyMissing) if there is no such file.
    fn read(&self, file: &Path) -> Result<Arc<dyn RecoveryKey>>;

    /// Durably creates `file` with a new key. It never replaces a file.
    fn create(&self, file: &Path) -> Result<()>;
}

/// The secret of an encrypted bucket.
pub trait RecoveryKey: Send + Sync {
    /// What the bucket's names are derived from.
    fn name_key(&self) -> NameKey;

    /// `plain`, encrypted.
    fn encrypt(&self, plain: &[u8]) -> Result<Vec<u8>>;

    /// The plain text, if `stored` is whole and was encrypted with this key.
    fn decrypt(&self, stored: &[u8]) -> Option<Vec<u8>>;
}

/// Stores what the user has agreed to upload, durably and where no project's files can change it.
pub trait Consents: Send + Sync {
    /// The consent for the bucket with this location id. An unparsable one allows nothing.
    fn consent(&self, location: Digest) -> Result<Option<Consent>>;

    /// Stores the consent atomically, then removes any blanket consent for that bucket.
    fn set_consent(&self, location: Digest, consent: &Consent) -> Result<()>;

    /// Whether the bucket has a blanket consent: one from release 0.1.0, which lists no sources.
    fn has_blanket_consent(&self, location: Digest) -> Result<bool>;

    /// The location ids of all buckets that have a blanket consent.
    fn blanket_consents(&self) -> Result<Vec<Digest>>;
}

/// What the user has said about uploads to one bucket.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Consent {
    /// Whether the user selected the bucket with the wizard, not just by editing the settings.
    pub confirmed: bool,
    /// The sources whose sessions are all uploaded.
    pub allowed: BTreeSet<Provider>,
    /// The sources that stay local. A source in neither set is undecided.
    pub denied: BTreeSet<Provider>,
}

/// Caches what was found in buckets. An unreadable record counts as absent, so nothing fails.
pub trait ReplicaFindings: Send + Sync {
    /// What was found in the bucket with this location id.
    fn bucket(&self, location: Digest) -> BucketFindings;

    /// Replaces the findings for that bucket.
    fn set_bucket(&self, location: Digest, findings: &BucketFindings);

    /// How far this machine has followed the announcements in that bucket.
    fn exchange(&self, location: Digest) -> Exchange;

    /// Replaces that state.
    fn set_exchange(&self, location: Digest, exchange: &Exchange);

    /// Why the last upload failed, if it did.
    fn upload_failure(&self) -> Option<Failure>;

    /// Replaces or clears the last upload failure.
    fn set_upload_failure(&self, failure: Option<&Failure>);
}

/// What was found in one bucket, apart from the keys that are queued for upload again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BucketFindings {
    /// When the bucket was last compared with the receipts.
    pub checked_at: Option<Time>,
    /// Why the last attempt to read the bucket failed, if it did.
    pub check_failure: Option<KnownDamage>,
    /// What the last pull could not download.
    pub pull_failures: Vec<KnownDamage>,
}
