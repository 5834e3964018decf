//! A whole session in memory, to be shown, exported or compacted.

use std::{cmp::Reverse, collections::BTreeMap};

use hoarder_domain::{
    archive::{Catalog, Sidecar},
    conversation::{
        Body, Effect, Entry, Fact, Kept, Novelty, Opening, Placed, Setting, Standing, Title,
        Tracker, Tree, Usage, UsageKind, Walk,
    },
    prices::Cost,
};

use super::{
    Bytes, Place,
    files::{read_file, tree_of},
    sidecars::{Sidecars, title_in_sidecars},
};
use crate::{
    Result,
    archive::{Archive, SessionSummary, objects::read_all},
    sources::{Item, LineProblem},
};

/// Everything that a session has ever contained.
#[derive(Debug)]
pub struct Conversation {
    /// The session in the archive.
    pub summary: SessionSummary,
    /// Its header.
    pub opening: Opening,
    /// Its entries in the order first seen, from every branch and revision.
    pub steps: Vec<Step>,
    /// What is wrong with its file.
    pub problems: Vec<LineProblem>,
    /// The id of the entry at which its agent resumes.
    pub leaf: Option<String>,
    tree: Tree,
    sidecars: Sidecars,
    pub(super) sidecar_title: Option<String>,
}

/// An entry in its session.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// What it says.
    pub entry: Entry,
    /// Its parent's id.
    pub parent: Option<String>,
    /// Whether it is on the branch that is resumed.
    pub standing: Standing,
    /// The model and effort that were selected when it was written.
    pub setting: Setting,
    /// What it did, such as the files that it read or changed.
    pub effect: Effect,
    /// What it cost.
    pub cost: Cost,
    /// Its line in its file.
    pub line: u64,
    /// Its JSON, if it is of a type that is not known or holds an extension's data.
    pub raw: Option<String>,
    /// Where its line is.
    pub span: Span,
}

/// The bytes of a line, in the revision that it was read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub(super) revision: u32,
    pub(super) offset: u64,
    pub(super) length: u64,
}

impl Span {
    /// Its bytes, with no download. There are none if the catalog lacks its revision.
    pub(super) fn read(self, archive: &Archive, catalog: &Catalog) -> Result<Vec<u8>> {
        let Self { revision, offset, length } = self;
        let Some(revision) = catalog.revision(revision) else { return Ok(Vec::new()) };
        let bytes = Bytes::of(archive, catalog, revision, offset)?;
        let read = read_all(|sink| bytes.read(archive, offset..offset + length, sink))?;
        Ok(read)
    }
}

impl Step {
    /// A reply's reasoning effort: as the reply records it, or else as selected for its model.
    pub fn effort(&self) -> Option<&str> {
        let Body::Reply(reply) = &self.entry.body else { return None };
        reply.effort.as_deref().or(self.setting.effort.as_deref())
    }
}

impl LineProblem {
    /// The most problems that are kept for one file.
    pub(crate) const LIMIT: usize = 1000;

    /// The problem with how an entry was placed in the tree, or with the tree being full.
    pub(crate) fn of(placed: Option<&Placed>, place: Place) -> Option<Self> {
        let text = match placed {
            None => "the session has more than 4,194,304 entries, and this one is skipped",
            Some(placed) if placed.novelty == Novelty::Repeated && !place.again => {
                "the entry is repeated, and counts once"
            }
            Some(placed) => {
                placed.orphan.then_some("the entry's parent does not come before it")?
            }
        };
        Some(Self { line: place.line, text: text.into() })
    }
}

/// Reads a session, with no download. Earlier revisions that are not here are left out.
pub fn load(archive: &Archive, catalog: &Catalog) -> Result<Conversation> {
    let mut all = Conversation {
        summary: SessionSummary::of(archive, catalog),
        opening: Opening::default(),
        steps: Vec::new(),
        problems: Vec::new(),
        leaf: None,
        tree: Tree::default(),
        sidecars: Sidecars::of(catalog),
        sidecar_title: title_in_sidecars(archive, catalog),
    };
    let (tree, leaf) = tree_of(catalog, |end, tree, walk| {
        let mut tracker = Tracker::default();
        all.problems.clear();
        let mut take =
            |item: Item<'_>, place| all.take(item, end.number, place, tree, walk, &mut tracker);
        read_file(archive, catalog, end, &mut take)
    })?;
    (all.tree, all.leaf) = (tree, leaf);
    for (step, node) in all.steps.iter_mut().zip(all.tree.nodes()) {
        step.standing = node.standing;
        step.cost = archive.task.settings.prices.of_entry(&step.entry);
    }
    Ok(all)
}

impl Conversation {
    fn take(
        &mut self,
        item: Item<'_>,
        revision: u32,
        place: Place,
        tree: &mut Tree,
        walk: &mut Walk,
        tracker: &mut Tracker,
    ) {
        let problem = match item {
            Item::Opening(opening) => {
                walk.start =
                    Setting { model: opening.model.clone(), effort: opening.effort.clone() };
                return self.opening = opening;
            }
            Item::Problem(text) => Some(LineProblem { line: place.line, text }),
            Item::Entry(entry, raw) => {
                let placed = tree.add(walk, &entry);
                let problem = LineProblem::of(placed.as_ref(), place);
                if let Some(Placed { position, parent, setting, .. }) =
                    placed.filter(|placed| placed.novelty != Novelty::Repeated)
                {
                    let (effect, standing) = (tracker.follow(&entry), Standing::Active);
                    let opaque = matches!(entry.body, Body::Unknown { .. } | Body::Data { .. });
                    let (line, raw) = (place.line, opaque.then(|| raw.into()));
                    let span = Span { revision, offset: place.offset, length: place.length };
                    let step = Step {
                        entry,
                        parent,
                        standing,
                        setting,
                        effect,
                        cost: Cost::default(),
                        line,
                        raw,
                        span,
                    };
                    match self.steps.get_mut(position) {
                        Some(known) => *known = step,
                        None => self.steps.push(step),
                    }
                }
                problem
            }
        };
        self.problems.extend(problem.filter(|_| self.problems.len() < LineProblem::LIMIT));
    }

    /// The branch that ends at the entry `leaf`, or at the one where the agent resumes, from its root.
    pub fn branch(&self, leaf: Option<&str>) -> Vec<&Step> {
        let leaf = leaf.or(self.leaf.as_deref());
        let in_file = |step: &&Step| !step.standing.is_removed();
        let mut steps: Vec<_> =
            self.tree.branch(leaf).into_iter().map(|at| &self.steps[at]).collect();
        if steps.first().is_some_and(in_file) {
            steps.truncate(steps.iter().take_while(|step| in_file(step)).count());
        }
        steps.into_iter().rev().collect()
    }

    /// The entry with this id.
    pub fn step(&self, id: &str) -> Option<&Step> {
        self.position(id).map(|position| &self.steps[position])
    }

    /// The index in `steps` of the entry with this id.
    pub fn position(&self, id: &str) -> Option<usize> {
        self.tree.find(id)
    }

    /// The first entry that a compaction keeps.
    pub fn first_kept(&self, kept: &Kept) -> Option<&Step> {
        match kept {
            Kept::Id(id) => self.step(id),
            Kept::After(count) => self.branch(None).get(*count).copied(),
        }
    }

    /// Its name, or else what it was asked to do. What a rewrite removed does not count.
    pub fn title(&self) -> Option<String> {
        if self.sidecar_title.is_some() {
            return self.sidecar_title.clone();
        }
        let files = self.tree.nodes().iter().map(|node| node.file);
        let mut kept: Vec<_> =
            files.zip(&self.steps).filter(|(_, step)| !step.standing.is_removed()).collect();
        kept.sort_by_key(|(file, step)| (Reverse(*file), step.span.offset));
        kept.chunk_by(|a, b| a.0 == b.0).find_map(|of_file| {
            let mut title = Title::unmasked();
            of_file.iter().for_each(|(_, step)| title.follow(&step.entry, &step.effect.facts));
            title.text(&self.opening)
        })
    }

    /// What was done on the resumed branch, each thing once and in order.
    pub fn facts(&self) -> Vec<&Fact> {
        let all: Vec<_> =
            self.branch(None).into_iter().flat_map(|step| &step.effect.facts).collect();
        Fact::distinct(&all).into_iter().map(|at| all[at]).collect()
    }

    /// What was spent on every branch, entries copied from a parent session included, as Pi counts it.
    pub fn usage(&self) -> BTreeMap<UsageKind, Usage> {
        let spent = self.steps.iter().filter(|step| step.standing != Standing::Replaced);
        let mut totals = BTreeMap::<_, Usage>::new();
        for (entry, usage) in spent.filter_map(|step| Some((&step.entry, step.entry.usage?))) {
            *totals.entry(entry.usage_kind()).or_default() += usage;
        }
        totals
    }

    /// What [`Self::usage`] cost, of one kind or of all.
    pub fn cost(&self, kind: Option<UsageKind>) -> Cost {
        let mut total = Cost::default();
        for step in self.steps.iter().filter(|step| step.standing != Standing::Replaced) {
            if kind.is_none_or(|kind| kind == step.entry.usage_kind()) {
                total += step.cost;
            }
        }
        total
    }

    /// The fullest capture of an entry's sidecar.
    pub fn sidecar(&self, entry: &Entry) -> Option<&Sidecar> {
        self.sidecars.fullest(entry)
    }
}
