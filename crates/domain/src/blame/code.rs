//! Source text in a form that survives a formatter.

use std::ops::Range;

/// A text without its white space, commas and semicolons, and with one kind of quote.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    pub bytes: Vec<u8>,
    /// Where each line ends.
    ends: Vec<usize>,
}

impl Code {
    pub fn of(text: &str) -> Self {
        let mut code = Self { bytes: Vec::with_capacity(text.len()), ends: Vec::new() };
        for line in text.trim_start_matches('\u{feff}').lines() {
            let kept = line.bytes().filter(|c| !c.is_ascii_whitespace() && !b",;".contains(c));
            code.bytes.extend(kept.map(|c| if c == b'\'' { b'"' } else { c }));
            code.ends.push(code.bytes.len());
        }
        code
    }

    pub fn line_count(&self) -> usize {
        self.ends.len()
    }

    pub fn span(&self, line: usize) -> Range<usize> {
        line.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[line]
    }

    pub fn line(&self, line: usize) -> &[u8] {
        &self.bytes[self.span(line)]
    }

    /// The lines that are not blank, with their numbers from 0.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &[u8])> {
        (0..self.line_count()).map(|at| (at, self.line(at))).filter(|(_, line)| !line.is_empty())
    }

    /// The lines that have any of these bytes.
    pub fn lines_in(&self, bytes: &Range<usize>) -> impl Iterator<Item = usize> + use<'_> {
        let line_of = |offset| self.ends.partition_point(|end| *end <= offset);
        (line_of(bytes.start)..=line_of(bytes.end - 1)).filter(|at| !self.span(*at).is_empty())
    }
}

/// How much a text says: its letters and digits.
pub fn weight(text: &[u8]) -> usize {
    text.iter().filter(|c| c.is_ascii_alphanumeric() || !c.is_ascii()).count()
}
