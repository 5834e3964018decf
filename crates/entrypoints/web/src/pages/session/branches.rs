//! A session's branches, and the control that switches between them.

use std::collections::{HashMap, HashSet};

use maud::{Markup, html};
use session_hoarder::{Block, Body, Conversation, Standing};

use super::{cache::Session, text::one_line, view::View, window};

/// How many branches a switcher offers on either side of the one that is shown.
const NEIGHBOURS: usize = 5;

/// The parents and children of the steps, by position.
pub struct Tree {
    parents: Vec<Option<usize>>,
    /// The roots are under `None`.
    children: HashMap<Option<usize>, Vec<usize>>,
    /// The earlier versions of each entry that was replaced.
    earlier: HashMap<usize, Vec<usize>>,
}

impl Tree {
    pub fn of(all: &Conversation) -> Self {
        let parents = all.steps.iter().map(|step| all.position(step.parent.as_deref()?)).collect();
        let mut tree = Self { parents, children: HashMap::new(), earlier: HashMap::new() };
        for (at, step) in all.steps.iter().enumerate() {
            match all.position(&step.entry.id).filter(|holder| *holder != at) {
                Some(holder) => tree.earlier.entry(holder).or_default().push(at),
                None => tree.children.entry(tree.parents[at]).or_default().push(at),
            }
        }
        tree
    }

    pub fn children(&self, parent: Option<usize>) -> &[usize] {
        self.children.get(&parent).map_or(&[], Vec::as_slice)
    }

    /// The entry and the others that follow its parent.
    pub fn siblings(&self, at: usize) -> &[usize] {
        self.children(self.parents[at])
    }

    pub fn earlier(&self, at: usize) -> &[usize] {
        self.earlier.get(&at).map_or(&[], Vec::as_slice)
    }

    /// The number of branches.
    pub fn count(&self) -> usize {
        1 + self.children.values().map(|children| children.len() - 1).sum::<usize>()
    }

    /// The steps from an entry down, along the resumed branch if possible, or else the latest.
    fn descend<'a>(&'a self, all: &'a Conversation, from: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(from), move |&at| {
            let is_leaf = all.leaf.as_ref() == Some(&all.steps[at].entry.id);
            let children = self.children(Some(at)).iter().copied().filter(|_| !is_leaf);
            children.max_by_key(|&child| all.steps[child].standing == Standing::Active)
        })
    }
}

/// The steps from a root to a leaf.
#[derive(Default)]
pub struct Branch {
    /// The steps that are shown on their own. A result is shown inside its call instead.
    pub items: Vec<usize>,
    /// The result of each call, by the call's step and block.
    pub results: HashMap<(usize, usize), usize>,
    /// Its last step.
    pub end: Option<usize>,
}

impl Branch {
    /// The branch through `entry`, or else the one that the agent resumes. It stops at a cycle.
    pub fn through(
        Session { conversation: all, tree, .. }: &Session,
        entry: Option<usize>,
    ) -> Self {
        let resumed = || all.position(all.leaf.as_deref()?);
        let Some(entry) = entry.or_else(resumed).or(tree.children(None).last().copied()) else {
            return Self::default();
        };
        let mut seen = HashSet::new();
        let ascent = std::iter::successors(Some(entry), |&at| tree.parents[at]);
        let mut path: Vec<_> = ascent.take_while(|at| seen.insert(*at)).collect();
        path.reverse();
        path.extend(tree.descend(all, entry).skip(1).take_while(|at| seen.insert(*at)));

        let mut branch = Self { end: path.last().copied(), ..Self::default() };
        let mut waiting = HashMap::new();
        for at in path {
            let entry = &all.steps[at].entry;
            for (index, block) in entry.content().iter().enumerate() {
                if let (Block::ToolCall(call), Body::Reply(_)) = (block, &entry.body) {
                    waiting.extend(call.id.as_ref().map(|id| (id, (at, index))));
                }
            }
            let is_alone = tree.siblings(at).len() < 2 && tree.earlier(at).is_empty();
            match &entry.body {
                Body::ToolResult { call_id: Some(id), .. }
                    if is_alone && waiting.contains_key(id) =>
                {
                    branch.results.extend(waiting.remove(id).map(|call| (call, at)));
                }
                Body::Spending { .. } if is_alone => {}
                _ => branch.items.push(at),
            }
        }
        branch
    }

    /// The index of the item that shows the step `at`.
    pub fn item_of(&self, at: usize) -> Option<usize> {
        let call = self.results.iter().find(|(_, result)| **result == at);
        let shown = call.map_or(at, |((call, _), _)| *call);
        self.items.iter().position(|item| *item == shown)
    }
}

/// Links to the `branches` that start after one entry. `shown` is the current one.
pub fn switcher(view: &View, branches: &[usize], shown: Option<usize>) -> Markup {
    let taken = branches.iter().position(|first| Some(*first) == shown);
    let first = taken.unwrap_or(0).saturating_sub(NEIGHBOURS);
    html! {
        nav.fork aria-label="Branches" {
            span.faint {
                @match taken {
                    Some(index) => { "Branch " (index + 1) " of " (branches.len()) },
                    None => "The agent resumes here. Later entries are on other branches",
                }
            }
            @for &at in branches.iter().skip(first).take(2 * NEIGHBOURS + 1) {
                a data-stop href=(view.link_to(at)) aria-current=[(Some(at) == shown).then_some("true")] {
                    bdi { (opening_words(view, at)) }
                    (standing(view.step(at).standing))
                }
            }
        }
    }
}

/// Says so if the agent does not resume on `branch`, with links to where the two part.
pub fn elsewhere(view: &View, branch: &Branch) -> Markup {
    let first = branch.items.iter().find(|at| view.step(**at).standing != Standing::Active);
    html! {
        @if let Some(&first) = first {
            p.notice.elsewhere {
                "This is not the branch that the agent resumes. "
                a href=(view.link("/session")) { "Show that one" }
                " or "
                a href=(window::link(view, branch, "/session").with("entry", view.name_of(first))) { "go to the fork" }
            }
        }
    }
}

fn opening_words(view: &View, at: usize) -> String {
    let steps =
        view.session.tree.descend(view.conversation(), at).take(8).map(|at| &view.step(at).entry);
    let mut said = steps
        .filter(|entry| !matches!(entry.body, Body::BranchSummary { .. }))
        .map(|entry| one_line(&entry.text()));
    said.find(|line| !line.is_empty()).unwrap_or_else(|| one_line(&view.step(at).entry.kind))
}

pub fn standing(standing: Standing) -> Markup {
    html! {
        @match standing {
            Standing::Active => span.badge.good title="The agent resumes on this branch" { "current" },
            Standing::Abandoned => span.badge title="The session continued on another branch" { "left" },
            Standing::Lost | Standing::Replaced => {
                span.badge.warn title="This branch was removed when the file was rewritten. Only the archive has it" { "lost" }
            },
        }
    }
}
