//! What a sentence is for and against, and whether it overturns another.

use std::{
    collections::{BTreeSet, HashMap},
    sync::LazyLock,
};

use super::{
    cues::{ALTERNATIVES, Cue},
    words::{Word, stem, words},
};

type Words = BTreeSet<String>;

/// How firmly a sentence tells the agent how to work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Firmness {
    /// The sentence is a question, a statement or small talk.
    #[default]
    None,
    /// The sentence is a wish, or is in a language whose cues are unknown.
    Wish,
    /// The sentence chooses, corrects or demands.
    Order,
    /// The sentence is a rule that is meant to last.
    Standing,
}

#[derive(Clone, Debug, Default)]
pub struct Intent {
    pub firmness: Firmness,
    pub is_question: bool,
    /// The sentence refers to something that it does not name, as in "do it like this".
    pub needs_context: bool,
    wanted: Words,
    unwanted: Words,
    /// Where the rule applies: the words after "for" or "when".
    scope: Words,
    /// `wanted`, `unwanted` and `scope` together.
    all: Words,
    cues: Vec<Cue>,
}

impl Intent {
    pub fn of(sentence: &str) -> Self {
        let (words, mut intent) = (words(sentence), Self::default());
        let mut negative = false;
        let ends = |word: &Word| *word == Word::Break || is(word, &[Cue::But, Cue::NotBut]);
        for clause in words.split_inclusive(ends) {
            negative = intent.read_clause(clause, negative);
        }
        intent.all = intent.subject().cloned().collect();
        let has_stop_word = words.contains(&Word::Stop);
        let is_english = has_stop_word
            || words.iter().any(|word| matches!(word, Word::Cue { english: true, .. }))
            || (sentence.is_ascii() && intent.subject().count() < 4);
        let floor = match intent.has(&[Cue::Change]) {
            true if intent.has(&[Cue::Use, Cue::Should, Cue::Insist, Cue::May]) => Firmness::Order,
            true => Firmness::Wish,
            false if !is_english && intent.subject().count() > 1 => Firmness::Wish,
            false => Firmness::None,
        };
        intent.firmness = intent.firmness.max(floor);
        intent.is_question = sentence.trim_end_matches(['!', ' ', ')']).ends_with(['?', '？']);
        let is_done = |word: &str| word.ends_with("ed") || word == "found";
        // "No tests found" forbids nothing.
        let plain_words = sentence.split(|c: char| !c.is_alphabetic());
        let from_no = plain_words.skip_while(|word| !word.eq_ignore_ascii_case("no"));
        let reports = intent.firmness == Firmness::Order
            && from_no.skip(2).take(2).any(|word| is_done(word) && word != "allowed")
            && !intent.has(&[Cue::Must, Cue::Use, Cue::Insist]);
        if intent.is_question || reports || intent.has(&[Cue::Temporary]) {
            intent.firmness = intent.firmness.min(Firmness::Wish);
        }
        intent
    }

    /// Reads one clause. Returns whether a list after it is negated too, as in "no tabs, emoji".
    fn read_clause(&mut self, clause: &[Word], after_negative: bool) -> bool {
        let is_subject = |word: &Word| matches!(word, Word::Subject(_));
        let negation = clause.iter().position(|word| is(word, &[Cue::Never, Cue::Dont, Cue::Not]));
        // "Use tabs not spaces" negates only its end, but "tabs are not allowed" negates "tabs".
        let turn = negation.map(|at| {
            let (before, after) = clause.split_at(at);
            let picks = before.iter().any(|word| is(word, &[Cue::Use, Cue::Decide]));
            if picks && after.iter().any(is_subject) { at } else { 0 }
        });
        let turn = turn.or_else(|| clause.iter().position(|word| is(word, &[Cue::InsteadOf])));
        let is_cue = |word: &Word| matches!(word, Word::Cue { cue, .. } if *cue != Cue::Filler);
        let only_lists = clause.iter().filter(|word| is_subject(word)).count() <= 3
            && !clause.iter().any(is_cue);
        let wholly =
            (after_negative && only_lists) || clause.iter().any(|word| is(word, &[Cue::NotBut]));
        let turn = if wholly { Some(0) } else { turn };

        let refers = |word: &Word| is(word, &[Cue::Pronoun, Cue::OutsideReference]);
        let last_object = clause.iter().rposition(|word| is_subject(word) || refers(word));
        let (mut opens, mut in_scope) = (true, false);
        for (at, word) in clause.iter().enumerate() {
            match word {
                Word::Subject(word) if in_scope => drop(self.scope.insert(word.clone())),
                Word::Subject(word) if turn.is_some_and(|turn| at >= turn) => {
                    self.unwanted.insert(word.clone());
                }
                Word::Subject(word) => drop(self.wanted.insert(word.clone())),
                Word::Cue { cue, english } => {
                    let opens_order = (opens && last_object >= Some(at)) || !english;
                    self.firmness = self.firmness.max(firmness(*cue, opens_order, *english));
                    in_scope =
                        *cue == Cue::Scope || (in_scope && (*cue == Cue::Filler || refers(word)));
                    self.needs_context |= *cue == Cue::OutsideReference
                        || (*cue == Cue::States && self.subject().next().is_none())
                        || (*cue == Cue::Pronoun && (opens || self.subject().nth(1).is_none()));
                    self.cues.push(if *cue == Cue::Actually && opens { Cue::Change } else { *cue });
                }
                Word::Stop | Word::Break => {}
            }
            opens = (opens && leads(word)) || is(word, &[Cue::Must, Cue::Should]);
        }
        turn.is_some() && clause.iter().any(is_subject) && clause.last() == Some(&Word::Break)
    }

    pub fn has(&self, cues: &[Cue]) -> bool {
        self.cues.iter().any(|cue| cues.contains(cue))
    }

    pub fn begins_with(&self, cue: Cue) -> bool {
        self.cues.first() == Some(&cue)
    }

    /// Like [`begins_with`](Self::begins_with), but "ok" or "please" may come first.
    pub fn opens_with(&self, cue: Cue) -> bool {
        self.cues.iter().find(|cue| !matches!(cue, Cue::Filler | Cue::Okay | Cue::Yes))
            == Some(&cue)
    }

    /// The stems of the words that say what the sentence is about.
    pub fn subject(&self) -> impl Iterator<Item = &String> {
        self.wanted.iter().chain(&self.unwanted).chain(&self.scope)
    }

    /// Whether this sentence says what `other` says, in much the same words.
    pub fn repeats(&self, other: &Self) -> bool {
        self.subject().next().is_some()
            && self.has(&[Cue::Retract]) == other.has(&[Cue::Retract])
            && (&self.wanted, &self.unwanted, &self.scope)
                == (&other.wanted, &other.unwanted, &other.scope)
    }

    /// Whether this sentence says what `rule` says, and perhaps more.
    pub fn restates(&self, rule: &Self) -> bool {
        let wanted: Words = self.wanted.union(&self.scope).cloned().collect();
        match rule.wanted.is_empty() {
            true => within(&rule.unwanted, &self.unwanted),
            false => within(&rule.wanted, &wanted),
        }
    }

    /// Whether this sentence overturns `earlier`. When in doubt, returns false so that both stand.
    pub fn reverses(&self, earlier: &Self) -> bool {
        let elsewhere = !self.scope.is_empty()
            && !earlier.scope.is_empty()
            && self.scope.is_disjoint(&earlier.scope);
        if elsewhere || self.is_question || self.has(&[Cue::Temporary]) || self.repeats(earlier) {
            return false;
        }
        let (now, then) = (&self.all, &earlier.all);
        let (shared, smaller) = (now.intersection(then).count(), now.len().min(then.len()));
        if self.has(&[Cue::Retract]) && shared > 0 && shared * 3 >= smaller * 2 {
            return true;
        }
        let announced = self.has(&[Cue::Change, Cue::InsteadOf, Cue::NotBut, Cue::Retract]);
        // An exception leaves the rule standing.
        if !announced && !self.scope.is_empty() && earlier.scope.is_empty() {
            return false;
        }
        let flips = |new: &Words, old: &Words| {
            (within(new, old) && (announced || shared * 2 >= then.len()))
                || (within(old, new) && (announced || shared * 2 >= now.len()))
        };
        flips(&self.unwanted, &earlier.wanted)
            || flips(&self.wanted, &earlier.unwanted)
            || self.replaces(earlier, announced, shared, smaller)
    }

    /// Whether this sentence picks a rival to `earlier`'s choice. Prohibitions replace nothing.
    fn replaces(&self, earlier: &Self, announced: bool, shared: usize, smaller: usize) -> bool {
        let has_alternatives =
            || self.wanted.iter().any(|word| alternatives(word).next().is_some());
        if !announced && self.wanted.len() > shared + 1 && !has_alternatives() {
            return false;
        }
        let new: Vec<_> = self.wanted.difference(&earlier.wanted).collect();
        let dropped = earlier.wanted.difference(&self.wanted);
        let old: Vec<_> = dropped.filter(|word| !self.scope.contains(*word)).collect();
        if new.is_empty() || old.is_empty() {
            return false;
        }
        let both_pick =
            [self, earlier].iter().all(|intent| intent.has(&[Cue::Use, Cue::Decide, Cue::Change]));
        let one_for_one = new.len() == 1 && old.len() == 1 && self.scope == earlier.scope;
        let is_number = |word: &&String| word.starts_with(|c: char| c.is_ascii_digit());
        let alternatives =
            new.iter().any(|new| alternatives(new).any(|alternative| old.contains(&alternative)));
        let same_place = shared >= 2 || (shared == 1 && (both_pick || !earlier.scope.is_empty()));
        (alternatives && self.has(&[Cue::Standing]))
            || (announced && (alternatives || (same_place && shared * 2 >= smaller)))
            || (one_for_one && alternatives)
            || (one_for_one && shared > 0 && new.iter().chain(&old).all(is_number))
    }
}

/// The words that name an alternative to `word`.
pub fn alternatives(word: &String) -> impl Iterator<Item = &String> {
    static FAMILIES: LazyLock<HashMap<String, Vec<String>>> = LazyLock::new(|| {
        let stems = |family: &'static str| family.split(' ').map(stem);
        let members = |family| stems(family).map(move |word| (word, stems(family).collect()));
        ALTERNATIVES.into_iter().flat_map(members).collect()
    });
    FAMILIES.get(word).into_iter().flatten()
}

fn firmness(cue: Cue, opens_order: bool, english: bool) -> Firmness {
    match cue {
        Cue::Standing => Firmness::Standing,
        Cue::Always | Cue::Never if opens_order => Firmness::Standing,
        Cue::Insist | Cue::InsteadOf | Cue::May | Cue::Retract if !opens_order => Firmness::Wish,
        Cue::Insist | Cue::InsteadOf | Cue::May | Cue::Retract => Firmness::Order,
        Cue::Dont | Cue::Use if opens_order => Firmness::Order,
        Cue::Must | Cue::Limit | Cue::Decide | Cue::NotBut => Firmness::Order,
        Cue::Should | Cue::Note | Cue::Never => Firmness::Wish,
        Cue::Not if !english => Firmness::Wish,
        _ => Firmness::None,
    }
}

/// Whether a word may come before the cue that starts an order.
fn leads(word: &Word) -> bool {
    is(word, &[Cue::Filler, Cue::Okay, Cue::Yes, Cue::Change, Cue::Actually])
        || is(word, &[Cue::Standing, Cue::Always, Cue::Insist])
}

fn is(word: &Word, cues: &[Cue]) -> bool {
    matches!(word, Word::Cue { cue, .. } if cues.contains(cue))
}

/// Whether `whole` has at least three quarters of the words of `part`.
fn within(part: &Words, whole: &Words) -> bool {
    !part.is_empty() && part.difference(whole).count() <= part.len() / 4
}
