//! The JSON in which records are stored, as `docs/storage.md` describes it.
//!
//! Every later release must read these formats, so their types are separate from those that the
//! code works with. Reading is strict: a record is either fully valid or refused.

pub mod catalog;
pub mod history;
pub mod memory;
pub mod receipt;
pub mod worktree;

mod revision;

use serde::{Deserialize, Serialize};

use crate::archive::{BrokenRevision, InvalidName};

/// The version of the catalogs and history records that this release writes.
const VERSION: u64 = 4;

/// Why a stored record cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    /// A later release wrote the record, so it must not be repaired or rewritten.
    #[error("it has format version {0}")]
    Newer(u64),
    /// The record is damaged.
    #[error("{0}")]
    Invalid(String),
}

impl FormatError {
    fn invalid(reason: impl std::fmt::Display) -> Self {
        Self::Invalid(reason.to_string())
    }

    /// Fails for `reason` unless `valid`.
    pub fn unless(valid: bool, reason: &str) -> Result<(), Self> {
        if valid { Ok(()) } else { Err(Self::invalid(reason)) }
    }
}

impl From<serde_json::Error> for FormatError {
    fn from(error: serde_json::Error) -> Self {
        Self::invalid(error)
    }
}

impl From<BrokenRevision> for FormatError {
    fn from(error: BrokenRevision) -> Self {
        Self::invalid(error)
    }
}

impl From<InvalidName> for FormatError {
    fn from(error: InvalidName) -> Self {
        Self::invalid(error)
    }
}

/// Reads a record's version before anything else, and refuses one above `newest`.
pub fn version_of(json: &[u8], newest: u64) -> Result<u64, FormatError> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Versioned {
        schema_version: u64,
    }
    match serde_json::from_slice::<Versioned>(json)?.schema_version {
        version if version > newest => Err(FormatError::Newer(version)),
        version => Ok(version),
    }
}

/// `text` without the byte order mark that some editors put first.
pub fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// A record as one line of JSON.
pub fn line(record: &impl Serialize) -> Vec<u8> {
    let mut json = Vec::with_capacity(1024);
    serde_json::to_writer(&mut json, record).expect("records have only string keys");
    json.push(b'\n');
    json
}
