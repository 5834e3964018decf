//! A session's entries one at a time, for work that must not hold them all.

use std::collections::HashSet;

use hoarder_domain::{
    archive::Catalog,
    conversation::{Entry, Novelty, Placed, Tree, Walk},
};

use super::{Bytes, Cursor, Item, Place, files, read_from};
use crate::{Result, archive::Run};

/// Gives `take` each entry of each file that the session has been, with its text in the file. One
/// that is in several files comes once for each. Earlier revisions that are not here are left out.
pub fn scan(
    run: &Run,
    catalog: &Catalog,
    mut take: impl FnMut(Entry, &str, Placed, Place),
) -> Result<Tree> {
    let (files, mut tree) = (files(catalog), Tree::default());
    let (mut living, mut leaf) = (HashSet::new(), None);
    for (index, (end, lives)) in files.iter().enumerate() {
        let mut walk = Walk { file: index as u32, ..Walk::default() };
        let mut listener = |item: Item<'_>, place| {
            if let Item::Entry(entry, raw) = item
                && let Some(placed) = tree.add(&mut walk, &entry)
                && placed.novelty != Novelty::Repeated
            {
                take(entry, raw, placed, place);
            }
        };
        let read = Bytes::of(run, catalog, end, 0)
            .and_then(|it| read_from(run, &it, &Cursor::default(), &mut listener));
        if index + 1 == files.len() {
            read?;
        }
        living.extend(lives.then_some(walk.file));
        leaf = walk.leaf;
    }
    tree.settle(leaf.as_deref(), &living);
    Ok(tree)
}
