//! Finds the values of a Kubernetes Secret, whatever their names.

use std::ops::Range;

use super::{
    Secret,
    literals::{Syntax, is_secret},
    names::Strength,
    text::{after_line_break, line_end, skip_back, skip_blanks},
    values,
};

/// The text that marks a Secret, in YAML, JSON and escaped JSON.
pub const KINDS: [&str; 4] =
    ["kind: Secret", r#"kind": "Secret"#, r#"kind\": \"Secret"#, r#"kind\\\": \\\"Secret"#];

/// Adds the values under `data` and `stringData` in each Secret. It reads YAML, or JSON with one
/// field per line.
pub fn find(text: &str, found: &mut Vec<Secret>) {
    let mut start = 0;
    for document in text.split_inclusive("---") {
        let end = start + document.len();
        if KINDS.iter().any(|kind| document.contains(kind)) && !document.contains("kind: ConfigMap")
        {
            read_document(&text.as_bytes()[..end], start, found);
        }
        start = end;
    }
}

fn read_document(text: &[u8], mut start: usize, found: &mut Vec<Secret>) {
    let mut data_column = None;
    loop {
        let end = line_end(text, start);
        let line = &text[start..end];
        if let Some((Range { start: column, end: key_end }, colon)) = key(line) {
            if matches!(&line[column..key_end], b"data" | b"stringData") {
                data_column = Some(column);
            } else if data_column.is_some_and(|data| column > data) {
                let range =
                    values::read(&text[..end], skip_blanks(text, start + colon + 1), b"").range;
                if is_secret(&text[range.clone()], Strength::Token, Syntax::Data) {
                    found.push(Secret { range, kind: "kubernetes-secret" });
                }
            } else {
                data_column = None;
            }
        }
        let Some(next) = after_line_break(text, end) else { return };
        start = next;
    }
}

/// The positions of a line's key and colon. A line number may come before them.
fn key(line: &[u8]) -> Option<(Range<usize>, usize)> {
    let is_in_key = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    (0..line.len())
        .filter(|&at| line[at] == b':' && line.get(at + 1).is_none_or(|&next| next == b' '))
        .map(|colon| (skip_back(line, colon, 4, |byte| b"\\\"".contains(&byte)), colon))
        .map(|(end, colon)| (skip_back(line, end, 253, is_in_key)..end, colon))
        .find(|(key, _)| line[key.clone()].iter().any(u8::is_ascii_alphabetic))
}
