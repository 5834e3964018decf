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
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let padded = |column: usize| {
            let padding = " ".repeat(widths[column] - row[column].width());
            match columns[column].1 {
                Align::Left => format!("{}{padding}", row[column]),
                Align::Right => padding + &row[column],
            }
        };
        let cells = (0..N).filter(|&column| widths[column] > 0).map(padded);
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
