//! Composed and decomposed text match each other, and different letters do not.

use hoarder_domain::{
    memory::repeats,
    search::{Document, Highlighter, Pattern, Query, Snippet},
};
use unicode_normalization::UnicodeNormalization;

/// Each has at least two spellings. Some are written in one that is neither NFC nor NFD.
const WORDS: [&str; 15] = [
    "café",
    "Vie\u{302}\u{323}t",
    "한국어",
    "\u{d558}\u{11ab}글",
    "がぎぐ",
    "データベース",
    "йогурт",
    "ёлка",
    "ᾠδή",
    "\u{95b}रूर",
    "கொடு",
    "آخر",
    "\u{fb2a}לום",
    "ท\u{e48}\u{e38}ง",
    "\u{2f800}\u{f900}",
];

/// Calls `check` with each word in every pair of spellings: as it is typed, and as it is stored.
fn each_pair(check: impl Fn(&str, &str)) {
    for word in WORDS {
        let spellings = [word.to_owned(), word.nfc().collect(), word.nfd().collect()];
        assert!(spellings.iter().any(|spelling| spelling != word), "{word}");
        for typed in &spellings {
            spellings.iter().for_each(|stored| check(typed, stored));
        }
    }
}

/// Letters before the match that grow and shrink when they are composed.
fn line_with(word: &str) -> String {
    format!("e\u{301}\u{1112}\u{1161} \u{958} {word} o\u{308}")
}

fn highlighted(query: &str, text: &str) -> Vec<String> {
    let (query, mut highlighter) = (Query::parse(query), Highlighter::default());
    for (number, term) in query.terms.iter().enumerate() {
        highlighter.add_term(number, term, false);
    }
    highlighter.prefer(query.literal);
    let Snippet { text, highlights } = highlighter.snippet(text);
    highlights.into_iter().map(|range| text[range].to_owned()).collect()
}

fn found(pattern: Result<Pattern, String>, text: &str) -> Option<&str> {
    pattern.unwrap().find_lines(text).next().map(|(_, line, range)| &line[range])
}

#[test]
fn every_spelling_is_the_same_query_and_the_same_document() {
    each_pair(|typed, stored| {
        assert_eq!(Query::parse(typed), Query::parse(stored));
        assert_eq!(Document::of(typed), Document::of(stored));
    });
}

#[test]
fn a_highlight_covers_the_word_as_it_was_written() {
    each_pair(|typed, stored| {
        assert_eq!(highlighted(typed, &line_with(stored)), [stored]);
        let flag = format!("--{stored}");
        assert_eq!(highlighted(&format!("--{typed}"), &line_with(&flag)), [flag]);
    });
}

#[test]
fn a_pattern_finds_the_word_as_it_was_written() {
    each_pair(|typed, stored| {
        let line = line_with(stored);
        assert_eq!(found(Pattern::glob(typed), &line), Some(stored));
        assert_eq!(found(Pattern::regex(&format!("({typed})+")), &line), Some(stored));
    });
}

#[test]
fn a_wildcard_or_a_set_takes_a_whole_letter() {
    let line = "cafe\u{301}!";
    for glob in ["caf?!", "caf[èé]!", "CAF[E\u{301}]!"] {
        assert_eq!(found(Pattern::glob(glob), line), Some(line), "{glob}");
    }
    assert_eq!(found(Pattern::regex("^.{5}$"), line), Some(line));
    assert_eq!(found(Pattern::glob("क"), "a \u{958} b"), Some("\u{958}"));
}

#[test]
fn each_line_is_matched_by_itself() {
    let text = "cafe\u{301}\r\nthe cafe\n\ncafé\u{37e}";
    let indices = |pattern: Result<Pattern, String>| -> Vec<_> {
        pattern.unwrap().find_lines(text).map(|(index, ..)| index).collect()
    };
    assert_eq!(indices(Pattern::glob("cafe")), [1]);
    assert_eq!(indices(Pattern::glob("café")), [0, 3]);
    assert_eq!(indices(Pattern::glob(";")), [3]);
    assert_eq!(indices(Pattern::regex("^café$")), [0]);
    assert!(indices(Pattern::glob("caf*the")).is_empty());
}

#[test]
fn a_letter_does_not_match_the_start_of_another() {
    for (letter, other) in [("か", "が"), ("ば", "ぱ"), ("하", "한"), ("и", "й"), ("e", "é")]
    {
        for other in [other.to_owned(), other.nfd().collect()] {
            assert_eq!(found(Pattern::glob(letter), &other), None, "{other}");
            // A search ignores accents, and these marks are not accents.
            let is_accented = ["и", "e"].contains(&letter);
            assert_eq!(Document::of(letter) == Document::of(&other), is_accented, "{other}");
        }
    }
}

#[test]
fn every_character_is_composed_as_unicode_defines() {
    let characters = ('\u{80}'..='\u{1ffff}').chain('\u{2f800}'..='\u{2fa1d}');
    let characters: Vec<_> = characters.filter(|character| !character.is_whitespace()).collect();
    for some in characters.chunks(500) {
        let text: String = some.iter().flat_map(|character| ['a', *character, '\u{323}']).collect();
        let expected: String = text.nfc().collect();
        for spelling in [text.nfd().collect(), text] {
            assert_eq!(Query::parse(&spelling).literal.as_ref(), Some(&expected));
        }
    }
}

#[test]
fn a_memory_repeats_itself_in_another_spelling() {
    each_pair(|typed, stored| {
        let rule = |word| format!("Always use {word} for the headings.");
        assert!(repeats(&rule(typed), &rule(stored)), "{typed}");
    });
}
