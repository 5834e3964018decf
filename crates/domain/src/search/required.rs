//! The words without which a pattern cannot match.

use regex::{bytes, escape};
use regex_syntax::{
    ParserBuilder,
    hir::{Class, Hir, HirKind},
};

/// More of a word would rule out little more.
const MAX_WORD_BYTES: usize = 32;
/// Looking for more words takes about as long as looking for the pattern.
const MAX_WORDS: usize = 32;

/// Every match of a pattern has one of these. A word is a run of ASCII letters, digits, `_`, `-`
/// and `.`, so that it is found whether or not its text is composed.
#[derive(Clone, Debug)]
pub struct RequiredWords(bytes::Regex);

impl RequiredWords {
    /// The words of a regular expression that ignores case, unless it can match without any.
    pub(super) fn of(expression: &str) -> Option<Self> {
        let parsed = ParserBuilder::new().case_insensitive(true).build().parse(expression).ok()?;
        let words = words(&parsed).filter(|words| words.len() <= MAX_WORDS)?;
        let words: Vec<_> = words.iter().map(|word| escape(word)).collect();
        bytes::RegexBuilder::new(&words.join("|")).case_insensitive(true).build().ok().map(Self)
    }

    /// Whether `bytes` have one of them, in any case.
    pub fn are_in(&self, bytes: &[u8]) -> bool {
        self.0.is_match(bytes)
    }

    /// Whether a word can have this character.
    pub fn can_have(character: char) -> bool {
        in_word(character).is_some()
    }
}

/// A character as a word has it. The Kelvin sign and the long s are cases of ASCII letters.
fn in_word(character: char) -> Option<char> {
    match character {
        '\u{212a}' => Some('k'),
        'ſ' => Some('s'),
        '_' | '-' | '.' => Some(character),
        _ => character.is_ascii_alphanumeric().then(|| character.to_ascii_lowercase()),
    }
}

/// Words of which every match has one. The shortest is as long as it can be.
fn words(expression: &Hir) -> Option<Vec<String>> {
    let parts = match expression.kind() {
        HirKind::Capture(group) => return words(&group.sub),
        HirKind::Repetition(repeated) if repeated.min > 0 => return words(&repeated.sub),
        HirKind::Alternation(branches) => {
            return Some(branches.iter().map(words).collect::<Option<Vec<_>>>()?.concat());
        }
        HirKind::Concat(parts) => parts,
        HirKind::Literal(_) | HirKind::Class(_) => std::slice::from_ref(expression),
        _ => return None,
    };
    let text: String = parts.iter().map(spelled).collect();
    // A reader may write a number anew, with nothing between its sign and its digits.
    let runs = text.split(' ').map(|run| run.trim_start_matches('-')).filter(|run| !run.is_empty());
    let runs = runs.map(|run| vec![run[..run.len().min(MAX_WORD_BYTES)].to_owned()]);
    let groups = parts.iter().filter(|part| !part.kind().subs().is_empty()).filter_map(words);
    runs.chain(groups).max_by_key(|words| words.iter().map(String::len).min())
}

/// The one text that `part` matches, with a space for whatever is not in a word.
fn spelled(part: &Hir) -> String {
    match part.kind() {
        HirKind::Literal(literal) => {
            String::from_utf8_lossy(&literal.0).chars().map(|c| in_word(c).unwrap_or(' ')).collect()
        }
        HirKind::Class(Class::Unicode(class)) => {
            let mut members = class.iter().flat_map(|it| it.start()..=it.end()).map(in_word);
            let first = members.next().flatten();
            first.filter(|_| members.all(|member| member == first)).unwrap_or(' ').into()
        }
        _ => " ".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_words_that_every_match_has_are_required() {
        for (expression, expected) in [
            ("Lock_file", "lock_file"),
            (r"the café in main\.rs", "main.rs"),
            (r"^ab\d+(cde)+(fghij)?", "cde"),
            ("a (first|second) b", "first second"),
            ("(?-i)\u{212a}iſs", "kiss"),
            ("ab[cd]efg", "efg"),
            ("first|.", ""),
            ("(word)*", ""),
            ("日本語", ""),
        ] {
            let parsed = ParserBuilder::new().case_insensitive(true).build().parse(expression);
            let words = words(&parsed.unwrap()).unwrap_or_default();
            assert_eq!(words.join(" "), expected, "{expression}");
        }
    }
}
