//! What memory needs from the world.

use std::collections::BTreeSet;

use hoarder_domain::{Digest, archive::CatalogKey, memory::Said};
use serde::{Deserialize, Serialize};

use crate::Result;

/// Keeps what was learned from each session. Any number of processes use it at once, and each
/// change is made in one step. Calls may block.
pub trait LearnedStore: Send + Sync {
    /// The sessions that are marked as learned, in any order.
    fn marked(&self) -> Result<Vec<CatalogKey>>;

    /// Sets or clears that mark, durably.
    fn set_marked(&self, session: &CatalogKey, marked: bool) -> Result<()>;

    /// What was learned from each session, unless that is lost or cannot be read.
    fn learned_from(&self, sessions: &[CatalogKey]) -> Vec<Option<Learned>>;

    /// The same for one session.
    fn learned(&self, session: &CatalogKey) -> Option<Learned> {
        self.learned_from(std::slice::from_ref(session)).pop()?
    }

    /// Replaces that, or removes it for good. A power cut may lose what is written.
    fn set_learned(&self, session: &CatalogKey, learned: Option<&Learned>) -> Result<()>;
}

/// What was learned from one session.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Learned {
    /// The version of the rules that last read the session, or tried to.
    pub learner: u32,
    /// The digest of the catalog's head when it was read.
    pub head: Option<Digest>,
    /// The entries that a model could not see then.
    #[serde(rename = "veiled")]
    pub excluded: BTreeSet<String>,
    /// The fingerprints of the entries that a rewrite had removed by then.
    #[serde(default)]
    pub removed: BTreeSet<i64>,
    /// Why the last attempt to read it failed, if it did.
    pub failure: Option<String>,
    /// Its memories, in the order in which they were said.
    pub memories: Vec<Said>,
}
