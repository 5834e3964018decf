//! An encrypted bucket's recovery key, and the marker that ties a prefix to that key.

use std::{path::PathBuf, sync::Arc};

use hoarder_domain::{
    Digest,
    format::{self, FormatError},
    replica::{Layout, Target},
};
use serde::{Deserialize, Serialize};

use super::{Bucket, RecoveryKey, Replica};
use crate::{Error, Result, decisions::Decision};

const VERSION: u64 = 1;
const MAX_MARKER_BYTES: u64 = 10_000;

/// Where a bucket's data is, and how it is encrypted.
#[derive(Clone)]
pub struct Format {
    pub layout: Layout,
    key: Option<Arc<dyn RecoveryKey>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Marker {
    schema_version: u64,
    key_id: Digest,
}

impl Format {
    /// Reads the target's recovery key, if it has one.
    pub fn of(replica: &Replica, target: &Target) -> Result<Self> {
        let file = target.key_file.as_deref().map(|file| replica.key_files.locate(file));
        let key = file.map(|file| replica.key_files.read(&file?)).transpose()?;
        Ok(Self { layout: Layout::new(&target.prefix, key.as_ref().map(|it| it.name_key())), key })
    }

    /// What the bucket stores for `plain`.
    pub fn encode(&self, plain: Vec<u8>) -> Result<Vec<u8>> {
        match &self.key {
            Some(key) => key.encrypt(&plain),
            None => Ok(plain),
        }
    }

    /// The reverse of [`Self::encode`].
    pub fn decode(&self, stored: Vec<u8>) -> Option<Vec<u8>> {
        match &self.key {
            Some(key) => key.decrypt(&stored),
            None => Some(stored),
        }
    }

    /// The most that [`Self::encode`] makes of `bytes`.
    pub fn encoded_limit(&self, bytes: u64) -> u64 {
        if self.key.is_some() { bytes + bytes / 1000 + 4096 } else { bytes }
    }

    fn key_id(&self) -> Option<Digest> {
        self.key.as_ref().map(|key| key.name_key().id())
    }

    /// Fails unless the prefix is of this format or empty. Returns whether it needs a marker.
    pub async fn check(&self, bucket: &dyn Bucket, target: &Target) -> Result<bool> {
        match (marked_key(bucket, target).await?, self.key_id()) {
            (marked, own) if marked == own => Ok(false),
            (Some(_), None) => Err(Error::KeyNeeded(target.to_string())),
            (Some(_), Some(_)) => Err(Error::WrongKey(target.to_string())),
            (None, _) => check_not_plain(bucket, target).await.map(|()| true),
        }
    }

    /// Writes the marker. Of two machines that do so at once with different keys, one fails.
    pub async fn mark(&self, bucket: &dyn Bucket, target: &Target) -> Result<()> {
        let Some(key_id) = self.key_id() else { return Ok(()) };
        let marker = format::line(&Marker { schema_version: VERSION, key_id });
        bucket.create(&self.layout.marker_key(), marker).await?;
        // Without a conditional PUT, both may think that they have created it.
        self.check(bucket, target).await.map(drop)
    }
}

/// The id of the key that the prefix is encrypted with.
async fn marked_key(bucket: &dyn Bucket, target: &Target) -> Result<Option<Digest>> {
    let key = target.plain_layout().marker_key();
    let json = match bucket.get(&key, MAX_MARKER_BYTES).await {
        Ok(Some(fetched)) => fetched.bytes,
        // Amazon S3 denies access to a missing key unless the user may list the bucket.
        Ok(None) | Err(Error::RemoteRefused { .. }) => return Ok(None),
        Err(error) => return Err(error),
    };
    let marker = format::version_of(&json, VERSION)
        .and_then(|_| Ok(serde_json::from_slice::<Marker>(&json)?.key_id));
    marker.map(Some).map_err(|error| match error {
        FormatError::Newer(version) => Error::NewerFormat { what: key, version },
        FormatError::Invalid(_) => Error::Refused(format!(
            "{key} is not valid. Delete it, and the next upload with the right key writes it again"
        )),
    })
}

async fn check_not_plain(bucket: &dyn Bucket, target: &Target) -> Result<()> {
    let plain = target.plain_layout();
    let (objects, memory) = (plain.objects_prefix(), plain.memory_prefix());
    let listed = [bucket.list(&objects, None).await?, bucket.list(&memory, None).await?].concat();
    let is_plain = |key: &str| plain.object_at(key).or(plain.memory_at(key)).is_some();
    match listed.iter().any(|listed| is_plain(&listed.key)) {
        true => Err(Error::PlainPrefix(target.to_string())),
        false => Ok(()),
    }
}

/// Fails unless a new key could be used for the prefix.
pub async fn check_unused(bucket: &dyn Bucket, target: &Target) -> Result<()> {
    match marked_key(bucket, target).await? {
        Some(_) => Err(Error::KeyNeeded(target.to_string())),
        None => check_not_plain(bucket, target).await,
    }
}

/// The recovery key of an encrypted bucket.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeyStatus {
    /// The file that holds the key.
    pub file: PathBuf,
    /// Whether the user has confirmed that the key is saved elsewhere.
    pub saved: bool,
    /// Why the key cannot be read, if it cannot.
    pub problem: Option<String>,
}

impl KeyStatus {
    /// `None` for a plain bucket.
    pub(crate) fn of(replica: &Replica, target: &Target) -> Result<Option<Self>> {
        let Some(written) = &target.key_file else { return Ok(None) };
        let file = replica.key_files.locate(written)?;
        let (saved, problem) = match saved_decision(replica, target) {
            Ok(saved) => (replica.archive.decisions.holds(&saved)?, None),
            Err(error) => (false, Some(error.explained())),
        };
        Ok(Some(Self { file, saved, problem }))
    }

    /// What the user should do about the key, if anything.
    pub fn advice(&self) -> Option<String> {
        let unsaved = (!self.saved).then(|| Error::KeyNotSaved(self.file.clone()).explained());
        self.problem.clone().or(unsaved)
    }
}

fn saved_decision(replica: &Replica, target: &Target) -> Result<Decision> {
    let plain = || Error::Refused(format!("{target} is not encrypted, so it has no recovery key"));
    Format::of(replica, target)?.key_id().map(Decision::KeySaved).ok_or_else(plain)
}

/// Fails if the bucket is encrypted and its key may exist only on this machine.
pub(super) fn check_key_saved(replica: &Replica, target: &Target) -> Result<()> {
    Format::of(replica, target)?;
    let unsaved = KeyStatus::of(replica, target)?.filter(|key| !key.saved);
    unsaved.map_or(Ok(()), |key| Err(Error::KeyNotSaved(key.file)))
}

/// Records that the recovery key of the configured bucket is saved elsewhere.
pub fn confirm_key(replica: &Replica) -> Result<()> {
    confirm_key_of(replica, replica.task.settings.target.as_ref().ok_or(Error::NotSelected)?)
}

pub(crate) fn confirm_key_of(replica: &Replica, target: &Target) -> Result<()> {
    replica.archive.decisions.set(&saved_decision(replica, target)?, true)
}
