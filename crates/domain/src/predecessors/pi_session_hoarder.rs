//! The catalogs, upload receipts and Git catalogs of pi-session-hoarder.

use serde::{
    Deserialize, Deserializer,
    de::{Error, IgnoredAny},
};

use crate::{
    Digest, Time,
    archive::{Catalog, CatalogKey, Content, Revision, Segment, SessionId, Sidecar, SidecarField},
    format::{FormatError, catalog::check_place, worktree::GitJson},
    replica::{Receipt, RemoteObject},
    worktree::GitCatalog,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct CatalogJson {
    schema_version: u64,
    repository_id: Digest,
    session_id: String,
    revision: u32,
    source: SourceJson,
    session_object: ObjectJson,
    artifacts: Vec<ArtifactJson>,
    captured_at: Time,
    #[serde(rename = "lastVerifiedAt")]
    _last_verified_at: Time,
    #[serde(rename = "lastError")]
    _last_error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct SourceJson {
    size: u64,
    mtime_ms: f64,
    sha256: Digest,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ObjectJson {
    digest: Digest,
    #[serde(deserialize_with = "length")]
    logical_bytes: u64,
    stored_bytes: u64,
}

/// JavaScript wrote this, so a length above its largest safe integer is damage.
fn length<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let length = Some(u64::deserialize(deserializer)?).filter(|length| *length < 1 << 53);
    length.ok_or_else(|| D::Error::custom("no object is that long"))
}

/// In both catalog versions, an artifact has an object only if its file was archived.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ArtifactJson {
    source_entry_id: String,
    source_field: SidecarField,
    object: Option<ObjectJson>,
}

impl ObjectJson {
    fn content(&self) -> Content {
        let segments = vec![Segment { digest: self.digest, bytes: self.logical_bytes }];
        Content { digest: self.digest, segments }
    }
}

impl ArtifactJson {
    fn sidecar(self) -> Option<Sidecar> {
        Some(Sidecar {
            name: None,
            entry_id: Some(self.source_entry_id),
            line: None,
            field: self.source_field,
            content: self.object?.content(),
        })
    }
}

/// Reads a catalog of version 1 or 3. Both list only the latest revision.
pub fn decode_catalog(key: &CatalogKey, json: &[u8]) -> Result<Catalog, FormatError> {
    let stored: CatalogJson = serde_json::from_slice(json)?;
    FormatError::unless(matches!(stored.schema_version, 1 | 3), "its version is unknown")?;
    let session = SessionId::pi(stored.session_id);
    check_place(key, stored.repository_id, &session)?;
    let content = stored.session_object.content();
    let agrees = stored.source.sha256 == content.digest && stored.source.size == content.bytes();
    FormatError::unless(agrees, "its source and its session object differ")?;

    let sidecars = stored.artifacts.into_iter().filter_map(ArtifactJson::sidecar).collect();
    let revision = Revision {
        modified_at: Time::from_millis(stored.source.mtime_ms as i64),
        ..Revision::adopted(stored.revision, content, sidecars, stored.captured_at)
    };
    Ok(Catalog::new(key.clone(), session, revision)?)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReceiptJson {
    target_id: String,
    revision: u32,
    objects: Vec<UploadedJson>,
    verified_at: Time,
}

#[derive(Deserialize)]
struct UploadedJson {
    object: ObjectJson,
    key: String,
    etag: Option<String>,
}

/// Reads a receipt of version 1.
pub fn decode_receipt(json: &[u8]) -> Result<Receipt, FormatError> {
    let ReceiptJson { target_id, revision, objects, verified_at } = serde_json::from_slice(json)?;
    let object = |UploadedJson { object, key, etag }| RemoteObject {
        digest: object.digest,
        key,
        stored_bytes: object.stored_bytes,
        etag,
    };
    let objects = objects.into_iter().map(object).collect();
    Ok(Receipt { target_id, revision, publication: None, objects, verified_at })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GitCatalogJson {
    repository_id: Digest,
    session_id: String,
    revision: u32,
    captured_at: Time,
    git: GitJson,
    session_object: ObjectJson,
    artifacts: Vec<ArtifactJson>,
}

/// Reads a Git catalog of version 2.
pub fn decode_git_catalog(json: &[u8]) -> Result<GitCatalog, FormatError> {
    let stored: GitCatalogJson = serde_json::from_slice(json)?;
    Ok(GitCatalog {
        repository: stored.repository_id,
        session: SessionId::pi(stored.session_id),
        revision: stored.revision,
        captured_at: stored.captured_at,
        content: stored.session_object.content(),
        sidecars: stored.artifacts.into_iter().filter_map(ArtifactJson::sidecar).collect(),
        git: Some(stored.git.into()),
        s3: None,
    })
}
