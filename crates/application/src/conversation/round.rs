//! One prompt and everything that answers it.

use std::collections::HashMap;

use hoarder_domain::conversation::{Body, Standing};

use super::{Conversation, Step};

/// The round that an entry belongs to.
#[derive(Clone, Debug, PartialEq)]
pub struct Round {
    /// The user's prompt.
    pub prompt: Option<String>,
    /// The model's last reply to the prompt.
    pub answer: Option<String>,
    /// The entry itself.
    pub matched: Step,
    /// The round's last message, from which the conversation would continue.
    pub last: Step,
}

impl Conversation {
    /// The round of the entry with this id. Where the round branches, the resumed branch is
    /// followed, or else the latest.
    pub fn round(&self, id: &str) -> Option<Round> {
        let is_prompt = |step: &&Step| matches!(step.entry.body, Body::Prompt { .. });
        let mut children = HashMap::<_, &Step>::new();
        for step in &self.steps {
            let Some(parent) = step.parent.as_deref() else { continue };
            if children.get(parent).is_none_or(|known| known.standing != Standing::Active) {
                children.insert(parent, step);
            }
        }
        let (matched, before) = (self.step(id)?, self.branch(Some(id)));
        let next = |step: &&Step| {
            children.get(step.entry.id.as_str()).copied().filter(|it| !is_prompt(it))
        };
        let after: Vec<_> =
            std::iter::successors(Some(matched), next).take(self.steps.len()).collect();
        let replies = after.iter().rev().filter(|step| matches!(step.entry.body, Body::Reply(_)));
        let last = after.iter().copied().rfind(|step| step.entry.role().is_some());
        Some(Round {
            prompt: before.into_iter().rfind(is_prompt).map(|step| step.entry.text()),
            answer: replies.map(|step| step.entry.text()).find(|text| !text.is_empty()),
            matched: matched.clone(),
            last: last.unwrap_or(matched).clone(),
        })
    }
}
