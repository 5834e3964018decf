//! What other sessions say for or against a quote. One session alone cannot show that a command is
//! a habit, or that a rule is only a line of a template.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::Held;
use crate::{Digest, Time, archive::CatalogKey};

/// How many sessions make a command a habit.
const HABIT_SESSIONS: usize = 2;

/// What a quote needs from other sessions in order to be shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Condition {
    /// Nothing.
    #[default]
    None,
    /// Another session of the project must have it too.
    Recurs,
    /// It must not come from a template.
    NoTemplate {
        /// The hash of the quote with the sentences around it.
        passage: Digest,
        /// How many sessions with that passage make it a template.
        sessions: usize,
    },
}

/// The memories whose conditions hold.
pub fn supported(mut memories: Vec<Held>) -> Vec<Held> {
    let mut uses = HashMap::<_, Uses<'_>>::new();
    for memory in &memories {
        if let Some((subject, session)) = counted(memory).zip(memory.key()) {
            uses.entry(subject).or_default().add(session, memory.said.at);
        }
    }
    let holds = |memory: &Held| {
        let sessions = counted(memory).and_then(|subject| uses.get(&subject));
        let sessions = sessions.map_or(0, |uses| uses.sessions.len());
        match memory.said.condition {
            Condition::None => true,
            Condition::Recurs => sessions >= HABIT_SESSIONS,
            Condition::NoTemplate { sessions: limit, .. } => sessions < limit,
        }
    };
    let mut verdicts = memories.iter().map(holds).collect::<Vec<_>>().into_iter();
    memories.retain(|_| verdicts.next() == Some(true));
    memories
}

/// What to count for a memory's condition, and in which project. Templates cross projects.
fn counted(memory: &Held) -> Option<(Digest, Option<Digest>)> {
    match memory.said.condition {
        Condition::None => None,
        Condition::Recurs => Some((memory.said.hash, Some(memory.project()))),
        Condition::NoTemplate { passage, .. } => Some((passage, None)),
    }
}

#[derive(Default)]
struct Uses<'a> {
    sessions: HashSet<&'a CatalogKey>,
    times: HashSet<Time>,
}

impl<'a> Uses<'a> {
    /// A fork's copy has the time of its original, and does not count.
    fn add(&mut self, session: &'a CatalogKey, at: Option<Time>) {
        if at.is_none_or(|at| self.times.insert(at)) {
            self.sessions.insert(session);
        }
    }
}
