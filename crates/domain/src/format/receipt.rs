//! Upload receipts: ours (version 2), and pi-session-hoarder's (version 1).

use serde::{Deserialize, Serialize};

use super::{FormatError, line, version_of};
use crate::{
    Digest, Time,
    predecessors::pi_session_hoarder,
    replica::{Location, Publication, Receipt, RemoteObject},
};

const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ReceiptJson {
    schema_version: u64,
    target_id: String,
    location: Option<Location>,
    revision: u32,
    record: Option<Digest>,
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
    let (location, record) = publication.map(|it| (it.location, it.record)).unzip();
    let objects = objects.into_iter().map(object).collect();
    line(&ReceiptJson {
        schema_version: VERSION,
        target_id,
        location,
        revision,
        record,
        objects,
        verified_at,
    })
}

/// Reads a receipt.
pub fn decode(json: &[u8]) -> Result<Receipt, FormatError> {
    if version_of(json, VERSION)? < VERSION {
        return pi_session_hoarder::decode_receipt(json);
    }
    let stored: ReceiptJson = serde_json::from_slice(json)?;
    let object = |ObjectJson { digest, key, stored_bytes, etag }| RemoteObject {
        digest,
        key,
        stored_bytes,
        etag,
    };
    let published = stored.location.zip(stored.record);
    Ok(Receipt {
        target_id: stored.target_id,
        revision: stored.revision,
        publication: published.map(|(location, record)| Publication { location, record }),
        objects: stored.objects.into_iter().map(object).collect(),
        verified_at: stored.verified_at,
    })
}
