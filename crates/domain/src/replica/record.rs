use crate::{
    Digest,
    archive::{Catalog, CatalogKey, MAX_SEGMENT_BYTES, Revision, SessionId},
    format::{FormatError, history},
};

/// The largest record that is read from a bucket: room for some 50,000 sidecars in one revision.
pub const MAX_RECORD_BYTES: u64 = 32_000_000;
/// pi-session-hoarder stored whole files, and uploaded none above 5 GiB.
pub const MAX_ADOPTED_BYTES: u64 = 5 << 30;

/// One revision as a bucket holds it. Every machine writes the same bytes for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The digest of `json`, which is the record's name.
    pub id: Digest,
    /// The record's JSON text.
    pub json: Vec<u8>,
}

impl Record {
    /// The record of one of the catalog's revisions.
    pub fn of(catalog: &Catalog, revision: &Revision) -> Self {
        let json = history::encode_record(catalog, &revision.as_made());
        Self { id: Digest::of(&json), json }
    }

    /// The keys that the record's session may be filed under.
    pub fn sessions(&self) -> Vec<CatalogKey> {
        history::places_of_record(&self.json)
    }

    /// Checks a record downloaded for the session `key`, and decodes its revision.
    pub fn read(&self, key: &CatalogKey) -> Result<(SessionId, Revision), FormatError> {
        FormatError::unless(
            Digest::of(&self.json) == self.id,
            "its content does not match its digest",
        )?;
        let (session, revision) = history::decode_record(key, &self.json)?;
        let limit = if revision.is_adopted() { MAX_ADOPTED_BYTES } else { MAX_SEGMENT_BYTES };
        // Sidecars get the larger limit, as a fork may inherit pi-session-hoarder's.
        let small = revision.segments.iter().all(|segment| segment.bytes <= limit)
            && revision.objects().all(|segment| segment.bytes <= MAX_ADOPTED_BYTES);
        FormatError::unless(small, "it names an object above the size limit")?;
        // A number near `u32::MAX` would leave no numbers for later revisions.
        let is_numbered = revision.first_number.is_none() && revision.number < 1 << 30;
        FormatError::unless(is_numbered, "its number is not valid")?;
        Ok((session, revision))
    }
}
