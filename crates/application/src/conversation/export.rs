//! A session in a form that can be shared.

use hoarder_domain::{
    archive::Catalog,
    conversation::{Body, Effect, Entry, Fact, Model, mask_text},
};

use super::{Conversation, Step, load};
use crate::{
    Error, Result,
    archive::Run,
    search::{self, Hidden},
};

/// A session without recognisable secrets, and without the text that a rewrite removed.
#[derive(Debug)]
pub struct Export {
    /// The session. An entry that was removed keeps its place in it, and says nothing.
    pub conversation: Conversation,
    /// How many secrets were masked in its header and its [`steps`](Self::steps).
    pub masked: usize,
    /// How many of the entries that were asked for are left out, as a rewrite removed them.
    pub removed: usize,
    /// Why the index could not tell what was removed from a session that holds the same entries.
    pub unchecked: Option<Error>,
    positions: Vec<usize>,
}

impl Export {
    /// The entries to share.
    pub fn steps(&self) -> Vec<&Step> {
        self.positions.iter().map(|position| &self.conversation.steps[*position]).collect()
    }
}

/// Exports the branch that is resumed, or `all_branches`. It downloads nothing.
pub fn export(run: &Run, catalog: &Catalog, all_branches: bool) -> Result<Export> {
    let mut conversation = load(run, catalog)?;
    let (hidden, unchecked) = match search::hidden_in(run, catalog.key()) {
        Ok(hidden) => (hidden, None),
        Err(Error::Cancelled) => return Err(Error::Cancelled),
        Err(error) => (Hidden::default(), Some(error)),
    };
    let mut positions: Vec<_> = if all_branches {
        (0..conversation.steps.len()).collect()
    } else {
        let branch = conversation.branch(None).into_iter();
        branch.filter_map(|step| conversation.position(&step.entry.id)).collect()
    };
    let asked = positions.len();
    positions.retain(|position| !hidden.is_removed(&conversation.steps[*position]));

    let clean = |step: &mut Step| {
        if hidden.is_removed(step) {
            erase(step);
        }
        mask(step)
    };
    let counts: Vec<_> = conversation.steps.iter_mut().map(clean).collect();
    // The project's name comes from its folder or its address, and is not counted again.
    conversation.summary.project.as_mut().map(mask_text);
    let masked =
        conversation.opening.mask() + positions.iter().map(|it| counts[*it]).sum::<usize>();
    Ok(Export { conversation, masked, removed: asked - positions.len(), unchecked, positions })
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

/// The setting and the facts only repeat what entries say, so their secrets are not counted.
fn mask(step: &mut Step) -> usize {
    step.setting.model.as_mut().map(Model::mask);
    for fact in &mut step.effect.facts {
        let (Fact::Read { path: text }
        | Fact::Changed { path: text }
        | Fact::Commit { subject: text, .. }) = fact;
        mask_text(text);
    }
    step.entry.mask() + step.raw.as_mut().map_or(0, Entry::mask_raw)
}
