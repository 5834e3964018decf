//! Finds a column of secrets in a Markdown table, a database shell's output, CSV or an `INSERT`.

use std::ops::Range;

use super::{
    Secret,
    literals::{Syntax, is_secret},
    names::SecretName,
    text::{
        after, after_any, after_line_break, after_quote, byte, follows_escape, line_end, skip,
        skip_blanks, within,
    },
    values,
};

const WIDEST_ROW: usize = 400;

/// Adds the secrets under `name`, if it heads a column.
pub fn read(text: &[u8], name: &Range<usize>, meaning: SecretName, found: &mut Vec<Secret>) {
    let start = (name.start.saturating_sub(WIDEST_ROW)..=name.start).rfind(|&at| {
        at == 0
            || matches!(text[at - 1], b'\n' | b'(')
            || follows_escape(text, at) && text[at - 1] == b'n'
    });
    let Some(start) = start else { return };
    let mut add = |cell: Range<usize>, syntax| {
        let value =
            values::read(&text[..cell.end], skip_blanks(text, cell.start).min(cell.end), b"");
        let fills_cell =
            skip_blanks(text, value.end) >= cell.end || after_quote(text, value.end).is_some();
        let is_found =
            fills_cell && is_secret(&text[value.range.clone()], meaning.strength, syntax);
        found.extend(is_found.then_some(Secret { range: value.range, kind: meaning.kind }));
        is_found
    };
    if start > 0 && text[start - 1] == b'(' {
        let column = text[start..name.start].iter().filter(|&&byte| byte == b',').count();
        let mut row = first_values(text, name.end);
        while let Some((cell, next)) = row.and_then(|row| inserted(text, row, column)) {
            let is_found = after_quote(text, skip_blanks(text, cell.start)).is_some()
                && add(cell, Syntax::Quoted);
            row = next.filter(|_| is_found);
        }
        return;
    }
    let mut end = line_end(within(text, start, WIDEST_ROW), start);
    let delimiter = if text[start..end].contains(&b'|') { b'|' } else { b',' };
    let header: Vec<_> = cells(text, start..end, delimiter).collect();
    let is_heading = |byte: &u8| {
        byte.is_ascii_alphanumeric() || b" \t+_-\"*|".contains(byte) || *byte == delimiter
    };
    let column = header.iter().position(|cell| cell.contains(&name.start));
    let is_spaced_list = delimiter == b','
        && (text[start..end].windows(2).any(|pair| pair == b", ") || text[..end].ends_with(b","));
    let is_header = header.len() > 1 && !is_spaced_list && text[start..end].iter().all(is_heading);
    let Some(column) = column.filter(|_| is_header) else { return };
    // A separator line, or a row or two without a secret, does not end the table.
    let mut empty_rows = 0;
    while let Some(start) = after_line_break(text, end).filter(|_| empty_rows < 3) {
        end = line_end(within(text, start, WIDEST_ROW), start);
        let row: Vec<_> = cells(text, start..end, delimiter).collect();
        let is_found = row.len() == header.len() && add(row[column].clone(), Syntax::Line);
        empty_rows = if is_found { 0 } else { empty_rows + 1 };
    }
}

/// Whether the text around `name` looks like a row of column headings.
pub fn may_be_heading(text: &[u8], name: &Range<usize>) -> bool {
    let next = skip_blanks(text, after_quote(text, name.end).unwrap_or(name.end));
    let before =
        text[name.start.saturating_sub(3)..name.start].iter().any(|byte| b"|,".contains(byte));
    b"|,".contains(&byte(text, next))
        || before && (byte(text, next) == b')' || after_line_break(text, next).is_some())
}

fn cells(text: &[u8], row: Range<usize>, delimiter: u8) -> impl Iterator<Item = Range<usize>> {
    text[row.clone()].split(move |&byte| byte == delimiter).scan(row.start, |start, cell| {
        let range = *start..*start + cell.len();
        *start = range.end + 1;
        Some(range)
    })
}

/// Where the first row starts in `…) VALUES (…`.
fn first_values(text: &[u8], at: usize) -> Option<usize> {
    let text = within(text, at, WIDEST_ROW);
    let close = after(text, skip(text, at, |next| next != b')'), ")")?;
    let keyword = after(text, skip_space(text, close), "values")?;
    after(text, skip_space(text, keyword), "(")
}

/// The cell in `column` of the row at `at`, and where the next row starts.
fn inserted(text: &[u8], mut at: usize, column: usize) -> Option<(Range<usize>, Option<usize>)> {
    let (text, mut wanted) = (within(text, at, WIDEST_ROW), None);
    for index in 0.. {
        let end = values::read(text, skip_space(text, at), b",)").end;
        wanted = wanted.or((index == column).then_some(skip_space(text, at)..end));
        // `now()` is one value.
        let end = after(text, end, ")").filter(|_| text[end - 1] == b'(').unwrap_or(end);
        let Some(next) = after(text, end, ",") else {
            let next =
                after_any(text, end, &["),"]).and_then(|at| after(text, skip_space(text, at), "("));
            return Some((wanted?, next));
        };
        at = next;
    }
    None
}

fn skip_space(text: &[u8], at: usize) -> usize {
    let at = skip_blanks(text, at);
    after_line_break(text, at).map_or(at, |next| skip_blanks(text, next))
}
