//! The rules that the user gave on a branch, and which of them still hold.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
    sync::LazyLock,
};

use super::{Cue, Firmness, Intent, intent::alternatives, sentences};
use crate::conversation::Seen;

/// How many earlier rules a sentence is compared with. The limit keeps the time linear.
const MAX_COMPARED: usize = 16;
/// Those are chosen among this many of the latest rules that have each of its words.
const MAX_PER_WORD: usize = 200;
/// The same limit for all of a sentence's words together. The rarest words come first.
const MAX_COUNTED: usize = 600;

/// Words that point at a rule without saying what it is about, as in "forget that last rule".
static WORDS_FOR_A_RULE: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let words = "rule instruction constraint restriction message last previous earlier said";
    Intent::of(words).subject().cloned().collect()
});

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
    /// The index of a later rule that changes something on the same subject, but perhaps not this.
    pub doubted_by: Option<usize>,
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
    /// How many words each rule's subject has.
    sizes: Vec<usize>,
}

impl Rules {
    pub fn of(branch: &[Seen<'_>]) -> Self {
        let (mut rules, mut last_prompt) = (Self::default(), 0);
        for (position, seen) in branch.iter().enumerate().filter(|(_, seen)| seen.is_prompt()) {
            let (text, mut previous_sentence, mut announced) = (seen.words(), None::<&str>, false);
            for sentence in sentences(&text) {
                let mut intent = Intent::of(sentence);
                let is_bare = intent.subject().all(|word| WORDS_FOR_A_RULE.contains(word));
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
                        doubted_by: None,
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
        for earlier in self.closest(&rule.intent, |rule| rule.reversed_by.is_none()) {
            let earlier = &mut self.all[earlier];
            // A mere wish cannot overturn a firmer rule, unless it is worded as a change.
            let weighs = rule.intent.firmness >= earlier.intent.firmness.min(Firmness::Order)
                || rule.intent.has(&[Cue::Change, Cue::InsteadOf, Cue::May, Cue::Retract]);
            if !weighs {
                continue;
            }
            if rule.intent.repeats(&earlier.intent) {
                earlier.repeated = rule.intent.firmness >= earlier.intent.firmness;
            } else if earlier.position < rule.position && rule.intent.reverses(&earlier.intent) {
                earlier.reversed_by = Some(number);
                // A rule becomes as firm as the rule that it overturns.
                firmness = firmness.max(earlier.intent.firmness);
            } else if earlier.position < rule.position && casts_doubt(&rule.intent, &earlier.intent)
            {
                earlier.doubted_by = Some(number);
            }
        }
        rule.intent.firmness = firmness;
        for word in rule.intent.subject() {
            self.by_word.entry(word.clone()).or_default().push(number);
        }
        self.sizes.push(rule.intent.subject().count());
        self.all.push(rule);
    }

    /// Whether a line that a model wrote says what the user has since overturned.
    pub fn is_outdated(&self, line: &str) -> bool {
        let intent = Intent::of(line);
        let restates_one = |is_wanted: fn(&Rule) -> bool| {
            let closest = self.closest(&intent, is_wanted);
            closest.into_iter().any(|number| intent.restates(&self.all[number].intent))
        };
        restates_one(|rule| rule.reversed_by.is_some()) && !restates_one(Rule::stands)
    }

    /// The wanted rules that have most of their words in common with `intent`, or most of its words.
    /// Counting shared words is cheap, and comparing two intents is not.
    fn closest(&self, intent: &Intent, is_wanted: fn(&Rule) -> bool) -> Vec<usize> {
        let words = intent.subject().flat_map(|word| alternatives(word).chain([word]));
        let words: BTreeSet<_> = words.collect();
        let mut lists: Vec<_> = words.iter().filter_map(|word| self.by_word.get(*word)).collect();
        lists.sort_by_key(|list| list.len());
        let latest =
            lists.into_iter().flat_map(|list| &list[list.len().saturating_sub(MAX_PER_WORD)..]);
        let mut numbers: Vec<_> = latest.take(MAX_COUNTED).copied().collect();
        numbers.sort();

        let own_size = intent.subject().count();
        let score = |same: &[usize]| {
            let (number, rule) = (same[0], &self.all[same[0]]);
            let overlap = (100 * same.len() / own_size.min(self.sizes[number])).min(100);
            is_wanted(rule).then_some(Reverse((overlap, rule.intent.firmness, number)))
        };
        let mut scores: Vec<_> = numbers.chunk_by(usize::eq).filter_map(score).collect();
        if scores.len() > MAX_COMPARED {
            scores.select_nth_unstable(MAX_COMPARED);
        }
        scores.into_iter().take(MAX_COMPARED).map(|Reverse((.., number))| number).collect()
    }
}

/// Whether `later` withdraws, changes or permits something, on the subject of `earlier`.
fn casts_doubt(later: &Intent, earlier: &Intent) -> bool {
    if later.is_question || !later.has(&[Cue::Retract, Cue::Change, Cue::May]) {
        return false;
    }
    let shared = later.subject().filter(|word| earlier.subject().any(|other| other == *word));
    let needed = later.subject().count().min(earlier.subject().count()).div_ceil(2);
    shared.count() >= if later.has(&[Cue::Retract]) { 1 } else { needed.max(1) }
}
