//! Reads single entries in full.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::Write,
};

use hoarder_domain::{
    archive::{Catalog, Sidecar},
    conversation::{Entry, Novelty, Placed, Standing},
};

use super::{
    Place,
    bytes::read_range,
    files::{read_file, tree_of},
    sidecars::Sidecars,
};
use crate::{Error, Result, archive::Archive, sources::Item};

/// How many of the ids that share a prefix are named.
const CANDIDATES: usize = 8;

/// An entry with nothing left out.
#[derive(Clone, Debug, PartialEq)]
pub struct WholeEntry {
    /// What it says.
    pub entry: Entry,
    /// Its JSON, as the file has it.
    pub raw: String,
    /// Its parent's id.
    pub parent: Option<String>,
    /// Whether it is on the branch that is resumed.
    pub standing: Standing,
    /// Its line in its file.
    pub line: u64,
    /// Its full output, if that was captured.
    pub sidecar: Option<Sidecar>,
}

/// The entries with these ids or unique id prefixes, in that order. If a rewrite changed an entry's
/// content, every version is returned.
pub fn entries(archive: &Archive, catalog: &Catalog, names: &[String]) -> Result<Vec<WholeEntry>> {
    let mut matches = vec![(BTreeSet::new(), BTreeMap::new()); names.len()];
    let sidecars = Sidecars::of(catalog);
    let mut take = |entry: Entry, raw: &str, placed: Placed, place: Place| {
        for (name, (ids, kept)) in names.iter().zip(&mut matches) {
            if name.is_empty() || !entry.id.starts_with(name) {
                continue;
            }
            if ids.len() < CANDIDATES || entry.id == *name {
                ids.insert(entry.id.clone());
            }
            if ids.len() == 1 || entry.id == *name {
                let whole = WholeEntry {
                    entry: entry.clone(),
                    raw: raw.into(),
                    parent: placed.parent.clone(),
                    standing: Standing::Active,
                    line: place.line,
                    sidecar: sidecars.fullest(&entry).cloned(),
                };
                kept.insert(placed.position, whole);
            }
        }
    };
    // Only the entries that match are kept in memory.
    let (tree, _) = tree_of(catalog, |end, tree, walk| {
        read_file(archive, catalog, end, &mut |item: Item<'_>, place| {
            if let Item::Entry(entry, raw) = item
                && let Some(placed) = tree.add(walk, &entry)
                && placed.novelty != Novelty::Repeated
            {
                take(entry, raw, placed, place);
            }
        })
    })?;

    let mut found = Vec::new();
    for (name, (ids, mut kept)) in names.iter().zip(matches) {
        let entry = name.clone();
        if ids.contains(name) {
            kept.retain(|_, whole| whole.entry.id == *name);
        } else if ids.is_empty() {
            return Err(Error::UnknownEntry { session: catalog.session().id.clone(), entry });
        } else if ids.len() > 1 {
            return Err(Error::AmbiguousEntry { entry, ids: ids.into_iter().collect() });
        }
        let settled =
            |(at, whole): (usize, _)| WholeEntry { standing: tree.nodes()[at].standing, ..whole };
        found.extend(kept.into_iter().map(settled));
    }
    Ok(found)
}

/// Streams a sidecar to `out`.
pub fn write_sidecar(archive: &Archive, sidecar: &Sidecar, out: &mut dyn Write) -> Result<()> {
    let mut write = |bytes: &[u8]| out.write_all(bytes).map_err(Error::Output);
    read_range(archive, &sidecar.content, 0..sidecar.content.bytes(), &mut write)
}
