//! Picks the few quotes of a branch that are worth keeping.

use std::collections::HashSet;

use super::{
    Memory, MemoryKind, Speaker, copied_output::without_copied_output, from_messages, from_runs,
};
use crate::{
    conversation::Seen,
    language::{Intent, Rules},
};

/// A possible memory, before its entry's id and time are filled in.
pub(super) struct Candidate {
    pub kind: MemoryKind,
    pub speaker: Speaker,
    /// The position of the memory's entry in the branch.
    pub position: usize,
    pub text: String,
}

/// The distinct memories of a branch, in the order in which they were said. Those that were later
/// overturned are included: see [`reverses`]. Paths are relative to `cwd`.
pub fn learn(branch: &[Seen<'_>], cwd: Option<&str>) -> Vec<Memory> {
    let rules = Rules::of(branch);
    let mut candidates = from_messages::of_user(branch, &rules);
    candidates.extend(without_copied_output(from_messages::of_models(branch, &rules), branch));
    candidates.extend(from_runs::of(branch, cwd));
    candidates.sort_by_key(|candidate| candidate.position);

    // Keep the last of several duplicates, since it may reinstate a rule overturned in between.
    let mut kept = HashSet::new();
    let memory = |Candidate { kind, speaker, position, text }| {
        let entry = branch[position].entry();
        Memory { kind, text, speaker, entry: entry.id.clone(), at: entry.at }
    };
    let mut memories: Vec<_> = candidates.into_iter().rev().map(memory).collect();
    memories.retain(|memory| kept.insert(memory.hash()));
    memories.reverse();
    memories
}

/// Whether the quote `later` overturns the quote `earlier`. False when in doubt.
pub fn reverses(later: &str, earlier: &str) -> bool {
    Intent::of(later).reverses(&Intent::of(earlier))
}

/// Whether two quotes say the same in much the same words.
pub fn repeats(one: &str, other: &str) -> bool {
    Intent::of(one).repeats(&Intent::of(other))
}
