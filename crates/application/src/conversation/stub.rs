//! What an outline keeps of an entry.

use std::{collections::HashSet, sync::Arc};

use hoarder_domain::{
    conversation::{Block, Cue, Fact, Model, Standing, Title, Usage, UsageKind},
    prices::Cost,
};

use super::{Outlined, Span, Step};

/// An entry without its text.
#[derive(Debug)]
pub struct Stub {
    /// See [`Entry::is_usage_of_reply`](hoarder_domain::conversation::Entry::is_usage_of_reply).
    pub is_usage_of_reply: bool,
    pub(super) position: usize,
    pub(super) standing: Standing,
    id: Box<str>,
    span: Span,
    model: Option<Arc<Model>>,
    spent: Option<Box<(UsageKind, Usage, Cost)>>,
    facts: Box<[Fact]>,
    edit: Option<Box<(String, Option<Vec<Block>>)>>,
    cue: Option<Cue>,
    /// What it offers as the title.
    words: Option<Box<str>>,
}

impl Stub {
    /// `models` has those of the earlier stubs, which share them.
    pub(super) fn of(position: usize, step: &Step, models: &mut HashSet<Arc<Model>>) -> Self {
        let shared = |model: &Model| {
            models.get(model).cloned().unwrap_or_else(|| {
                let model = Arc::new(model.clone());
                models.insert(model.clone());
                model
            })
        };
        let cue = Cue::of(&step.entry);
        Self {
            is_usage_of_reply: step.entry.is_usage_of_reply(),
            position,
            standing: step.standing,
            id: step.id().into(),
            span: step.span,
            model: step.model().map(shared),
            spent: step.spent().map(Box::new),
            facts: step.facts().into(),
            edit: step.edit().map(|(id, blocks)| Box::new((id.into(), blocks.map(Into::into)))),
            cue,
            words: cue.and_then(|cue| Title::unmasked().words(cue, &step.entry)).map(Into::into),
        }
    }
}

impl Outlined for Stub {
    fn id(&self) -> &str {
        &self.id
    }

    fn standing(&self) -> Standing {
        self.standing
    }

    fn span(&self) -> Span {
        self.span
    }

    fn model(&self) -> Option<&Model> {
        self.model.as_deref()
    }

    fn spent(&self) -> Option<(UsageKind, Usage, Cost)> {
        self.spent.as_deref().copied()
    }

    fn facts(&self) -> &[Fact] {
        &self.facts
    }

    fn edit(&self) -> Option<(&str, Option<&[Block]>)> {
        self.edit.as_deref().map(|(id, blocks)| (id.as_str(), blocks.as_deref()))
    }

    fn offer_to(&self, title: &mut Title) {
        title.take(self.cue, |_, _| self.words.as_deref().map(Into::into), &self.facts);
    }
}
