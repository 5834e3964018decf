//! Tokens, snippets and patterns.

use hoarder_domain::search::{Document, Highlighter, Pattern, Query, fold};

fn tokens(text: &str) -> [String; 2] {
    let document = Document::of(text).unwrap_or_default();
    [document.words, document.parts].map(|it| it.trim_end().to_owned())
}

fn snippet(query: &str, text: &str) -> String {
    let (query, mut highlighter) = (Query::parse(query), Highlighter::default());
    for (number, term) in query.terms.iter().enumerate() {
        highlighter.add_term(number, term, false);
    }
    highlighter.snippet(text).marked("[", "]")
}

#[test]
fn tokens_have_no_case_accents_or_terminal_codes() {
    assert_eq!(tokens("Café STRAßE \x1b[1;31mRed\x1b[0m ｆｕｌｌ")[0], "cafe strasse red full");
    assert_eq!(fold("Cafe\u{301}-Ø"), "cafe-o");
    assert_eq!(Document::of(" => \0"), None);
}

#[test]
fn an_identifier_is_a_word_and_its_parts() {
    assert_eq!(tokens("parseHTTPConfig"), ["parsehttpconfig", "parse http config"]);
    assert_eq!(tokens("max_retries URLs"), ["max retries urls", ""]);
    assert_eq!(tokens(&"aB".repeat(20))[1], "");
}

#[test]
fn unspaced_text_is_cut_into_pairs_around_latin_words() {
    assert_eq!(tokens("数据库rust写")[0], "数据 据库 库 rust 写");
}

#[test]
fn a_long_word_is_cut_between_characters() {
    assert_eq!(tokens(&format!("a{}", "я".repeat(99)))[0], format!("a{}", "я".repeat(31)));
}

#[test]
fn a_snippet_is_one_clean_line_with_its_matches_marked() {
    assert_eq!(snippet("cafe", "\n a\t\x1b[31mCafé\x1b[0m\u{202e}\r\nb "), "a [Café] b");
    assert_eq!(snippet("config", "parseConfig"), "parse[Config]");
    assert_eq!(snippet("src/a.rs", "a src, src/a.rs"), "a src, [src/a.rs]");
}

#[test]
fn a_snippet_shows_the_place_with_the_most_words() {
    let filler = "lorem ".repeat(100);
    let shown = snippet("red fox", &format!("red {filler}red fox {filler}"));
    assert!(shown.starts_with("…lorem") && shown.ends_with("lorem…"), "{shown}");
    assert!(shown.contains("[red] [fox]") && shown.len() < 200, "{shown}");
}

#[test]
fn a_snippet_can_be_cut_anywhere_in_wide_characters() {
    for before in 0..100 {
        let text = format!("{}配置{}", "😀".repeat(before), "é".repeat(100 - before));
        assert!(snippet("配置", &text).contains("[配置]"));
    }
}

#[test]
fn a_glob_matches_anywhere_in_a_line_without_case() {
    for (pattern, line, expected) in [
        ("b*D", "aBcde", Some("Bcd")),
        ("É?", "café!", Some("é!")),
        ("v[0-9]", "vx v2", Some("v2")),
        ("v[!0-9]", "v2 vx", Some("vx")),
        ("[]]", "a]", Some("]")),
        ("a[", "a[", Some("a[")),
        ("\\*", "a*b", Some("*")),
        ("*", "", Some("")),
        ("b*a", "ab", None),
        ("a*b", "abab", Some("ab")),
        ("(a.|$", "(ab|$ (a.|$", Some("(a.|$")),
        ("[&^\\-]", "a-", Some("-")),
        ("[z-a]", "abz", None),
        ("[!z-a]", "b", Some("b")),
        ("**a**b**", "xaybz", Some("ayb")),
        ("a\\*", "a*", Some("a*")),
        ("[A-z][~~]", "B~", Some("B~")),
        ("[[:alpha:]]", "b a]", Some("a]")),
        (&"?".repeat(4096), "short", None),
        (&"a*".repeat(50), &"a".repeat(49), None),
    ] {
        assert_eq!(
            Pattern::glob(pattern).unwrap().find(line).map(|it| &line[it]),
            expected,
            "{pattern}"
        );
    }
}

#[test]
fn a_long_glob_matches_as_a_short_one_does() {
    let (a63, any64) = ("a".repeat(63), "?".repeat(64));
    let pieces = ["", "*", "?", "k", "É", "1", "[!a]", "[z-a]", "[0-b]", &a63, &any64];
    let lines = ["", "1é\u{212a}", "bk11E\u{301}a", &format!("b{a63}Aé{a63}k1{a63}{a63}")];
    for number in 0..pieces.len().pow(3) {
        let glob = [1, 11, 121].map(|unit| pieces[number / unit % 11]).concat();
        // Leading stars make it long, and change nothing.
        let (short, long) = (Pattern::glob(&glob), Pattern::glob(&("*".repeat(200) + &glob)));
        let (short, long) = (short.unwrap(), long.unwrap());
        for line in lines {
            assert_eq!(long.find(line), short.find(line), "{glob} in {line}");
        }
    }
}

#[test]
fn a_regular_expression_is_told_from_a_glob() {
    for pattern in ["a|b", "a.*b", r"\d+", "^a", "a$", "[0-9]+", "a{3}", "(?i)a"] {
        assert!(Pattern::looks_like_regex(pattern), "{pattern}");
    }
    for pattern in ["main.rs", "*.rs", "v[0-9]", "c++", "f(x)", "$HOME", "(a|"] {
        assert!(!Pattern::looks_like_regex(pattern), "{pattern}");
    }
}
