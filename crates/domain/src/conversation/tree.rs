//! The tree of a session's entries, across all the files that the session has had.
//!
//! The tree keeps a few numbers for each entry and none of its text, so that a session of any size
//! can be added to. Entries are never removed: one that a rewrite dropped is only marked.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Body, Entry, Link, Model};

/// The most entries of one session that are read.
pub const MAX_ENTRIES: usize = 1 << 22;

/// Where an entry stands in its session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Standing {
    /// On the branch that the agent resumes.
    Active,
    /// On another branch, or in another file of the session.
    Abandoned,
    /// A rewrite of the file dropped it.
    Lost,
    /// A rewrite of the file, or an edit, put other content under its id.
    Replaced,
}

impl Standing {
    /// Every standing, ordered by the number that the index stores for it.
    pub const ALL: [Self; 4] = [Self::Active, Self::Abandoned, Self::Lost, Self::Replaced];

    /// Whether a rewrite took it out of the file, so that only the archive still has it.
    pub fn is_removed(self) -> bool {
        matches!(self, Self::Lost | Self::Replaced)
    }

    /// Its name in SQL and JSON.
    pub fn name(self) -> &'static str {
        ["active", "abandoned", "lost", "replaced"][self as usize]
    }
}

/// What the user had selected at some point of a branch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setting {
    /// The model.
    pub model: Option<Model>,
    /// The reasoning effort, for as long as that model is the one that replies.
    pub effort: Option<String>,
}

/// What the tree keeps of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    /// Its id, as [`Node::number`] gives it.
    pub id: i64,
    /// Its parent's id.
    pub parent: Option<i64>,
    /// See [`Entry::fingerprint`].
    pub fingerprint: i64,
    /// Its file gave it no id.
    pub id_is_made: bool,
    /// The file in which it was last seen.
    pub file: u32,
    /// The index of its setting in the tree's list of settings.
    pub setting: u32,
    /// Where it stood when the tree was last settled.
    pub standing: Standing,
}

impl Node {
    /// An id as a number. It may differ between builds, so it is never stored.
    pub fn number(id: &str) -> i64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(id).cast_signed()
    }
}

/// How far one file has been read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Walk {
    /// The file's number within its session. A rewritten file gets a new number.
    pub file: u32,
    /// The setting that its header gives.
    pub start: Setting,
    /// The id of its last entry, which is where the agent resumes.
    pub leaf: Option<String>,
    /// One of its entries took the place of an earlier one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_edits: bool,
}

/// Where an entry was added to the tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placed {
    /// Its place, counted from 0 in the order of first sight.
    pub position: usize,
    /// Whether it was there before.
    pub novelty: Novelty,
    /// Its parent's id.
    pub parent: Option<String>,
    /// The parent does not come before the entry in its file.
    pub orphan: bool,
    /// The setting in effect at the entry.
    pub setting: Setting,
    /// The position of its earlier version, which now stands as replaced.
    pub replaced: Option<usize>,
}

/// Whether an entry was in the tree before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Novelty {
    /// The entry is new.
    New,
    /// The entry came from another file, and now belongs to this file.
    Moved,
    /// The entry came earlier in this same file.
    Repeated,
}

/// A session's entries.
#[derive(Debug, Default)]
pub struct Tree {
    nodes: Vec<Node>,
    settings: Vec<Setting>,
    /// As in Pi, the last entry with an id is the one that others follow.
    by_id: HashMap<i64, u32>,
    /// The entries that share their id with a later one.
    shadowed: HashMap<(i64, i64), u32>,
    /// The last entry with each fingerprint. An entry's made id changes in a migration.
    by_fingerprint: HashMap<i64, u32>,
}

impl Tree {
    /// The tree that had these nodes and settings.
    pub fn new(nodes: Vec<Node>, settings: Vec<Setting>) -> Self {
        let table = || HashMap::with_capacity(nodes.len());
        let mut tree =
            Self { by_id: table(), by_fingerprint: table(), nodes, settings, ..Self::default() };
        // Files are numbered in the order in which they were read.
        let mut positions: Vec<_> = (0..tree.nodes.len()).collect();
        positions.sort_by_key(|&position| tree.nodes[position].file);
        positions.into_iter().for_each(|position| tree.register(position));
        tree
    }

    /// Its nodes, by position.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The settings that its nodes refer to.
    pub fn settings(&self) -> &[Setting] {
        &self.settings
    }

    /// The position of the entry with this id.
    pub fn find(&self, id: &str) -> Option<usize> {
        self.position(Node::number(id))
    }

    fn position(&self, id: i64) -> Option<usize> {
        self.by_id.get(&id).map(|&position| position as usize)
    }

    /// Adds the next entry of a file, unless the tree is full.
    pub fn add(&mut self, walk: &mut Walk, entry: &Entry) -> Option<Placed> {
        let (id, fingerprint) = (Node::number(&entry.id), entry.fingerprint());
        let parent = entry.parent.parent(walk.leaf.as_deref()).map(str::to_owned);
        let parent_number = parent.as_deref().map(Node::number);
        let above = parent_number.and_then(|id| self.position(id)).map(|at| &self.nodes[at]);
        let orphan = parent.is_some() && above.is_none_or(|node| node.file != walk.file);
        let before = above.and_then(|node| self.settings.get(node.setting as usize));
        let setting = after(before.unwrap_or(&walk.start), entry);

        let known = self.known(walk, id, fingerprint, entry.id_is_made);
        let position = known.unwrap_or(self.nodes.len());
        let novelty = match known.map(|position| self.nodes[position].file) {
            None if position == MAX_ENTRIES => return None,
            None => Novelty::New,
            Some(file) if file == walk.file => Novelty::Repeated,
            Some(_) => Novelty::Moved,
        };
        let is_edit = matches!(entry.parent, Link::InPlaceOf(_));
        walk.has_edits |= is_edit;
        if !is_edit && (novelty != Novelty::Repeated || entry.parent != Link::Previous) {
            walk.leaf = Some(entry.id.clone());
        }
        let replaced = self.position(id);
        let replaced =
            replaced.filter(|at| is_edit && novelty != Novelty::Repeated && *at != position);
        if let Some(earlier) = replaced {
            self.nodes[earlier].standing = Standing::Replaced;
        }
        if novelty != Novelty::Repeated {
            let node = Node {
                id,
                parent: parent_number,
                fingerprint,
                id_is_made: entry.id_is_made,
                file: walk.file,
                setting: self.intern(&setting),
                standing: known.map_or(Standing::Active, |at| self.nodes[at].standing),
            };
            self.put(position, node);
        }
        Some(Placed { position, novelty, parent, orphan, setting, replaced })
    }

    /// The positions from the entry `leaf` up to its root. The walk ends even in a cycle.
    pub fn branch(&self, leaf: Option<&str>) -> Vec<usize> {
        let (mut branch, mut seen) = (Vec::new(), vec![false; self.nodes.len()]);
        let mut next = leaf.and_then(|leaf| self.find(leaf));
        while let Some(position) = next.filter(|&at| !std::mem::replace(&mut seen[at], true)) {
            branch.push(position);
            next = self.nodes[position].parent.and_then(|parent| self.position(parent));
        }
        branch
    }

    /// Works out where each entry stands, given the leaf that the agent resumes and the files that
    /// no rewrite has replaced. Gives the positions whose standing has changed.
    pub fn settle(&mut self, leaf: Option<&str>, living: &[&Walk]) -> Vec<usize> {
        let living: HashMap<_, _> = living.iter().map(|walk| (walk.file, walk.has_edits)).collect();
        let mut active = vec![false; self.nodes.len()];
        let is_there = |position: &usize| living.contains_key(&self.nodes[*position].file);
        self.branch(leaf).into_iter().take_while(is_there).for_each(|at| active[at] = true);
        let mut changed = Vec::new();
        for (position, on_branch) in active.into_iter().enumerate() {
            let node = self.nodes[position];
            let holder = self.position(node.id).unwrap_or(position);
            // In a file without edits, the mark is left from a time when no living file had the entry.
            let was_edited = node.standing == Standing::Replaced
                && holder != position
                && living.get(&node.file) == Some(&true);
            let standing = match (living.contains_key(&node.file), on_branch) {
                (true, true) => Standing::Active,
                (true, false) if was_edited => Standing::Replaced,
                (true, false) => Standing::Abandoned,
                (false, _) if self.nodes[holder].file != node.file => Standing::Replaced,
                (false, _) => Standing::Lost,
            };
            if standing != node.standing {
                self.nodes[position].standing = standing;
                changed.push(position);
            }
        }
        changed
    }

    fn known(&self, walk: &Walk, id: i64, fingerprint: i64, id_is_made: bool) -> Option<usize> {
        let node = |position: &&u32| self.nodes[**position as usize];
        let same = self.by_id.get(&id).filter(|at| node(at).fingerprint == fingerprint);
        let migrated = || {
            let elsewhere =
                self.by_fingerprint.get(&fingerprint).filter(|at| node(at).file != walk.file);
            elsewhere.filter(|at| id_is_made || node(at).id_is_made)
        };
        let shadowed = || self.shadowed.get(&(id, fingerprint));
        same.or_else(shadowed).or_else(migrated).map(|&at| at as usize)
    }

    fn put(&mut self, position: usize, node: Node) {
        match self.nodes.get_mut(position) {
            Some(old) => {
                self.shadowed.remove(&(old.id, old.fingerprint));
                if self.by_id.get(&old.id) == Some(&(position as u32)) {
                    self.by_id.remove(&old.id);
                }
                *old = node;
            }
            None => self.nodes.push(node),
        }
        self.register(position);
    }

    fn register(&mut self, position: usize) {
        let (node, position) = (self.nodes[position], position as u32);
        if let Some(earlier) = self.by_id.insert(node.id, position).filter(|at| *at != position) {
            self.shadowed.insert((node.id, self.nodes[earlier as usize].fingerprint), earlier);
        }
        self.by_fingerprint.insert(node.fingerprint, position);
    }

    /// A session has only a few settings, and uses the latest most.
    fn intern(&mut self, setting: &Setting) -> u32 {
        let recent = self.settings.iter().enumerate().rev().take(256);
        let known = recent.filter(|(_, known)| *known == setting).map(|(index, _)| index).next();
        known.unwrap_or_else(|| {
            self.settings.push(setting.clone());
            self.settings.len() - 1
        }) as u32
    }
}

/// The setting at an entry, given the one at its parent.
fn after(before: &Setting, entry: &Entry) -> Setting {
    match &entry.body {
        Body::ModelChange { model } => Setting { model: model.clone(), ..before.clone() },
        Body::EffortChange { effort } => Setting { effort: effort.clone(), ..before.clone() },
        // An agent can restart with another model and record no change, so the effort is unknown.
        Body::Reply(reply) if reply.model.is_none() || reply.model != before.model => {
            Setting { effort: None, ..before.clone() }
        }
        _ => before.clone(),
    }
}
