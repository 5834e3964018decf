//! Regular expressions over lines of text.

use std::{ops::Range, sync::LazyLock};

use regex::{Regex, RegexBuilder};

/// What is common in a regular expression, and plain text in a glob.
static MARKS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\^|\$$|\||\.[*+]|[\])]\+|\\[bdswBDSW]|\{[0-9]+,?[0-9]*\}|\(\?")
        .expect("the pattern is valid")
});

/// A regular expression. It matches anywhere in a line, and ignores case.
#[derive(Clone, Debug)]
pub struct Expression(Regex);

impl Expression {
    /// Fails with what is wrong in it, on one line.
    pub fn new(pattern: &str) -> Result<Self, String> {
        let built = RegexBuilder::new(pattern).case_insensitive(true).build();
        built.map(Self).map_err(|error| {
            let message = error.to_string();
            let reason = message.lines().last().unwrap_or_default();
            reason.trim_start_matches("error: ").trim_end_matches('.').to_owned()
        })
    }

    /// Whether a pattern that was taken as a glob was probably meant as one.
    pub fn is_likely(pattern: &str) -> bool {
        MARKS.is_match(pattern) && Self::new(pattern).is_ok()
    }

    /// The bytes of `line` that it first matches.
    pub fn find(&self, line: &str) -> Option<Range<usize>> {
        self.0.find(line).map(|found| found.range())
    }
}
