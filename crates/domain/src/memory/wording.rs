//! Tells a sentence that means something alone, and later, from one that needs its moment.

use std::{collections::HashSet, sync::LazyLock};

use crate::{
    is_among,
    language::{Cue, Intent, names},
    search::{english_stem, is_stop_word, whole_words},
};

/// A longer quote is too long to be a memory.
pub const MAX_QUOTE_CHARS: usize = 320;
/// An order about more things is a task.
pub const MAX_ORDER_SUBJECTS: usize = 10;
/// Verbs for the steps of any task.
const STEPS: &str = "apply build change code commit continue create delete deploy do edit execute \
    fix implement let make merge modify open post proceed push read remove rename reply revert run \
    start touch update worry write";
/// Other words with which a request opens.
const REQUESTS: &str = "add can check convert could find migrate move refactor review rewrite";
/// Words that name no topic: those for an offered choice, for any work, and for small talk.
const VAGUE: &str = "actually always anything approach command dont else everything file first go \
    last lets need never no not now ok okay one option plan please recommend recommendation second \
    source suggest suggestion thing third tool use want way work yeah yes";
/// Words that point to one particular thing.
const DEFINITE: &str = "the my your any anything it them";

/// Words that say that a choice was thought about.
const DELIBERATE: &str = "deliberately explicitly intentionally purposely";

/// The words of a sentence, in lower case, without apostrophes.
pub struct Wording<'a> {
    sentence: &'a str,
    words: Vec<String>,
    /// It has a word such as "explicitly", which is not among `words`.
    pub is_deliberate: bool,
}

impl<'a> Wording<'a> {
    pub fn of(sentence: &'a str) -> Self {
        let mut words = whole_words(&sentence.replace(['\'', '’'], ""));
        let is_deliberate = words.extract_if(.., |word| is_among(DELIBERATE, word)).count() > 0;
        Self { sentence, words, is_deliberate }
    }

    /// The words after the first of `phrases`, separated by commas, that opens the sentence.
    pub fn after_opening(&self, phrases: &str) -> Option<&[String]> {
        let rest = self.opening();
        phrases.split(',').find_map(|phrase| {
            let phrase: Vec<_> = phrase.split_whitespace().collect();
            (*rest.get(..phrase.len())? == phrase).then(|| &rest[phrase.len()..])
        })
    }

    /// The words from the first that means something.
    fn opening(&self) -> &[String] {
        const LEADING: &str =
            "also and actually btw hmm now oh ok okay omfg omg please so the ugh yeah yes";
        &self.words[self.words.iter().take_while(|word| is_among(LEADING, word)).count()..]
    }

    /// Whether it asks for a piece of work, as "add a flag that must be set" does.
    pub fn sets_task(&self) -> bool {
        let is_verb = |word: &String| is_among(STEPS, word) || is_among(REQUESTS, word);
        let is_order = self.opening().first().is_some_and(is_verb) && !self.opens_with("do not");
        is_order && (self.has(DEFINITE) || self.has("a an"))
    }

    pub fn opens_with(&self, phrases: &str) -> bool {
        self.after_opening(phrases).is_some()
    }

    /// The words before and after the first `word`, without those that lead up to the sentence.
    pub fn around(&self, word: &str) -> Option<(&[String], &[String])> {
        let words = self.opening();
        words.iter().position(|own| own == word).map(|at| (&words[..at], &words[at + 1..]))
    }

    /// Whether it has any of `words`, separated by spaces.
    pub fn has(&self, words: &str) -> bool {
        self.words.iter().any(|word| is_among(words, word))
    }

    /// How many words say what it is about. "Do not edit files" and "Go with option 2" have none.
    pub fn topic_words(&self) -> usize {
        static NO_TOPIC: LazyLock<HashSet<String>> = LazyLock::new(|| {
            STEPS.split(' ').chain(VAGUE.split(' ')).map(|word| english_stem(word).into()).collect()
        });
        let is_topic = |word: &&String| {
            word.len() > 1 && !is_stop_word(word) && !NO_TOPIC.contains(&*english_stem(word))
        };
        self.words.iter().filter(is_topic).count()
    }

    /// Whether it is about one step on one thing, as "don't touch the theme" is.
    pub fn is_about_one_step(&self) -> bool {
        self.has(STEPS) && (self.has(DEFINITE) || names(self.sentence).next().is_some())
    }

    /// Whether it names something in code, or has a capital letter inside a word, as "SQLite" has.
    pub fn is_specific(&self) -> bool {
        let has_capital = |word: &str| word.chars().skip(1).any(char::is_uppercase);
        self.sentence.contains('`')
            || names(self.sentence).next().is_some()
            || self.sentence.split(' ').any(has_capital)
    }
}

/// Whether a sentence means the same to someone who has not read the conversation.
pub fn stands_alone(sentence: &str, intent: &Intent) -> bool {
    !intent.needs_context && is_whole_and_firm(sentence, intent)
}

/// Whether a sentence is complete, short enough to quote, and neither asks nor hedges.
pub fn is_whole_and_firm(sentence: &str, intent: &Intent) -> bool {
    !intent.is_question
        && !intent.begins_with(Cue::But)
        && !intent.has(&[Cue::Hedge, Cue::Temporary])
        && ![" the", " a", " an", " and", " of", ","].iter().any(|cut| sentence.ends_with(cut))
        && !sentence.starts_with('#')
        && !sentence.ends_with([':', '：'])
        && sentence.chars().count() <= MAX_QUOTE_CHARS
        && intent.subject().next().is_some()
}
