use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Digest, archive::CatalogKey};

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
}

impl Location {
    /// A hash that identifies the location in file names.
    pub fn id(&self) -> Digest {
        let endpoint = self.endpoint.as_deref().unwrap_or_default();
        Digest::of_pair(endpoint, &format!("{}/{}", self.bucket, self.prefix))
    }

    /// The key of a record at this location. See [`Target::record_key`].
    pub fn record_key(&self, session: &CatalogKey, record: Digest) -> String {
        format!("{}{session}/{record}.json", key(&self.prefix, RECORDS))
    }
}

impl Target {
    /// Where the target stores data.
    pub fn location(&self) -> Location {
        let endpoint = self.endpoint.as_ref().map(|url| url.trim_end_matches('/').to_owned());
        Location { endpoint, bucket: self.bucket.clone(), prefix: self.prefix.clone() }
    }

    /// What the key of every object starts with.
    pub fn objects_prefix(&self) -> String {
        key(&self.prefix, "objects/sha256/")
    }

    /// What the key of every revision's record starts with.
    pub fn records_prefix(&self) -> String {
        key(&self.prefix, RECORDS)
    }

    /// The key of an object. pi-session-hoarder uses the same keys.
    pub fn object_key(&self, digest: Digest) -> String {
        format!("{}{digest}.gz", self.objects_prefix())
    }

    /// The object that a key is for.
    pub fn object_at(&self, key: &str) -> Option<Digest> {
        key.strip_prefix(&self.objects_prefix())?.strip_suffix(".gz")?.parse().ok()
    }

    /// The key of a record. It has the digest, so two machines never write different bytes to it.
    pub fn record_key(&self, session: &CatalogKey, record: Digest) -> String {
        self.location().record_key(session, record)
    }

    /// The session and the record that a key is for.
    pub fn record_at(&self, key: &str) -> Option<(CatalogKey, Digest)> {
        let rest = key.strip_prefix(&self.records_prefix())?.strip_suffix(".json")?;
        let (session, record) = rest.rsplit_once('/')?;
        Some((CatalogKey::parse(session)?, record.parse().ok()?))
    }

    /// What the key of every note and tombstone starts with.
    pub fn memory_prefix(&self) -> String {
        key(&self.prefix, "memory/")
    }

    /// The key of a note or a tombstone, which is named by its digest.
    pub fn memory_key(&self, record: Digest) -> String {
        format!("{}{record}.json", self.memory_prefix())
    }

    /// The note or tombstone that a key is for.
    pub fn memory_at(&self, key: &str) -> Option<Digest> {
        key.strip_prefix(&self.memory_prefix())?.strip_suffix(".json")?.parse().ok()
    }
}

const RECORDS: &str = "revisions/";

fn key(prefix: &str, rest: &str) -> String {
    if prefix.is_empty() { rest.to_owned() } else { format!("{prefix}/{rest}") }
}

/// `s3://bucket/prefix`.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("s3://{}/{}", self.bucket, self.prefix).trim_end_matches('/'))
    }
}
