//! A session in a form that can be shared.

use hoarder_domain::conversation::{Body, Effect, Fact, Masker};

use super::{Conversation, Hidden, Step};
use crate::Error;

/// A session without recognisable secrets, and without the text that a rewrite removed.
#[derive(Debug)]
pub struct Export {
    /// The session. A removed entry keeps its place, with no content.
    pub conversation: Conversation,
    /// How many secrets were masked in its header and its [`steps`](Self::steps).
    pub masked: usize,
    /// How many of the entries that were asked for are left out, as a rewrite removed them.
    pub removed: usize,
    /// Why the index could not be checked for entries that were removed from related sessions.
    pub unchecked: Option<Error>,
    positions: Vec<usize>,
}

impl Export {
    /// The entries to share.
    pub fn steps(&self) -> Vec<&Step> {
        self.positions.iter().map(|position| &self.conversation.steps[*position]).collect()
    }
}

/// Masks a session and erases its `hidden` entries. `unchecked` says why some may be missed.
pub fn export(
    mut conversation: Conversation,
    hidden: &Hidden,
    unchecked: Option<Error>,
    all_branches: bool,
) -> Export {
    let mut positions: Vec<_> = if all_branches {
        (0..conversation.steps.len()).collect()
    } else {
        let branch = conversation.branch(None).into_iter();
        branch.filter_map(|step| conversation.position(&step.entry.id)).collect()
    };
    let asked = positions.len();
    positions.retain(|position| !hidden.is_removed(&conversation.steps[*position]));

    conversation.steps.iter_mut().filter(|step| hidden.is_removed(step)).for_each(erase);
    let mut masker = Masker::default();
    let mut masked = mask(&mut masker, &mut conversation, &positions);
    masked += masker.repeats().map_or(0, |mut it| mask(&mut it, &mut conversation, &positions));
    Export { conversation, masked, removed: asked - positions.len(), unchecked, positions }
}

/// Leaves only what the totals need.
fn erase(step: &mut Step) {
    (step.raw, step.effect) = (None, Effect::default());
    match &mut step.entry.body {
        Body::Reply(reply) => (reply.content, reply.error) = (Vec::new(), None),
        Body::Compaction { summary, .. } | Body::BranchSummary { summary, .. } => summary.clear(),
        Body::Spending { .. } => {}
        body => *body = Body::Data { source: None },
    }
}

/// Masks all of a session, and counts the masks in its header and its steps at `positions`. Masks
/// in the project's name, the settings and the facts are repeats, and are not counted.
fn mask(masker: &mut Masker, conversation: &mut Conversation, positions: &[usize]) -> usize {
    let mut counts = Vec::new();
    for step in &mut conversation.steps {
        masker.model(&mut step.setting.model);
        for fact in &mut step.effect.facts {
            let (Fact::Read { path: text }
            | Fact::Changed { path: text }
            | Fact::Commit { subject: text, .. }
            | Fact::PullRequest { title: text, .. }) = fact;
            masker.text(text);
        }
        counts
            .push(masker.entry(&mut step.entry) + step.raw.as_mut().map_or(0, |it| masker.raw(it)));
    }
    conversation.summary.project.as_mut().map(|name| masker.text(name));
    masker.opening(&mut conversation.opening)
        + conversation.sidecar_title.as_mut().map_or(0, |title| masker.text(title))
        + positions.iter().map(|position| counts[*position]).sum::<usize>()
}
