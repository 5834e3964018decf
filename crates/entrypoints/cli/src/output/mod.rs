//! Reports go to stdout, and progress and warnings to stderr. All text is made safe on its way out.

mod fit;
mod printer;
mod progress;
pub mod prompt;
mod safe;
mod style;
mod table;
mod words;

use std::{
    cell::Cell,
    fmt::Display,
    io::{self, Write},
};

pub use fit::width;
pub use printer::Printer;
pub use progress::{with_download_progress, with_progress};
pub use safe::SafeWriter;
use serde::Serialize;
use serde_json::json;
pub use session_hoarder::report::text::safe_line as safe;
use session_hoarder::{Error, Result, report};
pub use style::{Line, Style};
pub use table::{Align, table};
pub use words::{count, revisions, size, when};

pub struct Output {
    json: bool,
    /// With `--json`, stdout gets one document and no more.
    reported: Cell<bool>,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json, reported: Cell::new(false) }
    }

    /// Prints the command's answer, as JSON or as lines.
    pub fn report<R: Serialize>(&self, json: impl FnOnce() -> R, lines: Vec<String>) -> Result<()> {
        self.report_styled(json, || lines.into_iter().map(Line::plain).collect())
    }

    /// The same for lines with styled parts, which are made only if they are printed.
    pub fn report_styled<R: Serialize>(
        &self,
        json: impl FnOnce() -> R,
        lines: impl FnOnce() -> Vec<Line>,
    ) -> Result<()> {
        self.printer().run(|out| if self.json { out.json(&json()) } else { out.lines(&lines()) })
    }

    /// For an answer that is printed as it is made.
    pub fn printer(&self) -> Printer {
        self.reported.set(true);
        Printer::new()
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Stdout, for text that is too long to be made safe first.
    pub fn stream(&self) -> SafeWriter<io::Stdout> {
        self.reported.set(true);
        SafeWriter::new(io::stdout())
    }

    /// Prints one piece of such an answer.
    pub fn print(&self, text: &str) -> Result<()> {
        let mut out = self.stream();
        out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(Error::Output)
    }

    pub fn note(&self, text: impl Display) {
        say("note", text);
    }

    pub fn warn(&self, text: impl Display) {
        say("warning", text);
    }

    /// Reports errors that did not stop the command, and then each of their hints once.
    pub fn errors<'a>(&self, errors: impl IntoIterator<Item = &'a Error>) {
        self.errors_as(errors.into_iter().map(|error| (error.to_string(), error)));
    }

    /// The same, with a custom text for each error.
    pub fn errors_as<'a>(&self, errors: impl IntoIterator<Item = (String, &'a Error)>) {
        let mut hints = Vec::new();
        for (text, error) in errors {
            say("error", text);
            hints.extend(error.hint().filter(|hint| !hints.contains(hint)));
        }
        hints.into_iter().for_each(|hint| say("hint", hint));
    }

    /// Reports the error that ended the command.
    pub fn fatal(&self, error: &Error) {
        self.errors([error]);
        if let Error::AmbiguousSession { candidates, .. } = error {
            for candidate in candidates {
                let project = candidate.project.as_deref().unwrap_or_default();
                drop(writeln!(io::stderr(), "  {}  {}", safe(&candidate.name), safe(project)));
            }
        }
        if self.json && !self.reported.get() {
            drop(self.report(|| json!({ "error": report::Fatal::of(error) }), Vec::new()));
        }
    }
}

/// Prints an event of a long-running command, with the local time.
pub fn log(text: impl Display) {
    let now = jiff::ZonedDateTime::now().strftime("%F %T").to_string();
    drop(writeln!(io::stderr(), "{now}  {}", safe(&text.to_string())));
}

/// A closed stderr is no reason to stop.
fn say(kind: &str, text: impl Display) {
    drop(writeln!(io::stderr(), "{kind}: {}", safe(&text.to_string())));
}
