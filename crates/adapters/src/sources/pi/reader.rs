//! Reads the lines of a Pi session in any of its five formats: three linear ones and two trees.

use hoarder_application::sources::Item;
use hoarder_domain::{
    Digest,
    archive::FileName,
    conversation::{Billing, Entry, Link},
};
use serde::{Deserialize, Serialize};

use super::{
    subagents::{Delegation, repeats_usage},
    wire::{Wire, entry_id},
};
use crate::sources::jsonl::{EntryReader, NO_TYPE, text};

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    /// Whether the header says that entries have ids. `None` until the header is read.
    tree: Option<bool>,
    began: bool,
    told_mixed: bool,
    #[serde(default)]
    delegation: Delegation,
}

impl Reader {
    pub fn of_file(file: &FileName) -> Self {
        Self { delegation: Delegation::of_file(file), ..Self::default() }
    }

    fn object(&mut self, wire: &Wire<'_>, raw: &str, out: &mut dyn FnMut(Item<'_>)) {
        let Some(kind) = text(wire.r#type) else {
            return out(Item::Problem(NO_TYPE.into()));
        };
        let began = std::mem::replace(&mut self.began, true);
        if kind == "session" {
            if self.tree.is_some() {
                return out(Item::Problem("the header is repeated".into()));
            }
            let opening = self.delegation.open(wire.opening());
            self.tree = Some(opening.version.is_some_and(|version| version >= 2));
            return out(Item::Opening(opening));
        }
        if !began {
            out(Item::Problem("there is no header before the first entry".into()));
        }

        let id = entry_id(wire.id).filter(|id| !id.is_empty());
        let mixed = self.tree.is_some_and(|tree| tree != id.is_some());
        if mixed && !std::mem::replace(&mut self.told_mixed, true) {
            let problem = "the file mixes linear and tree entries, and is read in order";
            out(Item::Problem(problem.into()));
        }
        let parent = match wire.parent_id.0.filter(|_| id.is_some()) {
            None => Link::Previous,
            given => entry_id(given).map_or(Link::Root, Link::Id),
        };
        let (body, usage) = wire.body(&kind, raw);
        let at = text(wire.timestamp).and_then(|time| time.parse().ok());
        // Pi fills in a missing id at random, so its id differs each time it migrates the file.
        let (id_is_made, id) = (id.is_none(), id.unwrap_or_else(|| Digest::of(raw).short()));
        let kind = kind.into_owned();
        let billing = Billing::default();
        let mut entry =
            Entry { id, id_is_made, origin: None, parent, kind, at, usage, billing, body };
        entry.billing.repeats = repeats_usage(&entry, raw).then(String::new);
        if let Some(opening) = self.delegation.follow(&mut entry) {
            out(Item::Opening(opening));
        }
        out(Item::Entry(entry, raw));
    }
}

impl EntryReader for Reader {
    const START: &str = r#"{"type":""#;

    fn read(&mut self, raw: &str, is_first: bool, out: &mut dyn FnMut(Item<'_>)) -> bool {
        // Inside a torn entry there are other objects with a type, but none with a time.
        let wire = Wire::lenient(raw).filter(|wire| is_first || text(wire.timestamp).is_some());
        wire.map(|wire| self.object(&wire, raw, out)).is_some()
    }
}
