//! Sorts the tokens of a sentence into cues and the words that carry its subject.

use std::{collections::HashMap, sync::LazyLock};

use super::cues::{Cue, PHRASES};
use crate::search::{Kind, compose, english_stem, is_stop_word, is_unspaced, tokenize};

/// The most [`Unit`]s in a cue phrase.
const MAX_PHRASE: usize = 6;
/// Stems are cut to this many letters, as a rough stemmer for languages other than English.
const STEM_LETTERS: usize = 6;
/// Marks that end a clause even with no space after them.
const CLAUSE_MARKS: [char; 9] = ['，', '、', '；', '：', '。', '—', '–', '(', ')'];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Word {
    Cue {
        cue: Cue,
        english: bool,
    },
    /// An English stop word, such as "the".
    Stop,
    /// A word that says what the sentence is about.
    Subject(String),
    /// The mark that ends a clause.
    Break,
}

/// One token, several joined by punctuation (`main.rs`), or one character of an unspaced script.
struct Unit {
    text: String,
    /// Code is never a cue.
    is_code: bool,
}

static CUES: LazyLock<HashMap<String, Word>> = LazyLock::new(|| {
    let mut cues = HashMap::new();
    for (cue, english, others) in PHRASES {
        for (phrases, english) in [(others, false), (english, true)] {
            for phrase in phrases.split(',').filter(|phrase| !phrase.is_empty()) {
                let key: Vec<_> = units(phrase).into_iter().map(|unit| unit.text).collect();
                cues.insert(key.join(" "), Word::Cue { cue, english });
            }
        }
    }
    cues
});

pub fn words(sentence: &str) -> Vec<Word> {
    let (units, mut words, mut at) = (units(sentence), Vec::new(), 0);
    // In an unspaced script: the previous character, and whether it is already part of a pair.
    let mut run: Option<(&str, bool)> = None;
    let lone = |run: Option<(&str, bool)>| {
        run.filter(|(_, paired)| !paired).map(|(alone, _)| Word::Subject(alone.into()))
    };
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
        words.extend(lone(run.take()));
        words.extend(match cue {
            Some((cue, _)) => Some(cue),
            None if is_grammar => None,
            None if unit.text == "," => Some(Word::Break),
            None if is_stop_word(&unit.text) => Some(Word::Stop),
            None => Some(Word::Subject(stem(&unit.text))),
        });
    }
    words.extend(lone(run));
    words
}

pub fn stem(word: &str) -> String {
    if !word.chars().all(char::is_alphabetic) {
        return word.into();
    }
    match &*english_stem(word) {
        "touch" | "chang" | "modifi" | "alter" => "edit".into(),
        "ad" => "add".into(),
        stem => stem.chars().take(STEM_LETTERS).collect(),
    }
}

fn longest_cue(units: &[Unit]) -> Option<(Word, usize)> {
    let (mut key, mut found) = (String::new(), None);
    for (index, unit) in units.iter().take(MAX_PHRASE).take_while(|unit| !unit.is_code).enumerate()
    {
        key.extend((index > 0).then_some(' '));
        key.push_str(&unit.text);
        found = CUES.get(&key).map(|cue| (cue.clone(), index + 1)).or(found);
    }
    found
}

fn units(sentence: &str) -> Vec<Unit> {
    let text = sentence.replace(['\'', '’', '*'], "").replace(CLAUSE_MARKS, " , ");
    let text = compose(&text);
    let (mut reader, mut end) = (UnitReader::default(), 0);
    tokenize(&text, |token, kind, range| {
        let (token, length) = match kind {
            Kind::Part => return,
            Kind::Word => (token, range.len()),
            // Pairs overlap, so taking the first character of each gives the original text.
            Kind::Pair | Kind::Last => {
                (&token[..token.ceil_char_boundary(1)], token.ceil_char_boundary(1))
            }
        };
        reader.add(&text[end..range.start], token, kind == Kind::Word);
        end = range.start + length;
    });
    reader.end_unit(&text[end..]);
    reader.units
}

#[derive(Default)]
struct UnitReader {
    units: Vec<Unit>,
    /// A backtick is open.
    in_code: bool,
    /// The last unit is a word that the next token may continue.
    in_word: bool,
}

impl UnitReader {
    /// Adds a token. `marks` is the punctuation and white space before it.
    fn add(&mut self, marks: &str, token: &str, is_word: bool) {
        let (closing, opening) = match marks.rsplit_once(char::is_whitespace) {
            _ if !is_word => (marks, ""),
            Some(sides) => sides,
            None => ("", marks),
        };
        match self.units.last_mut() {
            Some(unit) if self.in_word && is_word && opening == marks => {
                unit.text.extend([marks, token]);
                unit.is_code |= marks.contains(|c: char| c.is_ascii_punctuation());
            }
            _ => {
                self.end_unit(closing);
                let is_code = self.in_code || opening.starts_with(['`', '-']);
                self.units.push(Unit { text: token.into(), is_code });
            }
        }
        self.in_code ^= opening.matches('`').count() % 2 == 1;
        self.in_word = is_word;
    }

    /// Splits a compound such as `well-known`, and adds a break for each clause end in `marks`.
    fn end_unit(&mut self, marks: &str) {
        let is_compound = |unit: &mut Unit| {
            unit.text.contains('-') && unit.text.chars().all(|c| c.is_alphabetic() || c == '-')
        };
        if let Some(Unit { text, is_code }) = self.units.pop_if(is_compound) {
            let words = text.split('-').filter(|word| !word.is_empty());
            self.units.extend(words.map(|word| Unit { text: word.into(), is_code }));
        }
        for (index, marks) in marks.split(char::is_whitespace).enumerate() {
            self.in_code ^= marks.matches('`').count() % 2 == 1;
            let is_dash = marks == "-" && (index > 0 || !self.in_word);
            if !self.in_code && (is_dash || marks.ends_with([',', ';', ':', '.', '!'])) {
                self.units.push(Unit { text: ",".into(), is_code: true });
            }
        }
    }
}
