//! What an announcement says, and its stored form.

use std::collections::{BTreeMap, BTreeSet};

use hoarder_domain::{
    Digest, Time,
    format::{self, FormatError},
    replica::Layout,
    settings::is_machine_name,
};
use serde::{Deserialize, Serialize};

use crate::archive::ports::PurgeNotice;

const VERSION: u64 = 1;

/// What one upload added to the bucket.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct News {
    /// The keys of the catalogs that gained revisions. One that is new to the bucket comes with the
    /// machine that it is from.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub sessions: BTreeMap<String, Option<String>>,
    /// Whether there are new notes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub notes: bool,
    /// The ids of the new tombstones.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub tombstones: BTreeSet<Digest>,
    /// The sessions that were purged or unblocked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub purges: Vec<PurgeNotice>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Announcement {
    schema_version: u64,
    at: Time,
    #[serde(flatten)]
    news: News,
}

impl News {
    /// Whether it says nothing.
    pub fn is_empty(&self) -> bool {
        self.sessions.is_empty() && !self.notes && !self.is_lasting()
    }

    /// Whether it says something that a machine cannot do without, even if it lists all records.
    fn is_lasting(&self) -> bool {
        !(self.tombstones.is_empty() && self.purges.is_empty())
            || self.sessions.values().any(Option::is_some)
    }

    /// The key and the bytes of an announcement made `at` that time.
    pub fn encode(self, layout: &Layout, at: Time) -> (String, Vec<u8>) {
        let lasting = self.is_lasting();
        let json = format::line(&Announcement { schema_version: VERSION, at, news: self });
        (layout.change_key(at, Digest::of(&json), lasting), json)
    }

    /// Reads the announcement whose digest is `id`, and checks that it belongs at `key`.
    pub fn decode(
        layout: &Layout,
        key: &str,
        id: Digest,
        json: &[u8],
    ) -> Result<Self, FormatError> {
        format::version_of(json, VERSION)?;
        let Announcement { at, news, .. } = serde_json::from_slice(json)?;
        let mut machines =
            news.sessions.values().flatten().chain(news.purges.iter().map(|it| &it.machine));
        let fits = |it: &PurgeNotice| it.catalogs.iter().all(|key| key.fits(&it.session()));
        let is_valid = layout.change_key(at, id, news.is_lasting()) == key
            && machines.all(|name| is_machine_name(name))
            && news.purges.iter().all(fits);
        FormatError::unless(is_valid, "it is not a valid announcement").map(|()| news)
    }
}
