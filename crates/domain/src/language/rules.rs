//! The rules that the user gave on a branch, and which of them still hold.

use std::collections::{BTreeSet, HashMap};

use super::{Cue, Firmness, Intent, intent::alternatives, sentences};
use crate::conversation::Seen;

/// How many earlier rules a sentence is compared with, for each of its words.
const MAX_COMPARED: usize = 200;
/// The same limit for all of a sentence's words together. The rarest words come first.
const MAX_COMPARED_IN_ALL: usize = 600;

/// A sentence in which the user tells the agent how to work.
#[derive(Debug)]
pub struct Rule {
    pub text: String,
    /// The previous sentence in the same prompt.
    pub previous_sentence: Option<String>,
    pub intent: Intent,
    /// The position of the rule's entry in the branch.
    pub position: usize,
    /// The index in `Rules::all` of the rule that overturned this one.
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
        for (position, seen) in branch.iter().enumerate().filter(|(_, seen)| seen.is_prompt()) {
            let (text, mut previous_sentence, mut announced) = (seen.words(), None::<&str>, false);
            for sentence in sentences(&text) {
                let mut intent = Intent::of(sentence);
                let is_bare = intent.subject().next().is_none();
                if std::mem::take(&mut announced) {
                    intent = Intent::of(&format!("actually, {sentence}"));
                }
                // "Change of plan. Use Y." is read as one sentence.
                announced = is_bare && intent.has(&[Cue::Change, Cue::Retract]);
                let takes_back = is_bare && intent.has(&[Cue::Retract]);
                if intent.firmness > Firmness::None {
                    let rule = Rule {
                        text: sentence.to_owned(),
                        previous_sentence: previous_sentence.map(str::to_owned),
                        intent,
                        position,
                        reversed_by: None,
                        repeated: false,
                    };
                    rules.add(rule, takes_back.then_some(last_prompt));
                }
                previous_sentence = Some(sentence);
            }
            last_prompt = position;
        }
        rules
    }

    /// `takes_back` is set for a bare "scratch that": the position of the prompt that it withdraws.
    fn add(&mut self, mut rule: Rule, takes_back: Option<usize>) {
        let number = self.all.len();
        let is_withdrawn = |last: &&mut Rule| takes_back.is_some_and(|at| last.position >= at);
        if let Some(last) = self.all.last_mut().filter(is_withdrawn) {
            last.reversed_by = Some(number);
        }
        let mut firmness = rule.intent.firmness;
        for earlier in self.sharing_a_word(&rule.intent) {
            let earlier = &mut self.all[earlier];
            // A mere wish cannot overturn a firmer rule, unless it is worded as a change.
            let weighs = rule.intent.firmness >= earlier.intent.firmness.min(Firmness::Order)
                || rule.intent.has(&[Cue::Change, Cue::InsteadOf, Cue::May, Cue::Retract]);
            if earlier.reversed_by.is_some() || !weighs {
                continue;
            }
            if rule.intent.repeats(&earlier.intent) {
                earlier.repeated = rule.intent.firmness >= earlier.intent.firmness;
            } else if earlier.position < rule.position && rule.intent.reverses(&earlier.intent) {
                earlier.reversed_by = Some(number);
                // A rule becomes as firm as the rule that it overturns.
                firmness = firmness.max(earlier.intent.firmness);
            }
        }
        rule.intent.firmness = firmness;
        for word in rule.intent.subject() {
            self.by_word.entry(word.clone()).or_default().push(number);
        }
        self.all.push(rule);
    }

    /// Whether a line that a model wrote says what the user has since overturned.
    pub fn is_outdated(&self, line: &str) -> bool {
        let intent = Intent::of(line);
        let related = || self.sharing_a_word(&intent).into_iter().map(|number| &self.all[number]);
        related().any(|rule| rule.reversed_by.is_some() && intent.restates(&rule.intent))
            && !related().any(|rule| rule.stands() && intent.restates(&rule.intent))
    }

    fn sharing_a_word(&self, intent: &Intent) -> BTreeSet<usize> {
        let words = intent.subject().flat_map(|word| alternatives(word).chain([word]));
        let words: BTreeSet<_> = words.collect();
        let mut lists: Vec<_> = words.iter().filter_map(|word| self.by_word.get(*word)).collect();
        lists.sort_by_key(|list| list.len());
        let latest = lists.into_iter().flat_map(|list| list.iter().rev().take(MAX_COMPARED));
        latest.take(MAX_COMPARED_IN_ALL).copied().collect()
    }
}
