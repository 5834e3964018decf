//! A whole session in memory, to be shown, exported or compacted.

use std::{cmp::Reverse, collections::BTreeMap};

use hoarder_domain::{
    archive::{Catalog, Sidecar},
    conversation::{Entry, Fact, Kept, Opening, Standing, Title, Tree, Usage, UsageKind},
    prices::Cost,
};

use super::{
    Outlined, Step,
    sidecars::{Sidecars, title_in_sidecars},
    steps::{Frame, each_step},
};
use crate::{
    Result,
    archive::{Archive, SessionSummary},
    sources::LineProblem,
};

/// Everything that a session has ever contained. With [`Stub`](super::Stub)s in place of steps,
/// it lacks the text.
#[derive(Debug)]
pub struct Conversation<S = Step> {
    /// The session in the archive.
    pub summary: SessionSummary,
    /// Its header.
    pub opening: Opening,
    /// Its entries in the order first seen, from every branch and revision.
    pub steps: Vec<S>,
    /// What is wrong with its file.
    pub problems: Vec<LineProblem>,
    /// The id of the entry at which its agent resumes.
    pub leaf: Option<String>,
    tree: Tree,
    sidecars: Sidecars,
    pub(super) sidecar_title: Option<String>,
}

/// Reads a session, with no download. Earlier revisions that are not here are left out.
pub fn load(archive: &Archive, catalog: &Catalog) -> Result<Conversation> {
    load_as(archive, catalog, |_, step| step, |step| &mut step.standing)
}

/// The same with what `keep` makes of each step and its position.
pub(super) fn load_as<S>(
    archive: &Archive,
    catalog: &Catalog,
    mut keep: impl FnMut(usize, Step) -> S,
    standing: fn(&mut S) -> &mut Standing,
) -> Result<Conversation<S>> {
    let mut steps = Vec::new();
    let Frame { opening, problems, tree, leaf } =
        each_step(archive, catalog, &mut |position, step| {
            let step = keep(position, step);
            match steps.get_mut(position) {
                Some(known) => *known = step,
                None => steps.push(step),
            }
            Ok(())
        })?;
    for (step, node) in steps.iter_mut().zip(tree.nodes()) {
        *standing(step) = node.standing;
    }
    Ok(Conversation {
        summary: SessionSummary::of(archive, catalog),
        opening,
        steps,
        problems,
        leaf,
        tree,
        sidecars: Sidecars::of(catalog),
        sidecar_title: title_in_sidecars(archive, catalog),
    })
}

impl<S: Outlined> Conversation<S> {
    /// The branch that ends at the entry `leaf`, or at the one where the agent resumes, from its root.
    pub fn branch(&self, leaf: Option<&str>) -> Vec<&S> {
        let leaf = leaf.or(self.leaf.as_deref());
        let in_file = |step: &&S| !step.standing().is_removed();
        let mut steps: Vec<_> =
            self.tree.branch(leaf).into_iter().map(|at| &self.steps[at]).collect();
        if steps.first().is_some_and(in_file) {
            steps.truncate(steps.iter().take_while(|step| in_file(step)).count());
        }
        steps.into_iter().rev().collect()
    }

    /// The entry with this id.
    pub fn step(&self, id: &str) -> Option<&S> {
        self.position(id).map(|position| &self.steps[position])
    }

    /// The index in `steps` of the entry with this id.
    pub fn position(&self, id: &str) -> Option<usize> {
        self.tree.find(id)
    }

    /// The first entry that a compaction keeps.
    pub fn first_kept(&self, kept: &Kept) -> Option<&S> {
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
            files.zip(&self.steps).filter(|(_, step)| !step.standing().is_removed()).collect();
        kept.sort_by_key(|(file, step)| (Reverse(*file), step.span().offset));
        kept.chunk_by(|a, b| a.0 == b.0).find_map(|of_file| {
            let mut title = Title::unmasked();
            of_file.iter().for_each(|(_, step)| step.offer_to(&mut title));
            title.text(&self.opening)
        })
    }

    /// What was done on the resumed branch, each thing once and in order.
    pub fn facts(&self) -> Vec<&Fact> {
        let all: Vec<_> = self.branch(None).into_iter().flat_map(|step| step.facts()).collect();
        Fact::distinct(&all).into_iter().map(|at| all[at]).collect()
    }

    /// What was spent on every branch, entries copied from a parent session included, as Pi counts it.
    pub fn usage(&self) -> BTreeMap<UsageKind, Usage> {
        let mut totals = BTreeMap::<_, Usage>::new();
        for (kind, usage, _) in self.spent() {
            *totals.entry(kind).or_default() += usage;
        }
        totals
    }

    /// What [`Self::usage`] cost, of one kind or of all.
    pub fn cost(&self, kind: Option<UsageKind>) -> Cost {
        let mut total = Cost::default();
        for (.., cost) in self.spent().filter(|(its, ..)| kind.is_none_or(|kind| kind == *its)) {
            total += cost;
        }
        total
    }

    fn spent(&self) -> impl Iterator<Item = (UsageKind, Usage, Cost)> {
        self.steps.iter().filter(|step| step.standing() != Standing::Replaced).filter_map(S::spent)
    }

    /// The fullest capture of an entry's sidecar.
    pub fn sidecar(&self, entry: &Entry) -> Option<&Sidecar> {
        self.sidecars.fullest(entry)
    }
}
