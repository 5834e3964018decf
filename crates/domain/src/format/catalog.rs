//! A session's catalog file: one line of JSON, or for a long history the same lines as its log.

use serde::{Deserialize, Serialize};

use super::{
    FormatError, VERSION, history, line,
    revision::{ContentJson, RevisionJson},
    version_of, without_bom,
};
use crate::{
    Digest,
    archive::{Catalog, CatalogKey, Provider, SessionId},
    predecessors::pi_session_hoarder,
};

/// The most revisions of a catalog that is one line, which every checkpoint has to write again.
const MAX_IN_ONE_LINE: usize = 100;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct CatalogJson {
    schema_version: u64,
    provider: Provider,
    repository_id: Digest,
    session_id: String,
    /// Repeats the last revision's number and content, so that `jq` alone can recover the file.
    revision: u32,
    session_object: ContentJson,
    revisions: Vec<RevisionJson>,
}

/// Whether `catalog` is stored as a copy of its history log, so that a new revision only adds a line.
pub fn is_long(catalog: &Catalog) -> bool {
    catalog.revisions().len() > MAX_IN_ONE_LINE
}

/// The stored form of `catalog`.
pub fn encode(catalog: &Catalog) -> Vec<u8> {
    if is_long(catalog) {
        return history::encode(catalog);
    }
    line(&CatalogJson {
        schema_version: VERSION,
        provider: catalog.session().provider.clone(),
        repository_id: catalog.key().repository(),
        session_id: catalog.session().id.clone(),
        revision: catalog.head().number,
        session_object: (&catalog.content(catalog.head())).into(),
        revisions: catalog.revisions().iter().map(Into::into).collect(),
    })
}

/// Reads the catalog stored under `key`, whether it is ours or pi-session-hoarder's.
pub fn decode(key: &CatalogKey, json: &[u8]) -> Result<Catalog, FormatError> {
    let json = without_bom(json);
    let stored = match serde_json::from_slice::<CatalogJson>(json) {
        Ok(stored) if stored.schema_version == VERSION => stored,
        _ if history::is_log(json) => return decode_long(key, json),
        _ if version_of(json, VERSION)? < VERSION => {
            return pi_session_hoarder::decode_catalog(key, json);
        }
        invalid => invalid?,
    };
    let session = SessionId { provider: stored.provider, id: stored.session_id };
    check_place(key, stored.repository_id, &session)?;

    let mut revisions = stored.revisions.into_iter();
    let first = revisions.next().ok_or_else(|| FormatError::invalid("it has no revision"))?;
    let mut catalog = Catalog::new(key.clone(), session, first.try_into()?)?;
    for revision in revisions {
        catalog.push(revision.try_into()?)?;
    }
    let head = catalog.head();
    let agrees =
        stored.revision == head.number && stored.session_object == (&catalog.content(head)).into();
    FormatError::unless(agrees, "its session object does not match its last revision")?;
    Ok(catalog)
}

/// Whether a long catalog ends in part of a line, which [`decode`] leaves out.
pub fn is_cut_short(key: &CatalogKey, json: &[u8]) -> bool {
    let unfinished = json.rsplit(|byte| *byte == b'\n').next().unwrap_or_default().trim_ascii();
    !unfinished.is_empty()
        && history::is_log(without_bom(json))
        && history::decode_record(key, unfinished).is_err()
}

/// It may end in a line that a crash cut short. Only the log can tell whether that line was committed.
fn decode_long(key: &CatalogKey, json: &[u8]) -> Result<Catalog, FormatError> {
    let history::History { catalog, damage } = history::decode(key, json)?;
    let whole = catalog.filter(is_long).filter(|_| damage.is_none());
    whole.ok_or_else(|| FormatError::invalid(damage.as_deref().unwrap_or("it is cut short")))
}

pub(crate) fn check_place(
    key: &CatalogKey,
    repository: Digest,
    session: &SessionId,
) -> Result<(), FormatError> {
    let belongs = key.repository() == repository && key.fits(session);
    FormatError::unless(belongs, "it belongs to another session")
}
