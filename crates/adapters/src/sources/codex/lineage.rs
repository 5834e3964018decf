//! Tells a thread's own turns from those that it copied from its parent.

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Lineage {
    /// The thread's id, if it is a subagent.
    subagent: Option<String>,
    /// The id of the oldest subagent among its ancestors.
    ancestor: Option<String>,
    /// The turn is older than the subagent, and so a copy of its parent's.
    inherited: bool,
    /// The turn was copied from `ancestor`, or from a later subagent.
    is_ancestors: bool,
    /// The file starts with a copy, and no turn has begun in it yet.
    before_turns: bool,
}

/// Whose turn is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    /// A person's turn, or a copy of one.
    Person,
    /// This subagent's own turn.
    Subagent,
    /// A copy of another subagent's turn.
    Ancestor,
}

impl Lineage {
    /// For a file with this header. `copies` says that it starts with a copy of its parent's lines.
    pub fn new(subagent: Option<String>, copies: bool) -> Self {
        let inherited = copies && subagent.is_some();
        Self { subagent, inherited, before_turns: copies, ..Self::default() }
    }

    /// Takes the copied header of an ancestor that is a subagent. The oldest comes last.
    pub fn add_ancestor(&mut self, id: String) {
        self.ancestor = Some(id);
    }

    pub fn enter_turn(&mut self, turn: Option<&str>) {
        // UUIDs of version 7 sort by time.
        let is_timed = |id: &&str| id.len() == 36 && id.as_bytes()[14] == b'7';
        let is_before = |thread: &Option<String>| {
            Some(turn.filter(is_timed)? < thread.as_deref().filter(is_timed)?)
        };
        self.inherited = is_before(&self.subagent) == Some(true);
        self.is_ancestors = self.inherited && is_before(&self.ancestor) == Some(false);
        self.before_turns = false;
    }

    pub fn turn(&self) -> Turn {
        match self.subagent {
            Some(_) if !self.inherited => Turn::Subagent,
            Some(_) if self.is_ancestors => Turn::Ancestor,
            _ => Turn::Person,
        }
    }

    /// Whether this is a subagent that copied the turn from its parent.
    pub fn is_inherited(&self) -> bool {
        self.inherited
    }

    /// Whether a token count here was copied without the start of its turn. Nothing would then show
    /// that the count is a copy, or which model it was for.
    pub fn lacks_turn(&self, replied: bool) -> bool {
        self.before_turns && (self.inherited || !replied)
    }
}
