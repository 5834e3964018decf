//! The versions of a session's file, which are read one after another into one tree.

use std::collections::HashSet;

use hoarder_domain::{
    archive::{Catalog, Precedence, Revision},
    conversation::{Tree, Walk},
};

use super::{Cursor, Listener, read_revision};
use crate::{Result, archive::Archive};

/// The revisions that together hold all of a session's text, each with whether it is the latest of
/// its version (not replaced by a rewrite). The revision that a plain restore returns comes last.
pub fn files(catalog: &Catalog) -> Vec<(&Revision, bool)> {
    let current = catalog.furthest(catalog.current()).number;
    let tips =
        catalog.tips().into_iter().filter(|tip| catalog.precedence(tip) > Precedence::Superseded);
    let living: HashSet<_> = tips.map(|tip| tip.number).chain([current]).collect();
    let mut ends: Vec<_> =
        catalog.ends().into_iter().map(|end| (end, living.contains(&end.number))).collect();
    ends.sort_by_key(|(end, living)| (end.number == current, *living));
    ends
}

/// Calls `read` to add each file's entries to a tree. Returns the settled tree, and the id of the
/// entry at which the agent resumes. Only the last file has to be readable.
pub fn tree_of(
    catalog: &Catalog,
    mut read: impl FnMut(&Revision, &mut Tree, &mut Walk) -> Result<()>,
) -> Result<(Tree, Option<String>)> {
    let (files, mut tree) = (files(catalog), Tree::default());
    let (mut living, mut leaf) = (Vec::new(), None);
    for (index, (end, lives)) in files.iter().enumerate() {
        let mut walk = Walk { file: index as u32, ..Walk::default() };
        let result = read(end, &mut tree, &mut walk);
        if index + 1 == files.len() {
            result?;
        }
        leaf.clone_from(&walk.leaf);
        living.extend(lives.then_some(walk));
    }
    tree.settle(leaf.as_deref(), &Vec::from_iter(&living));
    Ok((tree, leaf))
}

/// Reads the whole file at `end`, after its inherited turns, with no download.
pub fn read_file(
    archive: &Archive,
    catalog: &Catalog,
    end: &Revision,
    listener: &mut dyn Listener,
) -> Result<()> {
    read_revision(archive, catalog, end, &Cursor::default(), listener).map(drop)
}
