//! A whole session as a model may see it.

use hoarder_domain::{
    archive::Catalog,
    conversation::{ModelView, Seen, Veil},
};

use super::{Conversation, Step, load};
use crate::{Result, archive::Run, search};

/// A session, and what of it is kept from a model, here or in a fork that holds the same entries.
pub struct Viewed {
    /// All of it, which is not for a model.
    pub conversation: Conversation,
    view: ModelView,
}

impl Viewed {
    /// Reads it, with no download.
    pub fn load(run: &Run, catalog: &Catalog) -> Result<Self> {
        Ok(Self::of(load(run, catalog)?, search::veiled_in(run, catalog.key())?))
    }

    /// For a caller that has already asked the index which entries are `veiled`.
    pub(crate) fn of(conversation: Conversation, veiled: impl IntoIterator<Item = String>) -> Self {
        let entries = conversation.steps.iter().map(|step| &step.entry);
        let view =
            ModelView::new(entries.filter_map(|entry| Some((entry.id.as_str(), Veil::of(entry)?))))
                .hiding(veiled);
        Self { conversation, view }
    }

    /// What is seen of one entry.
    pub fn see<'a>(&'a self, step: &'a Step) -> Option<Seen<'a>> {
        self.view.see(&step.entry, |id| self.conversation.step(id).map(|step| &step.entry))
    }

    /// What is seen of [`Conversation::branch`].
    pub fn branch(&self, leaf: Option<&str>) -> Vec<Seen<'_>> {
        self.conversation.branch(leaf).into_iter().filter_map(|step| self.see(step)).collect()
    }

    /// The session's working folder.
    pub fn cwd(&self) -> Option<&str> {
        self.conversation.opening.cwd.as_deref()
    }
}
