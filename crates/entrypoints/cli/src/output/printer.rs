//! Prints a command's answer piece by piece.

use std::io::{self, BufWriter, ErrorKind, Write};

use serde::Serialize;
use session_hoarder::{Error, Result, report::text::safe_json};

use super::{Line, style};

/// How far the items of a list are indented, if a field of the document holds the list.
const ITEM_INDENT: &str = "\n    ";

pub struct Printer(BufWriter<io::Stdout>);

impl Printer {
    pub(super) fn new() -> Self {
        Self(BufWriter::with_capacity(1 << 16, io::stdout()))
    }

    /// Calls `print`, and sees that all of it is written.
    pub fn run(mut self, print: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        match print(&mut self).and_then(|()| self.0.flush().map_err(Error::Output)) {
            // A closed pipe must not replace the exit status for damage or a failure.
            Err(Error::Output(cause)) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
            printed => printed,
        }
    }

    pub fn lines(&mut self, lines: &[Line]) -> Result<()> {
        lines.iter().try_for_each(|line| self.write(&[&line.render(style::is_wanted()), "\n"]))
    }

    pub fn json(&mut self, document: &impl Serialize) -> Result<()> {
        self.write(&[&json(document)?, "\n"])
    }

    /// Prints a document whose list in `field` is empty, with the items that `fill` gives in that list.
    pub fn json_with_list<T: Serialize>(
        &mut self,
        document: &impl Serialize,
        field: &str,
        fill: impl FnOnce(&mut dyn FnMut(T) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let (document, opening) = (json(document)?, format!("\n  \"{field}\": ["));
        let (before, after) = document.split_once(&opening).expect("the document has the list");
        self.write(&[before, &opening])?;
        let mut separator = "";
        fill(&mut |item| {
            let item = json(&item)?.replace('\n', ITEM_INDENT);
            self.write(&[std::mem::replace(&mut separator, ","), ITEM_INDENT, &item])
        })?;
        self.write(&[if separator.is_empty() { "" } else { "\n  " }, after, "\n"])
    }

    fn write(&mut self, pieces: &[&str]) -> Result<()> {
        pieces
            .iter()
            .try_for_each(|piece| self.0.write_all(piece.as_bytes()))
            .map_err(Error::Output)
    }
}

fn json(document: &impl Serialize) -> Result<String> {
    safe_json(document).map_err(|cause| Error::Output(cause.into()))
}
