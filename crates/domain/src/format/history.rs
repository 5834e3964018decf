//! A session's history log: a second copy of its revisions, one self-contained record per line.

use serde::{Deserialize, Serialize};

use super::{FormatError, VERSION, catalog::check_place, line, revision::RevisionJson, version_of};
use crate::{
    Digest,
    archive::{Catalog, CatalogKey, Provider, Revision, SessionId},
};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct RecordJson {
    schema_version: u64,
    provider: Provider,
    repository_id: Digest,
    session_id: String,
    record: RevisionJson,
}

/// What could be read from a history log.
#[derive(Debug)]
pub struct History {
    /// The intact revisions that are consistent with one another, if there are any.
    pub catalog: Option<Catalog>,
    /// What is wrong with the first bad line. A last line cut short by a crash does not count.
    pub damage: Option<String>,
}

/// The whole log for `catalog`. The log only grows, so each earlier log is a prefix of this one.
pub fn encode(catalog: &Catalog) -> Vec<u8> {
    encode_from(catalog, 0)
}

/// The lines of the log that follow the first `skipped`.
pub fn encode_from(catalog: &Catalog, skipped: usize) -> Vec<u8> {
    let mut log = Vec::new();
    for revision in &catalog.revisions()[skipped..] {
        log.append(&mut encode_record(catalog, revision));
    }
    log
}

/// One line of the log. A bucket stores the same record, with the revision's original number.
pub fn encode_record(catalog: &Catalog, revision: &Revision) -> Vec<u8> {
    line(&RecordJson {
        schema_version: VERSION,
        provider: catalog.session().provider.clone(),
        repository_id: catalog.key().repository(),
        session_id: catalog.session().id.clone(),
        record: revision.into(),
    })
}

/// Whether `json` begins with a record.
pub(super) fn is_log(json: &[u8]) -> bool {
    matches!(
        serde_json::Deserializer::from_slice(json).into_iter::<RecordJson>().next(),
        Some(Ok(_))
    )
}

/// Reads all that is intact in the log stored under `key`. Fails only on a newer format.
pub fn decode(key: &CatalogKey, log: &[u8]) -> Result<History, FormatError> {
    let mut history = History { catalog: None, damage: None };
    let lines = super::without_bom(log).split_inclusive(|&byte| byte == b'\n').enumerate();
    for (index, line) in lines.filter(|(_, line)| !line.trim_ascii().is_empty()) {
        match add_record(&mut history.catalog, key, line) {
            Err(FormatError::Invalid(reason)) if line.ends_with(b"\n") => {
                history.damage.get_or_insert_with(|| format!("line {}: {reason}", index + 1));
            }
            Ok(()) | Err(FormatError::Invalid(_)) => {}
            Err(newer) => return Err(newer),
        }
    }
    Ok(history)
}

/// Reads one line of the log stored under `key`.
pub(crate) fn decode_record(
    key: &CatalogKey,
    json: &[u8],
) -> Result<(SessionId, Revision), FormatError> {
    let stored = serde_json::from_slice::<RecordJson>(json);
    if !stored.as_ref().is_ok_and(|stored| stored.schema_version == VERSION) {
        FormatError::unless(version_of(json, VERSION)? == VERSION, "its version is unknown")?;
    }
    let stored = stored?;
    let session = SessionId { provider: stored.provider, id: stored.session_id };
    check_place(key, stored.repository_id, &session)?;
    Ok((session, stored.record.try_into()?))
}

/// The keys that a record fits. pi-session-hoarder named a catalog by the session's raw id.
pub(crate) fn places_of_record(json: &[u8]) -> Vec<CatalogKey> {
    /// The fields that every version has.
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Place {
        provider: Provider,
        repository_id: Digest,
        session_id: String,
    }
    let Ok(Place { provider, repository_id, session_id: id }) = serde_json::from_slice(json) else {
        return Vec::new();
    };
    let raw = CatalogKey::found(repository_id, &id).ok();
    [CatalogKey::new(repository_id, &SessionId { provider, id })].into_iter().chain(raw).collect()
}

fn add_record(
    catalog: &mut Option<Catalog>,
    key: &CatalogKey,
    json: &[u8],
) -> Result<(), FormatError> {
    let (session, revision) = decode_record(key, json)?;
    match catalog {
        Some(catalog) => catalog.push(revision)?,
        None => *catalog = Some(Catalog::new(key.clone(), session, revision)?),
    }
    Ok(())
}
