//! Reads single entries in full.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::Write,
};

use hoarder_domain::{
    archive::{Catalog, Sidecar},
    conversation::{Entry, Standing},
};

use super::{bytes::read_range, scan::scan, sidecars::Sidecars};
use crate::{Error, Result, archive::Archive};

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
    let tree = scan(archive, catalog, |entry, raw, placed, place| {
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
    let content = &sidecar.content;
    read_range(archive, content, 0..content.bytes(), &mut |it| {
        out.write_all(it).map_err(Error::Output)
    })
}
