//! Cuts a sentence into cues and the words that carry its subject.

use std::{collections::HashMap, sync::LazyLock};

use rust_stemmers::{Algorithm, Stemmer};

use super::cues::{Cue, PHRASES};
use crate::search::{fold, is_stop_word, is_unspaced};

/// The most units in a phrase.
const MAX_PHRASE: usize = 6;
/// Words that begin alike count as one, which stands in for the grammar of other languages.
const STEM_LETTERS: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Word {
    Cue {
        cue: Cue,
        english: bool,
    },
    /// It only holds an English sentence together.
    Stop,
    /// It says what the sentence is about.
    Subject(String),
    /// The mark that ends a clause.
    Break,
}

/// A word, or one character of a script without spaces. One of code is never a cue.
struct Unit {
    text: String,
    is_code: bool,
}

static CUES: LazyLock<HashMap<String, Word>> = LazyLock::new(|| {
    let mut cues = HashMap::new();
    for (cue, english, others) in PHRASES {
        for (phrases, english) in [(others, false), (english, true)] {
            for phrase in phrases.split(',').filter(|it| !it.is_empty()) {
                let key: Vec<_> = units(phrase).into_iter().map(|unit| unit.text).collect();
                cues.insert(key.join(" "), Word::Cue { cue, english });
            }
        }
    }
    cues
});

pub fn words(sentence: &str) -> Vec<Word> {
    let (units, mut words, mut at) = (units(sentence), Vec::new(), 0);
    // The character before this one, and whether a pair has already taken it.
    let mut run: Option<(&str, bool)> = None;
    while let Some(unit) = units.get(at) {
        let cue = longest_cue(&units[at..]);
        let first = unit.text.chars().next().unwrap_or_default();
        let is_grammar = ('\u{3041}'..='\u{309f}').contains(&first);
        at += cue.as_ref().map_or(1, |(_, length)| *length);
        if cue.is_none() && is_unspaced(first) && !is_grammar {
            words.extend(run.map(|(before, _)| Word::Subject(format!("{before}{first}"))));
            run = Some((&unit.text, run.is_some()));
            continue;
        }
        words.extend(run.take().filter(|it| !it.1).map(|(alone, _)| Word::Subject(alone.into())));
        words.extend(match cue {
            Some((cue, _)) => Some(cue),
            None if is_grammar => None,
            None if unit.text == "," => Some(Word::Break),
            None if is_stop_word(&unit.text) => Some(Word::Stop),
            None => Some(Word::Subject(stem(&unit.text))),
        });
    }
    words.extend(run.filter(|it| !it.1).map(|(alone, _)| Word::Subject(alone.into())));
    words
}

pub fn stem(word: &str) -> String {
    if !word.chars().all(char::is_alphabetic) {
        return word.into();
    }
    match &*Stemmer::create(Algorithm::English).stem(word) {
        "touch" | "chang" | "modifi" | "alter" => "edit".into(),
        "ad" => "add".into(),
        stem => stem.chars().take(STEM_LETTERS).collect(),
    }
}

fn longest_cue(units: &[Unit]) -> Option<(Word, usize)> {
    let (mut key, mut found) = (String::new(), None);
    for (index, unit) in units.iter().take(MAX_PHRASE).take_while(|it| !it.is_code).enumerate() {
        key.extend((index > 0).then_some(' '));
        key.push_str(&unit.text);
        found = CUES.get(&key).map(|cue| (cue.clone(), index + 1)).or(found);
    }
    found
}

fn units(sentence: &str) -> Vec<Unit> {
    let mut spaced = String::new();
    for c in sentence.chars() {
        match c {
            '\'' | '’' | '*' => {}
            '，' | '、' | '；' | '：' | '。' | '—' | '–' | '(' | ')' => {
                spaced.push_str(" , ");
            }
            _ if is_unspaced(c) => spaced.extend([' ', c, ' ']),
            _ => spaced.push(c),
        }
    }
    let (mut units, mut in_code) = (Vec::new(), false);
    for chunk in fold(&spaced).split_whitespace() {
        let word = chunk.trim_matches(|c: char| !c.is_alphanumeric() && !is_unspaced(c));
        let is_code = in_code
            || chunk.starts_with(['`', '-'])
            || word.contains(|c: char| c.is_ascii_punctuation());
        in_code ^= chunk.matches('`').count() % 2 == 1;
        let is_compound = word.chars().all(|c| c.is_alphabetic() || c == '-');
        let pieces = word.split(|c| c == '-' && is_compound).filter(|it| !it.is_empty());
        units.extend(pieces.map(|text| Unit { text: text.into(), is_code }));
        if !in_code && (chunk == "-" || chunk.ends_with([',', ';', ':', '.', '!'])) {
            units.push(Unit { text: ",".into(), is_code: true });
        }
    }
    units
}
