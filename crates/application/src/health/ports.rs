//! What the checks need from the world.

use std::collections::{HashMap, HashSet};

use hoarder_domain::{Digest, Time};
use serde::{Deserialize, Serialize};

use super::KnownDamage;
use crate::replica::Risk;

/// What commands have found wrong, and when they last looked.
///
/// As with [`Notes`](crate::archive::ports::Notes), nothing here can fail. Once these are lost the
/// archive counts as never verified.
pub trait Findings: Send + Sync {
    /// The objects, file contents and catalogs that failed a check, each by a digest.
    fn suspects(&self) -> HashSet<Digest>;

    /// Adds or removes one.
    fn set_suspect(&self, digest: Digest, suspect: bool);

    /// The objects and records whose copy cannot be counted on in the bucket with this location id.
    fn risks(&self, location: Digest) -> HashMap<Digest, KeyAtRisk>;

    /// Replaces or clears one.
    fn set_risk(&self, location: Digest, digest: Digest, risk: Option<&KeyAtRisk>);

    /// How far the archive has been verified.
    fn coverage(&self) -> Option<Coverage>;

    /// Replaces that.
    fn set_coverage(&self, coverage: &Coverage);

    /// What was found in the bucket with this location id.
    fn bucket(&self, location: Digest) -> BucketFindings;

    /// Replaces that.
    fn set_bucket(&self, location: Digest, findings: &BucketFindings);
}

/// A key that a bucket has, and will not give back or will not keep.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyAtRisk {
    /// The key.
    pub key: String,
    /// What is wrong.
    pub risk: Risk,
}

/// How far the archive has been verified.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Coverage {
    /// When the last complete pass began.
    pub verified_at: Option<Time>,
    /// When the background check began its present pass.
    pub began: Time,
    /// The share of that pass which is done, from 0 up to 2^32.
    pub done: u64,
}

impl Coverage {
    /// After a complete pass that `began` then and has just ended.
    pub(crate) fn after_pass(began: Time, now: Time) -> Self {
        Self { verified_at: Some(began), began: now, done: 0 }
    }
}

/// What was found in one bucket, apart from the keys that are queued for upload again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BucketFindings {
    /// When it was last compared with the receipts.
    pub checked_at: Option<Time>,
    /// Why it could not be read when that was last tried.
    pub check_failure: Option<KnownDamage>,
    /// What the last pull could not take.
    pub pull_failures: Vec<KnownDamage>,
}
