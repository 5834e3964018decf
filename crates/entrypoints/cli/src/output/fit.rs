//! Fits lines to the terminal. Text for a file or a pipe is left as it is.

use std::io;

use unicode_width::UnicodeWidthChar;

use super::{Line, Style, safe, style};

/// The columns of the terminal on stdout, if it is one.
pub fn width() -> Option<usize> {
    terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0).max(20))
}

type Cell = (Style, char);

fn columns(cells: &[Cell]) -> usize {
    cells.iter().map(|(_, c)| c.width().unwrap_or(0)).sum()
}

/// How many of `cells` fit in `width` columns.
fn fitting(cells: &[Cell], width: usize) -> usize {
    let mut used = 0;
    let overflows = |(_, c): &Cell| {
        used += c.width().unwrap_or(0);
        used > width
    };
    cells.iter().position(overflows).unwrap_or(cells.len())
}

impl Line {
    /// Its characters as they are printed.
    fn cells(&self) -> Vec<Cell> {
        let (colour, mut cells) = (style::is_wanted(), Vec::new());
        for (style, text) in &self.0 {
            let text = safe(&text.replace('\t', "    "));
            match style {
                Style::Match if !colour => {
                    cells.extend(format!("«{text}»").chars().map(|c| (Style::Plain, c)));
                }
                _ => cells.extend(text.chars().map(|c| (*style, c))),
            }
        }
        cells
    }

    fn with_cells(self, cells: &[Cell]) -> Self {
        cells.chunk_by(|a, b| a.0 == b.0).fold(self, |line, run| {
            line.with(run[0].0, run.iter().map(|(_, c)| c).collect::<String>())
        })
    }

    /// Cut to one row.
    pub fn clipped(self, width: Option<usize>) -> Self {
        let cells = self.cells();
        match width.filter(|width| columns(&cells) > *width) {
            Some(width) => {
                let kept = &cells[..fitting(&cells, width - 1)];
                Self::default().with_cells(kept).with(Style::Dim, "…")
            }
            None => Self::default().with_cells(&cells),
        }
    }

    /// Broken between words into rows, each indented like the first.
    pub fn wrapped(self, width: Option<usize>) -> Vec<Self> {
        let (cells, width) = (self.cells(), width.unwrap_or(usize::MAX));
        let indent = cells.iter().take_while(|(_, c)| *c == ' ').count().min(width / 2);
        let (mut rest, mut rows) = (&cells[indent..], Vec::new());
        while !rest.is_empty() {
            let room = fitting(rest, width - indent).max(1);
            let space = rest.get(..=room).and_then(|row| row.iter().rposition(|(_, c)| *c == ' '));
            let (end, next) = space.filter(|at| *at > 0).map_or((room, room), |at| (at, at + 1));
            let row = Self::plain(" ".repeat(indent));
            rows.push(row.with_cells(&rest[..end]));
            rest = &rest[next..];
        }
        if rows.is_empty() { vec![Self::default()] } else { rows }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_and_spelled_out_codes_count_as_printed() {
        let line = Line::plain("  日本語日本語 ab \u{1b}cdefghijk");
        let rows: Vec<_> =
            line.clone().wrapped(Some(12)).iter().map(|row| row.render(false)).collect();
        assert_eq!(rows, ["  日本語日本", "  語 ab", "  \\u001bcdef", "  ghijk"]);
        assert_eq!(line.clipped(Some(8)).render(false), "  日本…");
    }
}
