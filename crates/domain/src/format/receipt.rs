//! Upload receipts, as pi-session-hoarder wrote them (version 1).

use serde::Deserialize;

use super::{FormatError, adopted::ObjectJson, version_of};
use crate::replica::{Receipt, RemoteObject};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReceiptJson {
    target_id: String,
    objects: Vec<EntryJson>,
}

#[derive(Deserialize)]
struct EntryJson {
    object: ObjectJson,
    key: String,
    etag: Option<String>,
}

/// Reads a receipt.
pub fn decode(json: &[u8]) -> Result<Receipt, FormatError> {
    version_of(json, 1)?;
    let stored: ReceiptJson = serde_json::from_slice(json)?;
    let objects = stored.objects.into_iter().map(|entry| RemoteObject {
        digest: entry.object.digest,
        key: entry.key,
        stored_bytes: entry.object.stored_bytes,
        etag: entry.etag,
    });
    Ok(Receipt { target_id: stored.target_id, objects: objects.collect() })
}
