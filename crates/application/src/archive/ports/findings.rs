use std::{
    collections::{HashMap, HashSet},
    time::SystemTime,
};

use hoarder_domain::{Digest, Time};
use serde::{Deserialize, Serialize};

use crate::Error;

/// The problems that commands have found, and when the archive was last verified.
///
/// This is a cache, so no method can fail. If it is lost, the archive counts as never verified.
pub trait Findings: Send + Sync {
    /// The objects, file contents and catalogs that failed a check, each by a digest.
    fn suspects(&self) -> HashSet<Digest>;

    /// Adds or removes a suspect.
    fn set_suspect(&self, digest: Digest, suspect: bool);

    /// The objects and records that are at risk in the bucket with this location id.
    fn risks(&self, location: Digest) -> HashMap<Digest, KeyAtRisk>;

    /// Replaces or clears the risk of one object or record.
    fn set_risk(&self, location: Digest, digest: Digest, risk: Option<&KeyAtRisk>);

    /// How far the archive has been verified.
    fn coverage(&self) -> Option<Coverage>;

    /// Records how far the archive has been verified.
    fn set_coverage(&self, coverage: &Coverage);
}

/// A key that a bucket has, but will not serve or is going to delete.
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
    /// How much of that pass is done, as a fraction of 2^32.
    pub done: u64,
}

impl Coverage {
    /// The coverage at the end of a complete pass that started at `began`.
    pub(crate) fn after_pass(began: Time) -> Self {
        Self { verified_at: Some(began), began: SystemTime::now().into(), done: 0 }
    }
}

/// Why a bucket's copy of an object cannot be counted on.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, thiserror::Error,
)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Risk {
    #[error("the bucket's copy is in cold storage, where it cannot be read immediately")]
    Cold,
    #[error("a lifecycle rule will delete the bucket's copy")]
    Expires,
    #[error("the bucket refuses to read its copy ({0})")]
    Refused(String),
}

impl Risk {
    /// The key and the risk that an error reports.
    pub(crate) fn of(error: &Error) -> Option<(String, Self)> {
        Some(match error {
            Error::RemoteCold { key } => (key.clone(), Self::Cold),
            Error::RemoteExpires { key } => (key.clone(), Self::Expires),
            Error::RemoteRefused { key, reply } => (key.clone(), Self::Refused(reply.clone())),
            _ => return None,
        })
    }

    /// The inverse of [`Self::of`].
    pub(crate) fn error(self, key: String) -> Error {
        match self {
            Self::Cold => Error::RemoteCold { key },
            Self::Expires => Error::RemoteExpires { key },
            Self::Refused(reply) => Error::RemoteRefused { key, reply },
        }
    }
}
