//! Decides where the summary ends and the kept entries begin.

use std::collections::HashMap;

use super::estimate_tokens;
use crate::conversation::{Body, Entry};

/// What stays word for word after a summary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cut {
    /// The entry with this id, and all after it.
    Before(String),
    /// This many of the user's prompts, with all that followed them. With 0, nothing stays.
    KeepTurns(usize),
    /// The last messages, to about this many tokens.
    KeepTokens(usize),
}

impl Default for Cut {
    /// As much as Pi keeps by default.
    fn default() -> Self {
        Self::KeepTokens(20_000)
    }
}

/// How many entries of `branch` the summary replaces. A call is never parted from its result.
/// `None` if it would replace no message of the current context, which begins at index `start`.
pub fn cut(branch: &[&Entry], start: usize, cut: &Cut) -> Option<usize> {
    let from_end = || branch.iter().enumerate().rev();
    let is_prompt = |(_, entry): &(usize, &&Entry)| matches!(entry.body, Body::Prompt { .. });
    let mut at = match cut {
        Cut::Before(id) => from_end().find(|(_, entry)| entry.id == *id)?.0,
        Cut::KeepTurns(0) => {
            return branch.iter().any(|entry| is_message(entry)).then_some(branch.len());
        }
        Cut::KeepTurns(turns) => from_end().filter(is_prompt).nth(turns - 1)?.0,
        Cut::KeepTokens(limit) => {
            let mut kept = 0;
            let fills = |(_, entry): &(usize, &&Entry)| {
                kept += entry.tokens();
                kept >= *limit
            };
            from_end().filter(|(_, entry)| is_message(entry)).find(fills)?.0
        }
    };

    let mut calls = HashMap::new();
    let mut pairs = Vec::new();
    for (position, entry) in branch.iter().enumerate() {
        calls.extend(entry.calls().map(|call| (call.id.as_deref(), position)));
        if let Body::ToolResult { call_id, .. } = &entry.body {
            pairs.extend(calls.get(&call_id.as_deref()).map(|call| (*call, position)));
        }
    }
    for (call, result) in pairs.into_iter().rev() {
        at = if result >= at { at.min(call) } else { at };
    }
    branch.get(start..at)?.iter().any(|entry| is_message(entry)).then_some(at)
}

fn is_message(entry: &Entry) -> bool {
    matches!(
        entry.body,
        Body::Prompt { .. }
            | Body::Reply(_)
            | Body::ToolResult { .. }
            | Body::Command { private: false, .. }
            | Body::Note { .. }
            | Body::BranchSummary { .. }
    )
}

impl Entry {
    /// About how many tokens the entry takes up in a model's context.
    pub fn tokens(&self) -> usize {
        let arguments = self.calls().map(|call| estimate_tokens(&call.text())).sum::<usize>();
        if is_message(self) { estimate_tokens(&self.full_text()) + arguments } else { 0 }
    }
}
