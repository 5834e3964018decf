//! Notes and tombstones. A record's name is the digest of its bytes, here and in a bucket.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{FormatError, line, version_of};
use crate::{
    Digest, Time,
    archive::{CatalogKey, Provider, SessionId},
    conversation::ModelView,
    memory::{MAX_NOTE_BYTES, MemoryKind, MemoryRecord, Note, Speaker, Tombstone},
};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct RecordJson {
    schema_version: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<NoteJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tombstone: Option<TombstoneJson>,
    at: Time,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct NoteJson {
    r#type: MemoryKind,
    text: String,
    speaker: Speaker,
    folder: String,
    repository_id: Digest,
    project: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    session: Option<SessionJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    entry_id: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct SessionJson {
    catalog: String,
    provider: Provider,
    id: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct TombstoneJson {
    hashes: BTreeSet<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    catalog: Option<String>,
}

/// The stored form of a record.
pub fn encode(record: &MemoryRecord) -> Vec<u8> {
    let (note, tombstone, at) = match record.clone() {
        MemoryRecord::Note(note) => {
            let session = |(key, SessionId { provider, id }): (CatalogKey, _)| SessionJson {
                catalog: key.to_string(),
                provider,
                id,
            };
            let json = NoteJson {
                r#type: note.kind,
                text: note.text,
                speaker: note.speaker,
                folder: note.folder,
                repository_id: note.repository,
                project: note.project,
                session: note.session.map(session),
                entry_id: note.entry,
            };
            (Some(json), None, note.at)
        }
        MemoryRecord::Tombstone(Tombstone { hashes, session, at }) => {
            (None, Some(TombstoneJson { hashes, catalog: session.map(|key| key.to_string()) }), at)
        }
    };
    line(&RecordJson { schema_version: VERSION, note, tombstone, at })
}

/// Reads what is stored under the name `id`.
pub fn decode(id: Digest, json: &[u8]) -> Result<MemoryRecord, FormatError> {
    FormatError::unless(Digest::of(json) == id, "its content does not match its digest")?;
    FormatError::unless(version_of(json, VERSION)? == VERSION, "its version is not valid")?;
    let RecordJson { note, tombstone, at, .. } = serde_json::from_slice(json)?;
    match (note, tombstone) {
        (Some(note), None) => read_note(note, at).map(MemoryRecord::Note),
        (None, Some(TombstoneJson { hashes, catalog })) => {
            FormatError::unless(
                !hashes.is_empty() || catalog.is_some(),
                "it names no memory or session to forget",
            )?;
            let session = catalog.as_deref().map(key).transpose()?;
            Ok(MemoryRecord::Tombstone(Tombstone { hashes, session, at }))
        }
        _ => Err(FormatError::invalid("it must be either a note or a tombstone")),
    }
}

fn read_note(note: NoteJson, at: Time) -> Result<Note, FormatError> {
    FormatError::unless(note.text.len() <= MAX_NOTE_BYTES, "its text is too long")?;
    FormatError::unless(note.speaker != Speaker::Summary, "a note's speaker cannot be a summary")?;
    let session = |SessionJson { catalog, provider, id }| {
        let (key, session) = (key(&catalog)?, SessionId { provider, id });
        FormatError::unless(key.fits(&session), "its catalog belongs to another session")?;
        Ok::<_, FormatError>((key, session))
    };
    // An older release may have masked fewer secrets. Masking can lengthen the text.
    let mut text = ModelView::masked(&note.text);
    text.truncate(text.floor_char_boundary(MAX_NOTE_BYTES));
    FormatError::unless(!text.trim().is_empty(), "it has no printable text")?;
    Ok(Note {
        kind: note.r#type,
        text,
        speaker: note.speaker,
        folder: note.folder,
        repository: note.repository_id,
        project: note.project,
        session: note.session.map(session).transpose()?,
        entry: note.entry_id,
        at,
    })
}

fn key(text: &str) -> Result<CatalogKey, FormatError> {
    let (repository, name) = text.split_once('/').unwrap_or_default();
    Ok(CatalogKey::found(repository.parse().map_err(FormatError::invalid)?, name)?)
}
