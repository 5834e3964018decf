//! A whole session as a model may see it.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    path::PathBuf,
};

use hoarder_domain::{
    archive::Sidecar,
    conversation::{Exclusion, ModelView, Seen},
};

use super::{Conversation, Step, is_text_sidecar};

/// The session from which a tool is called.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Caller {
    /// Its working folder.
    pub cwd: PathBuf,
    /// Its file.
    pub file: Option<PathBuf>,
    /// The id of its current entry, which need not be the file's last.
    pub leaf: Option<String>,
}

/// The entries of one session that a model may not see, whether that session hid them or another
/// session with the same entries did.
#[derive(Clone, Debug, Default)]
pub struct Hidden {
    /// The ids of private commands, and of what a context edit hides or replaces.
    pub excluded: BTreeSet<String>,
    /// The ids of entries that a rewrite removed, by fingerprint, as an edited one keeps its id.
    pub removed: BTreeMap<i64, String>,
}

impl Hidden {
    /// Whether a rewrite removed the entry, from this session or from one with a copy of it.
    pub fn is_removed(&self, step: &Step) -> bool {
        step.standing.is_removed()
            || (!self.removed.is_empty() && self.removed.contains_key(&step.entry.fingerprint()))
    }

    /// Whether any entry with this id is hidden.
    pub fn has_id(&self, id: &str) -> bool {
        self.excluded.contains(id) || self.removed.values().any(|removed| removed == id)
    }
}

/// A session, with what is hidden from a model in it or in a fork that holds the same entries.
pub struct Viewed {
    /// The whole session, which must not go to a model.
    pub conversation: Conversation,
    view: ModelView,
    hidden: Hidden,
    /// The sidecars of entries that a rewrite removed. An edit to an entry leaves its sidecar as it was.
    removed_sidecars: HashSet<String>,
}

impl Viewed {
    /// `hidden` comes from the index, since it depends on other sessions too.
    pub(crate) fn of(conversation: Conversation, hidden: Hidden) -> Self {
        let entries = conversation.steps.iter().map(|step| &step.entry);
        let exclusions = entries.filter_map(|entry| Some((&*entry.id, Exclusion::of(entry)?)));
        let view = ModelView::new(exclusions).hiding(hidden.excluded.iter().cloned());
        let removed = conversation.steps.iter().filter(|step| hidden.is_removed(step));
        let removed_sidecars = removed.filter_map(|step| step.entry.sidecar()).map(Into::into);
        Self { removed_sidecars: removed_sidecars.collect(), conversation, view, hidden }
    }

    /// What a model may see of one entry.
    pub fn see<'a>(&'a self, step: &'a Step) -> Option<Seen<'a>> {
        let kept = |step: &'a Step| (!self.hidden.is_removed(step)).then_some(&step.entry);
        self.view.see(kept(step)?, |id| kept(self.conversation.step(id)?))
    }

    /// What a model may see of [`Conversation::branch`].
    pub fn branch(&self, leaf: Option<&str>) -> Vec<Seen<'_>> {
        self.conversation.branch(leaf).into_iter().filter_map(|step| self.see(step)).collect()
    }

    /// An entry's full output, if it is text that a model may be given.
    pub fn sidecar(&self, step: &Step) -> Option<&Sidecar> {
        let name = step.entry.sidecar().filter(|name| !self.removed_sidecars.contains(*name))?;
        self.conversation.sidecar(&step.entry).filter(|_| is_text_sidecar(name))
    }

    /// Whether it has a private command or a context edit.
    pub fn hides_entries(&self) -> bool {
        self.view.excluded().next().is_some()
    }

    /// The session's working folder.
    pub fn cwd(&self) -> Option<&str> {
        self.conversation.opening.cwd.as_deref()
    }
}
