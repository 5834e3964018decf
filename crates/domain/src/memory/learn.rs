//! Picks the few quotes of a branch that are worth keeping.

use std::collections::HashSet;

use super::{Memory, MemoryKind, Speaker, echoes::without_echoes, experience, statements};
use crate::{
    conversation::Seen,
    language::{Rules, Stance},
};

/// A memory before it is given its entry.
pub(super) struct Candidate {
    pub kind: MemoryKind,
    pub speaker: Speaker,
    /// The place of its entry on the branch.
    pub position: usize,
    pub text: String,
}

/// The memories of a branch in the order in which they were said, each once. One that was overturned
/// later is among them: see [`reverses`]. Paths are given from the folder `cwd`.
pub fn learn(branch: &[Seen<'_>], cwd: Option<&str>) -> Vec<Memory> {
    let rules = Rules::of(branch);
    let mut candidates = statements::of_user(branch, &rules);
    candidates.extend(without_echoes(statements::of_models(branch, &rules), branch));
    candidates.extend(experience::of(branch, cwd));
    candidates.sort_by_key(|it| it.position);

    // The last of several is kept: it may bring back what was overturned in between.
    let mut kept = HashSet::new();
    let memory = |Candidate { kind, speaker, position, text }| {
        let entry = branch[position].entry();
        Memory { kind, text, speaker, entry: entry.id.clone(), at: entry.at }
    };
    let mut memories: Vec<_> =
        candidates.into_iter().rev().map(memory).filter(|it| kept.insert(it.hash())).collect();
    memories.reverse();
    memories
}

/// Whether the quote `later` overturns the quote `earlier`. In doubt it does not.
pub fn reverses(later: &str, earlier: &str) -> bool {
    Stance::of(later).reverses(&Stance::of(earlier))
}

/// Whether two quotes say the same in much the same words.
pub fn repeats(one: &str, other: &str) -> bool {
    Stance::of(one).repeats(&Stance::of(other))
}
