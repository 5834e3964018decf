//! Copies of the archive in an S3 bucket.

use crate::Digest;

/// The bucket that the settings name. It holds no secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The user's name for it, under which its receipts are filed.
    pub id: String,
    /// The bucket's name.
    pub bucket: String,
    /// The bucket's region.
    pub region: String,
    /// What every key starts with, without outer slashes. It may be empty.
    pub prefix: String,
    /// The address of an S3-compatible service.
    pub endpoint: Option<String>,
    /// The AWS profile to use in place of the default credential chain.
    pub profile: Option<String>,
    /// Whether the bucket goes in the path of a request and not in its host name.
    pub force_path_style: bool,
}

/// Proof that objects reached a target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    /// The target's name.
    pub target_id: String,
    /// The objects that it holds.
    pub objects: Vec<RemoteObject>,
}

/// An object as the bucket acknowledged it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RemoteObject {
    /// The object's name.
    pub digest: Digest,
    /// Its key, with the prefix.
    pub key: String,
    /// The length of its gzip bytes.
    pub stored_bytes: u64,
    /// The tag that the bucket gave it.
    pub etag: Option<String>,
}
