//! Picks the few quotes of a branch that are worth keeping.

use std::collections::HashSet;

use super::{
    Condition, Memory, MemoryKind, Speaker, copied_output::without_copied_output,
    corrected_commands, episodes, from_dialogs, from_prompts, from_replies, procedures,
};
use crate::{
    Digest,
    conversation::{Body, Seen},
    language::{Intent, Rules},
    tool_runs::{ToolRun, runs},
};

/// A possible memory, before its entry's id and time are filled in.
pub(super) struct Candidate {
    pub kind: MemoryKind,
    pub speaker: Speaker,
    /// The position of the memory's entry in the branch.
    pub position: usize,
    pub text: String,
    pub condition: Condition,
    /// See [`Memory::former`].
    pub former: Option<Digest>,
}

impl Candidate {
    pub fn new(kind: MemoryKind, speaker: Speaker, position: usize, text: String) -> Self {
        Self { kind, speaker, position, text, condition: Condition::None, former: None }
    }

    /// Its speaker is whoever ran the command.
    pub fn of_run(kind: MemoryKind, branch: &[Seen<'_>], run: &ToolRun, text: String) -> Self {
        let by_user = matches!(branch[run.position].entry().body, Body::Command { .. });
        let speaker = if by_user { Speaker::User } else { Speaker::Assistant };
        Self::new(kind, speaker, run.position, text)
    }
}

/// The distinct memories of a branch, in the order in which they were said. Those that were later
/// overturned are included: see [`reverses`]. So are those that depend on other sessions: see
/// [`supported`](super::supported). Paths are relative to `cwd`.
pub fn learn(branch: &[Seen<'_>], cwd: Option<&str>) -> Vec<Memory> {
    let rules = Rules::of(branch);
    let mut candidates = from_prompts::of(branch, &rules);
    candidates.extend(without_copied_output(from_replies::of(branch, &rules), branch));
    candidates.extend(from_dialogs::of(branch, &rules));
    let runs = runs(branch, cwd);
    candidates.extend(procedures::of(branch, &runs));
    candidates.extend(episodes::of(branch, &runs));
    candidates.extend(corrected_commands::of(branch, &runs));
    candidates.sort_by_key(|candidate| candidate.position);

    // Keep the last of several duplicates, since it may reinstate a rule overturned in between.
    let mut kept = HashSet::new();
    let memory = |Candidate { kind, speaker, position, text, condition, former }| {
        let entry = branch[position].entry();
        Memory { kind, text, speaker, entry: entry.id.clone(), at: entry.at, condition, former }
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
