//! What `grep` looks for: a glob or a regular expression.

use std::{
    borrow::Cow,
    ops::Range,
    sync::{Arc, LazyLock},
};

use regex::{Regex, RegexBuilder, escape};

use super::{
    RequiredWords,
    composed::{compose, find_composed},
    long_glob::LongGlob,
};

/// What is common in a regular expression, and plain text in a glob.
static REGEX_SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\^|\$$|\||\.[*+]|[\])]\+|\\[bdswBDSW]|\{[0-9]+,?[0-9]*\}|\(\?")
        .expect("the pattern is valid")
});

/// The time of a match grows with the glob's length.
const MAX_GLOB_BYTES: usize = 4096;
/// A regular expression is faster on most text, but for a longer glob it is very slow on some.
const MAX_SHORT_GLOB_CHARS: usize = 128;

/// Matches anywhere in a line, and ignores case. The pattern and the line are both composed first.
#[derive(Clone, Debug)]
pub struct Pattern {
    regex: Regex,
    /// It finds the same matches, and is used instead.
    long_glob: Option<Arc<LongGlob>>,
    /// It has no anchors, so it can match a line only if it matches the whole text.
    is_glob: bool,
    /// Composing a text cannot give it a match that the text does not have as it stands.
    is_plain_ascii: bool,
}

impl Pattern {
    /// `*` stands for any characters, `?` for one, and `[a-z]` or `[!a-z]` for one of a set. A
    /// backslash makes the next character plain, and a bracket that is not closed is plain too.
    ///
    /// Fails with a message if it is too long.
    pub fn glob(glob: &str) -> Result<Self, String> {
        if glob.len() > MAX_GLOB_BYTES {
            return Err(format!(
                "the pattern is longer than {MAX_GLOB_BYTES} bytes; search for a part of it"
            ));
        }
        let mut builder = RegexBuilder::new(&glob_to_regex(&compose(glob)));
        builder.case_insensitive(true).dot_matches_new_line(true).size_limit(usize::MAX);
        let regex = builder.build().expect("every glob translates to a valid expression");
        // Two Greek marks are composed into `;` and a backtick.
        let is_plain_ascii = glob.is_ascii() && !glob.contains(['?', '[', ';', '`']);
        let is_long = glob.chars().count() > MAX_SHORT_GLOB_CHARS;
        let long_glob = is_long.then(|| LongGlob::new(regex.as_str()).into());
        Ok(Self { regex, long_glob, is_glob: true, is_plain_ascii })
    }

    /// Fails with what is wrong in the expression, on one line.
    pub fn regex(expression: &str) -> Result<Self, String> {
        let built = RegexBuilder::new(&compose(expression)).case_insensitive(true).build();
        built
            .map(|regex| Self { regex, long_glob: None, is_glob: false, is_plain_ascii: false })
            .map_err(|error| {
                let message = error.to_string();
                let reason = message.lines().last().unwrap_or_default();
                reason.trim_start_matches("error: ").trim_end_matches('.').to_owned()
            })
    }

    /// Whether text that was taken as a glob was probably meant as a regular expression.
    pub fn looks_like_regex(text: &str) -> bool {
        REGEX_SYNTAX.is_match(text) && Self::regex(text).is_ok()
    }

    /// The words of which every match has one, if there are such.
    pub fn required_words(&self) -> Option<RequiredWords> {
        RequiredWords::of(self.regex.as_str())
    }

    /// The bytes of `line` that it first matches.
    pub fn find(&self, line: &str) -> Option<Range<usize>> {
        find_composed(line, |line| self.find_as_written(line))
    }

    /// The lines of `text` that it matches, each with its index and its first match.
    pub fn find_lines<'a>(
        &self,
        text: &'a str,
    ) -> impl Iterator<Item = (usize, &'a str, Range<usize>)> {
        // Most texts have no match, and one pass over such a text is faster than one for each line.
        let composed = if self.is_plain_ascii { text.into() } else { compose(text) };
        let may_match = !self.is_glob || self.is_in(&composed);
        let is_composed = !self.is_plain_ascii && matches!(composed, Cow::Borrowed(_));
        let find = if is_composed { Self::find_as_written } else { Self::find };
        let lines = if may_match { text } else { "" }.lines().enumerate();
        lines.filter_map(move |(index, line)| Some((index, line, find(self, line)?)))
    }

    fn is_in(&self, text: &str) -> bool {
        match &self.long_glob {
            Some(glob) => glob.find(text).is_some(),
            None => self.regex.is_match(text),
        }
    }

    fn find_as_written(&self, line: &str) -> Option<Range<usize>> {
        match &self.long_glob {
            Some(glob) => glob.find(line),
            None => self.regex.find(line).map(|found| found.range()),
        }
    }
}

/// A star matches as little as it can, and those at either end match nothing.
fn glob_to_regex(glob: &str) -> String {
    let characters: Vec<_> = glob.trim_start_matches('*').chars().collect();
    let after_last_bracket = characters.iter().rev().take_while(|c| **c != ']').count();
    let (mut regex, mut rest) = (String::new(), characters.as_slice());
    while let [first, after @ ..] = rest {
        let translated = match (first, after) {
            ('*', [] | ['*', ..]) => Some((String::new(), after)),
            ('*', _) => Some((".*?".into(), after)),
            ('?', _) => Some((".".into(), after)),
            ('\\', [escaped, after @ ..]) => Some((plain(*escaped), after)),
            ('[', _) if after.len() > after_last_bracket => set(after),
            _ => None,
        };
        let (piece, next) = translated.unwrap_or_else(|| (plain(*first), after));
        regex += &piece;
        rest = next;
    }
    regex
}

/// The class for the set whose `[` came just before `glob`, and what follows its `]`.
fn set(glob: &[char]) -> Option<(String, &[char])> {
    let negated = matches!(glob.first()?, '!' | '^');
    let glob = &glob[usize::from(negated)..];
    let end = 1 + glob.get(1..)?.iter().position(|c| *c == ']')?;
    // `a&&b` is empty. It keeps the class valid if all of its ranges run backwards.
    let (mut class, mut members) =
        (format!("[{}[a&&b]", if negated { "^" } else { "" }), &glob[..end]);
    while let [low, '-', high, rest @ ..] | [low @ high, rest @ ..] = members {
        let [low, high] = [low, high].map(|c| c.to_lowercase().next().unwrap_or(*c));
        class.extend((low <= high).then(|| format!("{}-{}", plain(low), plain(high))));
        members = rest;
    }
    Some((class + "]", &glob[end + 1..]))
}

fn plain(character: char) -> String {
    escape(character.encode_utf8(&mut [0; 4]))
}
