//! A first line as a plain query, an FTS5 query and a glob pattern, and the rest as what is searched.
#![no_main]

use hoarder_adapters::sqlite::fts5::{FtsQuery, expression};
use hoarder_domain::search::{Document, Highlighter, Pattern, Query, Snippet};
use libfuzzer_sys::fuzz_target;
use rusqlite::Connection;

/// The index's kind of table, with one row.
const TABLE: &str = "CREATE VIRTUAL TABLE t USING fts5(words, parts, tokenize='ascii');
    INSERT INTO t (rowid) VALUES (1)";

thread_local! {
    static SQLITE: Connection = {
        let sqlite = Connection::open_in_memory().unwrap();
        sqlite.execute_batch(TABLE).unwrap();
        sqlite
    };
}

fuzz_target!(|input: &[u8]| {
    let input = String::from_utf8_lossy(input);
    let (query, text) = input.split_once('\n').unwrap_or((&input, &input));
    SQLITE.with(|sqlite| {
        let document = Document::of(query).unwrap_or_default();
        let mut update = sqlite.prepare_cached("UPDATE t SET words = ?, parts = ?").unwrap();
        update.execute([&document.words, &document.parts]).unwrap();
        plain(sqlite, query, text);
        fts(sqlite, query, text);
    });
    glob(query, text);
});

fn finds(sqlite: &Connection, expression: &str) -> rusqlite::Result<bool> {
    sqlite.prepare_cached("SELECT rowid FROM t(?)")?.exists([expression])
}

/// SQLite takes every expression of a plain query, and each finds the query's own text.
fn plain(sqlite: &Connection, typed: &str, text: &str) {
    let (query, mut highlighter) = (Query::parse(typed), Highlighter::default());
    assert!(query.terms.len() <= 32);
    for (number, term) in query.terms.iter().chain(&query.phrase).enumerate() {
        for expression in [term.exact(), term.prefix()].iter().map(expression) {
            // A terminal code can have a space in it, at which a query is split.
            let is_found = finds(sqlite, &expression).unwrap() || typed.contains('\x1b');
            assert!(is_found, "{expression} misses {typed:?}");
        }
        term.split().map(|parts| finds(sqlite, &expression(&parts))).transpose().unwrap();
        highlighter.add_term(number, term, number % 2 == 0);
    }
    is_printable(&highlighter.snippet(text));
    highlighter.prefer(query.literal);
    is_printable(&highlighter.snippet(text));
}

/// What SQLite refuses, it refuses in the words by which a syntax error is told from a failure.
fn fts(sqlite: &Connection, typed: &str, text: &str) {
    let Ok(query) = FtsQuery::parse(typed) else { return };
    if let Err(error) = finds(sqlite, &query.expression) {
        return assert!(error.to_string().starts_with("fts5"), "{}: {error}", query.expression);
    }
    let mut highlighter = Highlighter::default();
    for (number, (term, starred)) in query.phrases.iter().enumerate() {
        finds(sqlite, &expression(&if *starred { term.prefix() } else { term.exact() })).unwrap();
        highlighter.add_term(number, term, *starred);
    }
    is_printable(&highlighter.snippet(text));
}

fn is_printable(snippet: &Snippet) {
    assert_eq!(snippet.marked("", ""), snippet.text);
    assert!(snippet.text.len() <= 200 && !snippet.text.contains(char::is_control), "{snippet:?}");
}

/// A line matches itself once its marks are escaped, and a match matches again alone.
fn glob(pattern: &str, line: &str) {
    // A backslash before an accent would keep it from joining its letter.
    let escape = |c: char| c.is_ascii().then_some('\\').into_iter().chain([c]);
    let escaped: String = line.chars().flat_map(escape).collect();
    let (Ok(escaped), Ok(glob)) = (Pattern::glob(&escaped), Pattern::glob(pattern)) else { return };
    assert_eq!(escaped.find(line), Some(0..line.len()));

    let Some(found) = glob.find(line) else { return };
    assert_eq!(glob.find(&line[found.clone()]), Some(0..found.len()));
    let snippet = Snippet::of_line(line, found);
    assert_eq!(snippet.marked("", ""), snippet.text);
    assert!(snippet.text.chars().count() <= 330, "{snippet:?}");
}
