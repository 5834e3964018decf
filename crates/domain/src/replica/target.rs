use std::fmt;

use serde::{Deserialize, Serialize};

use super::Layout;
use crate::Digest;

/// A bucket's settings. They hold no secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The user's name for the target. Receipts are stored under this name.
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
    /// The file with the recovery key, as the user wrote its path, if the bucket is encrypted.
    pub key_file: Option<String>,
}

/// The fields that identify where a target stores data, whatever its name or credentials.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Location {
    /// The address of an S3-compatible service, without a final slash.
    pub endpoint: Option<String>,
    /// The bucket's name.
    pub bucket: String,
    /// What every key starts with.
    pub prefix: String,
    /// Whether the data is encrypted. What was plain under a prefix says nothing about it then.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub encrypted: bool,
}

impl Location {
    /// A hash that identifies the location in file names.
    pub fn id(&self) -> Digest {
        let endpoint = self.endpoint.as_deref().unwrap_or_default();
        let kind = if self.encrypted { "\0encrypted" } else { "" };
        Digest::of_pair(endpoint, &format!("{}/{}{kind}", self.bucket, self.prefix))
    }
}

impl Target {
    /// Where the target stores data.
    pub fn location(&self) -> Location {
        Location {
            endpoint: self.endpoint.as_ref().map(|url| url.trim_end_matches('/').to_owned()),
            bucket: self.bucket.clone(),
            prefix: self.prefix.clone(),
            encrypted: self.key_file.is_some(),
        }
    }

    /// The keys that the prefix has if it is not encrypted.
    pub fn plain_layout(&self) -> Layout {
        Layout::new(&self.prefix, None)
    }
}

/// `s3://bucket/prefix`.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("s3://{}/{}", self.bucket, self.prefix).trim_end_matches('/'))
    }
}
