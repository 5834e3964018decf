//! What other sessions say for or against a quote. One session alone cannot show that a command is
//! a habit, or that a rule is only a line of a template.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use serde::{Deserialize, Serialize};

use super::{Held, Said, shape::Reach};
use crate::{Digest, Time, archive::CatalogKey};

/// How many sessions make a command a habit.
const HABIT_SESSIONS: usize = 2;

/// What a quote needs from other sessions in order to be shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Condition {
    /// Nothing.
    #[default]
    None,
    /// Another session of the project must have it too. Only an older cache has this.
    Recurs,
    /// Of the project's quotes in its group, it must reach furthest, and then be the most used.
    BestVariant {
        /// The hash of what the variants have in common.
        group: Digest,
        /// How much of the project its command works on. One for a single test is never shown.
        reach: Reach,
        /// It is no memory unless the group has another session, or a variant that needs none.
        needs_repeat: bool,
    },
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
            uses.entry(subject).or_default().add(session, &memory.said);
        }
    }
    let holds = |memory: &Held| {
        let uses = counted(memory).and_then(|subject| uses.get(&subject));
        let sessions = uses.map_or(0, |uses| uses.sessions.len());
        match memory.said.condition {
            Condition::None => true,
            Condition::Recurs => sessions >= HABIT_SESSIONS,
            Condition::BestVariant { .. } => uses.is_some_and(|uses| {
                (uses.is_certain || sessions >= HABIT_SESSIONS)
                    && uses.best.is_some_and(|(.., hash)| hash == memory.said.hash)
            }),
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
        Condition::BestVariant { group, .. } => Some((group, Some(memory.project()))),
        Condition::NoTemplate { passage, .. } => Some((passage, None)),
    }
}

#[derive(Default)]
struct Uses<'a> {
    sessions: HashSet<&'a CatalogKey>,
    times: HashSet<Time>,
    /// How many sessions have each variant.
    variants: HashMap<Digest, usize>,
    /// The reach, sessions, length and hash of the variant to show.
    best: Option<(Reach, Reverse<usize>, usize, Digest)>,
    /// A variant needs no second session.
    is_certain: bool,
}

impl<'a> Uses<'a> {
    fn add(&mut self, session: &'a CatalogKey, said: &Said) {
        // A fork's copy has the time of its original, and does not count.
        if said.at.is_none_or(|at| self.times.insert(at)) {
            self.sessions.insert(session);
        }
        if let Condition::BestVariant { reach, needs_repeat, .. } = said.condition
            && reach < Reach::Test
        {
            let sessions = self.variants.entry(said.hash).or_default();
            *sessions += 1;
            let variant = (reach, Reverse(*sessions), said.text.len(), said.hash);
            self.best = Some(self.best.map_or(variant, |best| best.min(variant)));
            self.is_certain |= !needs_repeat;
        }
    }
}
