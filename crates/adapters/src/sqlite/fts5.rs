//! Writes the index's queries in FTS5's syntax, and reads those that a user writes in it.

use hoarder_domain::search::{IndexQuery, Term};

/// Far more than a person writes, and less than SQLite refuses.
const MAX_PHRASES: usize = 128;

/// The FTS5 expression for `query`.
pub fn expression(query: &IndexQuery) -> String {
    let group = |queries: &[IndexQuery], operator| {
        format!("({})", queries.iter().map(expression).collect::<Vec<_>>().join(operator))
    };
    match query {
        // Tokens hold only letters and digits, so nothing in them needs escaping.
        IndexQuery::Phrase(tokens) => format!("\"{}\"", tokens.join(" ")),
        IndexQuery::Prefix(tokens) => format!("\"{}\" *", tokens.join(" ")),
        IndexQuery::And(queries) => group(queries, " AND "),
        IndexQuery::Or(queries) => group(queries, " OR "),
    }
}

/// A user's query, with its words turned into the index's tokens.
///
/// It may have phrases, `AND`, `OR`, `NOT`, `NEAR`, brackets and `prefix*`. A word such as
/// `main.ts`, which FTS5 itself would refuse, is taken as a phrase.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FtsQuery {
    /// The expression for SQLite, which checks that its operators fit together.
    pub expression: String,
    /// Its phrases, each with whether it ends in `*`.
    pub phrases: Vec<(Term, bool)>,
}

impl FtsQuery {
    /// Fails with what is wrong.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let mut query = Self { expression: String::new(), phrases: Vec::new() };
        let (mut rest, mut in_near) = (text.trim_start(), false);
        // SQLite would take the rest for a command of its own.
        if rest.starts_with('*') {
            return Err("a * must follow a word");
        }
        while let Some(first) = rest.chars().next() {
            let ends_word =
                |c: char| c.is_whitespace() || "\"()*".contains(c) || (in_near && c == ',');
            let length = match first {
                '"' => closing_quote(rest).ok_or("a quotation mark is not closed")?,
                '(' | ')' | '*' | '+' | '^' | ',' => 1,
                _ => rest.find(ends_word).unwrap_or(rest.len()),
            };
            let (word, after) = rest.split_at(length);
            let is_distance = in_near && query.expression.ends_with(", ");
            if is_distance && word.parse::<u16>().is_err() {
                return Err("the distance in NEAR must be a number up to 65535");
            }
            let opens_near = word == "NEAR" && after.trim_start().starts_with('(');
            in_near = (in_near || opens_near) && word != ")";
            let is_operator =
                matches!(word, "AND" | "OR" | "NOT" | "(" | ")" | "*" | "+" | "^" | ",");
            if is_distance || opens_near || is_operator {
                query.expression.push_str(word);
            } else {
                query.add_phrase(word, after.trim_start().starts_with('*'));
            }
            query.expression.push(' ');
            rest = after.trim_start();
        }
        match query.phrases.len() {
            0 => Err("it has no word to search for"),
            1..=MAX_PHRASES => Ok(query),
            _ => Err("it has more than 128 phrases"),
        }
    }

    fn add_phrase(&mut self, text: &str, starred: bool) {
        let Some(term) = Term::of(text) else { return self.expression.push_str("\"\"") };
        let exact = expression(&term.exact());
        self.expression.push_str(if starred { exact.trim_end_matches('*') } else { &exact });
        self.phrases.push((term, starred));
    }
}

/// The length of the quoted string that `text` starts with. A doubled mark is part of it.
fn closing_quote(text: &str) -> Option<usize> {
    let mut end = 0;
    loop {
        end += 1 + text[end + 1..].find('"')? + 1;
        if !text[end..].starts_with('"') {
            return Some(end);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_query_is_written_with_its_grouping() {
        let term = |text| Term::of(text).unwrap();
        let either = IndexQuery::Or(vec![term("main.ts").exact(), term("OR").prefix()]);
        let query = IndexQuery::And(vec![either, term("库").exact()]);
        assert_eq!(expression(&query), r#"(("main ts" OR "or" *) AND "库" *)"#);
    }

    #[test]
    fn fts5_keeps_its_operators_and_gets_the_indexs_tokens() {
        for (query, expected) in [
            ("Café OR (main.ts NOT pre*)", r#""cafe" OR ( "main ts" NOT "pre" * )"#),
            (r#""say ""hi""" and"#, r#""say hi" "and""#),
            ("NEAR(a b, 3)", r#"NEAR ( "a" "b" , 3 )"#),
            ("words:x", r#""words x""#),
        ] {
            assert_eq!(FtsQuery::parse(query).unwrap().expression.trim_end(), expected);
        }
    }

    #[test]
    fn fts5_that_cannot_be_searched_for_is_refused() {
        for query in ["", "AND", "\"open", "*a", "NEAR(a b, c)", &"a ".repeat(129)] {
            assert!(FtsQuery::parse(query).is_err(), "{query}");
        }
    }
}
