use std::iter::repeat_n;

use unicode_width::UnicodeWidthStr;

use super::safe;

#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Right,
}

/// A line of headings and a line for each row, in columns. No rows give no lines, and a column with
/// no text at all takes no room.
pub fn table<const N: usize>(
    columns: [(&str, Align); N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Vec<String> {
    let mut rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| safe(&cell))).collect();
    if !rows.is_empty() {
        rows.insert(0, columns.map(|(heading, _)| heading.to_owned()));
    }
    // The last column is often most of the text, and is not padded on its right.
    let is_padded = |column: usize| column + 1 < N || matches!(columns[column].1, Align::Right);
    let width = |column, cell: &str| match cell {
        _ if cell.is_ascii() || !is_padded(column) => cell.len(),
        _ => cell.width(),
    };
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| width(column, &row[column])).max().unwrap_or(0)
    });
    let line = |row: [String; N]| {
        let mut line = String::new();
        for (column, cell) in row.iter().enumerate().filter(|(column, _)| widths[*column] > 0) {
            let padding = widths[column] - width(column, cell);
            let (before, after) = match columns[column].1 {
                Align::Left => (0, padding * usize::from(is_padded(column))),
                Align::Right => (padding, 0),
            };
            line.extend(repeat_n(' ', before));
            line.push_str(cell);
            line.extend(repeat_n(' ', after + 2));
        }
        line.truncate(line.trim_end().len());
        line
    };
    rows.into_iter().map(line).collect()
}
