//! What the user has laid down on a branch, and which of it still stands.

use std::collections::{BTreeSet, HashMap};

use super::{Cue, Force, Stance, sentences, stance::rivals};
use crate::conversation::{Body, Seen};

/// How many earlier rules with a word in common a sentence is held against, for each word.
const MAX_COMPARED: usize = 200;
/// How many for all its words together. The rarest words come first.
const MAX_COMPARED_IN_ALL: usize = 600;

/// One sentence of the user's.
#[derive(Debug)]
pub struct Rule {
    pub text: String,
    /// The sentence before it in its prompt.
    pub lead: Option<String>,
    pub stance: Stance,
    /// The place of its entry on the branch.
    pub position: usize,
    /// The rule that overturned it.
    pub reversed_by: Option<usize>,
    /// A later rule says the same.
    pub repeated: bool,
}

impl Rule {
    pub fn stands(&self) -> bool {
        self.reversed_by.is_none() && !self.repeated
    }
}

#[derive(Debug, Default)]
pub struct Rules {
    pub all: Vec<Rule>,
    by_word: HashMap<String, Vec<usize>>,
}

impl Rules {
    pub fn of(branch: &[Seen<'_>]) -> Self {
        let (mut rules, mut last_prompt) = (Self::default(), 0);
        for (position, seen) in branch.iter().enumerate() {
            if !matches!(seen.entry().body, Body::Prompt { .. }) {
                continue;
            }
            let (text, mut lead, mut announced) = (seen.words(), None::<&str>, false);
            for sentence in sentences(&text) {
                let mut stance = Stance::of(sentence);
                let is_bare = stance.subject().next().is_none();
                if std::mem::take(&mut announced) {
                    stance = Stance::of(&format!("actually, {sentence}"));
                }
                // "Change of plan. Use Y." is one thought.
                announced = is_bare && stance.has(&[Cue::Change, Cue::Retract]);
                let takes_back = is_bare && stance.has(&[Cue::Retract]);
                if stance.force > Force::None {
                    let lead = lead.map(str::to_owned);
                    let text = sentence.to_owned();
                    let rule =
                        Rule { text, lead, stance, position, reversed_by: None, repeated: false };
                    rules.add(rule, takes_back.then_some(last_prompt));
                }
                lead = Some(sentence);
            }
            last_prompt = position;
        }
        rules
    }

    /// `takes_back` is where the prompt stands whose last rule this one withdraws unnamed.
    fn add(&mut self, mut rule: Rule, takes_back: Option<usize>) {
        let number = self.all.len();
        if let Some(last) =
            self.all.last_mut().filter(|it| takes_back.is_some_and(|at| it.position >= at))
        {
            last.reversed_by = Some(number);
        }
        let mut force = rule.stance.force;
        for earlier in self.sharing_a_word(&rule.stance) {
            let earlier = &mut self.all[earlier];
            // A passing wish overturns no standing rule, unless it says that it is a change.
            let weighs = rule.stance.force >= earlier.stance.force.min(Force::Order)
                || rule.stance.has(&[Cue::Change, Cue::Over, Cue::May, Cue::Retract]);
            if earlier.reversed_by.is_some() || !weighs {
                continue;
            }
            if rule.stance.repeats(&earlier.stance) {
                earlier.repeated = rule.stance.force >= earlier.stance.force;
            } else if earlier.position < rule.position && rule.stance.reverses(&earlier.stance) {
                earlier.reversed_by = Some(number);
                // It matters as much as what it overturns.
                force = force.max(earlier.stance.force);
            }
        }
        rule.stance.force = force;
        for word in rule.stance.subject() {
            self.by_word.entry(word.clone()).or_default().push(number);
        }
        self.all.push(rule);
    }

    /// Whether a line of a model's says what the user has since overturned.
    pub fn outdate(&self, line: &str) -> bool {
        let stance = Stance::of(line);
        let related = || self.sharing_a_word(&stance).into_iter().map(|it| &self.all[it]);
        related().any(|rule| rule.reversed_by.is_some() && stance.echoes(&rule.stance))
            && !related().any(|rule| rule.stands() && stance.echoes(&rule.stance))
    }

    fn sharing_a_word(&self, stance: &Stance) -> BTreeSet<usize> {
        let words = stance.subject().flat_map(|word| rivals(word).chain([word]));
        let words: BTreeSet<_> = words.collect();
        let mut lists: Vec<_> = words.iter().filter_map(|word| self.by_word.get(*word)).collect();
        lists.sort_by_key(|list| list.len());
        let latest = lists.into_iter().flat_map(|list| list.iter().rev().take(MAX_COMPARED));
        latest.take(MAX_COMPARED_IN_ALL).copied().collect()
    }
}
