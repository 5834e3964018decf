//! Upload receipts: pi-session-hoarder's (version 1), and ours for a plain bucket (2) and an
//! encrypted one (3).

use serde::{Deserialize, Serialize};

use super::{FormatError, line, version_of};
use crate::{
    Digest, Time,
    predecessors::pi_session_hoarder,
    replica::{Location, Publication, Receipt, RemoteObject},
};

const PLAIN: u64 = 2;
const ENCRYPTED: u64 = 3;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ReceiptJson {
    schema_version: u64,
    target_id: String,
    location: Option<Location>,
    revision: u32,
    record: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    record_key: Option<String>,
    objects: Vec<ObjectJson>,
    verified_at: Time,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ObjectJson {
    digest: Digest,
    key: String,
    stored_bytes: u64,
    etag: Option<String>,
}

/// The stored form of a receipt.
pub fn encode(receipt: &Receipt) -> Vec<u8> {
    let Receipt { target_id, revision, publication, objects, verified_at } = receipt.clone();
    let object = |RemoteObject { digest, key, stored_bytes, etag }| ObjectJson {
        digest,
        key,
        stored_bytes,
        etag,
    };
    let record_key = publication.as_ref().and_then(|it| it.key.clone());
    let (location, record) = publication.map(|it| (it.location, it.record)).unzip();
    let objects = objects.into_iter().map(object).collect();
    line(&ReceiptJson {
        schema_version: if record_key.is_some() { ENCRYPTED } else { PLAIN },
        target_id,
        location,
        revision,
        record,
        record_key,
        objects,
        verified_at,
    })
}

/// Reads a receipt.
pub fn decode(json: &[u8]) -> Result<Receipt, FormatError> {
    if version_of(json, ENCRYPTED)? < PLAIN {
        return pi_session_hoarder::decode_receipt(json);
    }
    let stored: ReceiptJson = serde_json::from_slice(json)?;
    let object = |ObjectJson { digest, key, stored_bytes, etag }| RemoteObject {
        digest,
        key,
        stored_bytes,
        etag,
    };
    let (published, key) = (stored.location.zip(stored.record), stored.record_key);
    Ok(Receipt {
        target_id: stored.target_id,
        revision: stored.revision,
        publication: published.map(|(location, record)| Publication { location, record, key }),
        objects: stored.objects.into_iter().map(object).collect(),
        verified_at: stored.verified_at,
    })
}
