//! The ways through a session's tree, and the switch between them.

use std::collections::{HashMap, HashSet};

use maud::{Markup, html};
use session_hoarder::{Block, Body, Conversation, Standing};

use super::{shelf::Session, text::gist, view::View};

/// How many ways a switch offers on either side of the one that is shown.
const NEIGHBOURS: usize = 5;

/// How the steps hang together, by their places.
pub struct Forks {
    parents: Vec<Option<usize>>,
    /// The roots are under `None`.
    children: HashMap<Option<usize>, Vec<usize>>,
    /// What stood under an entry's id before it.
    earlier: HashMap<usize, Vec<usize>>,
}

impl Forks {
    pub fn of(all: &Conversation) -> Self {
        let parents = all.steps.iter().map(|step| all.position(step.parent.as_deref()?)).collect();
        let mut forks = Self { parents, children: HashMap::new(), earlier: HashMap::new() };
        for (at, step) in all.steps.iter().enumerate() {
            match all.position(&step.entry.id).filter(|holder| *holder != at) {
                Some(holder) => forks.earlier.entry(holder).or_default().push(at),
                None => forks.children.entry(forks.parents[at]).or_default().push(at),
            }
        }
        forks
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

    /// How many ways there are from a root to an end.
    pub fn count(&self) -> usize {
        1 + self.children.values().map(|it| it.len() - 1).sum::<usize>()
    }

    /// From an entry down: to where the agent resumes if that is below it, or else the latest way.
    fn descent<'a>(&'a self, all: &'a Conversation, from: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(from), move |&at| {
            let is_leaf = all.leaf.as_ref() == Some(&all.steps[at].entry.id);
            let children = self.children(Some(at)).iter().copied().filter(|_| !is_leaf);
            children.max_by_key(|&it| all.steps[it].standing == Standing::Active)
        })
    }
}

/// One way from a root to an end.
#[derive(Default)]
pub struct Branch {
    /// The steps that stand by themselves, which a result does not if it has its call.
    pub items: Vec<usize>,
    /// The result of each call, by the call's step and block.
    pub results: HashMap<(usize, usize), usize>,
    /// Its last step.
    pub end: Option<usize>,
}

impl Branch {
    /// By default the one that the agent resumes. It ends even if its entries are in a cycle.
    pub fn through(Session { all, forks, .. }: &Session, entry: Option<usize>) -> Self {
        let resumed = || all.position(all.leaf.as_deref()?);
        let Some(entry) = entry.or_else(resumed).or(forks.children(None).last().copied()) else {
            return Self::default();
        };
        let mut seen = HashSet::new();
        let ascent = std::iter::successors(Some(entry), |&at| forks.parents[at]);
        let mut path: Vec<_> = ascent.take_while(|at| seen.insert(*at)).collect();
        path.reverse();
        path.extend(forks.descent(all, entry).skip(1).take_while(|at| seen.insert(*at)));

        let mut branch = Self { end: path.last().copied(), ..Self::default() };
        let mut waiting = HashMap::new();
        for at in path {
            let entry = &all.steps[at].entry;
            for (index, block) in entry.content().iter().enumerate() {
                if let (Block::ToolCall(call), Body::Reply(_)) = (block, &entry.body) {
                    waiting.extend(call.id.as_ref().map(|id| (id, (at, index))));
                }
            }
            let is_alone = forks.siblings(at).len() < 2 && forks.earlier(at).is_empty();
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

    /// The place among the items of the one that shows the step `at`.
    pub fn item_of(&self, at: usize) -> Option<usize> {
        let call = self.results.iter().find(|(_, result)| **result == at);
        let shown = call.map_or(at, |((call, _), _)| *call);
        self.items.iter().position(|it| *it == shown)
    }
}

/// The ways that go on from one entry, of which `shown` is taken.
pub fn switch(view: &View, ways: &[usize], shown: Option<usize>) -> Markup {
    let taken = ways.iter().position(|it| Some(*it) == shown);
    let first = taken.unwrap_or(0).saturating_sub(NEIGHBOURS);
    html! {
        nav.fork aria-label="Branches" {
            span.faint {
                @match taken {
                    Some(index) => { "Branch " (index + 1) " of " (ways.len()) },
                    None => "The agent resumes here. Other entries once followed",
                }
            }
            @for &at in ways.iter().skip(first).take(2 * NEIGHBOURS + 1) {
                a data-stop href=(view.link_to(at)) aria-current=[(Some(at) == shown).then_some("true")] {
                    bdi { (opening_words(view, at)) }
                    (standing(view.step(at).standing))
                }
            }
        }
    }
}

fn opening_words(view: &View, at: usize) -> String {
    let steps = view.session.forks.descent(view.all(), at).take(8).map(|at| &view.step(at).entry);
    let mut said = steps
        .filter(|it| !matches!(it.body, Body::BranchSummary { .. }))
        .map(|it| gist(&it.text()));
    said.find(|it| !it.is_empty()).unwrap_or_else(|| gist(&view.step(at).entry.kind))
}

pub fn standing(standing: Standing) -> Markup {
    html! {
        @match standing {
            Standing::Active => span.badge.good title="The agent resumes on this branch" { "current" },
            Standing::Abandoned => span.badge title="The session went on along another branch" { "left" },
            Standing::Lost | Standing::Replaced => {
                span.badge.warn title="A rewrite dropped it from the file. Only the archive has it" { "lost" }
            },
        }
    }
}
