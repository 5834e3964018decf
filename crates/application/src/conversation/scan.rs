//! A session's entries one at a time, for work that must not hold them all.

use hoarder_domain::{
    archive::Catalog,
    conversation::{Entry, Novelty, Placed, Tree},
};

use super::{
    Place,
    files::{read_file, tree_of},
};
use crate::{Result, archive::Archive, sources::Item};

/// Calls `take` with each entry of each version of the session's file, and its raw text. An entry
/// in several versions comes once for each. Earlier revisions that are not here are left out.
pub fn scan(
    archive: &Archive,
    catalog: &Catalog,
    mut take: impl FnMut(Entry, &str, Placed, Place),
) -> Result<Tree> {
    let (tree, _) = tree_of(catalog, |end, tree, walk| {
        let mut listener = |item: Item<'_>, place| {
            if let Item::Entry(entry, raw) = item
                && let Some(placed) = tree.add(walk, &entry)
                && placed.novelty != Novelty::Repeated
            {
                take(entry, raw, placed, place);
            }
        };
        read_file(archive, catalog, end, &mut listener)
    })?;
    Ok(tree)
}
