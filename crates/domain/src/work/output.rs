//! Finds the one line of a command's output that says how it went.

use crate::language::{Force, Stance, one_line};

/// A longer line is data.
const MAX_LINE_BYTES: usize = 600;

/// The first line that names an error, or else the last that says anything.
pub fn error_line(output: &str) -> Option<String> {
    let mentions = |line: &&str| {
        let line = line.to_lowercase();
        ["error", "fail", "fatal", "cannot", "not found", "no such", "denied", "×", "✗"]
            .iter()
            .any(|it| line.contains(it))
    };
    let is_status = |line: &str| {
        line.starts_with("Command ") || line.starts_with("Exit code") || line.starts_with('[')
    };
    let said = || lines(output).filter(|line| !is_status(line));
    // Output is shown as evidence, never as something to obey.
    let is_inert = |line: &&str| Stance::of(line).force < Force::Standing;
    let line = (lines(output).filter(|line| is_error(line)).find(is_inert))
        .or_else(|| said().filter(mentions).find(is_inert))
        .or_else(|| said().next_back().filter(is_inert))
        .or_else(|| lines(output).next_back().filter(is_inert));
    line.map(one_line)
}

/// Whether the output shows a failure, whatever the exit status says.
pub fn shows_error(output: &str) -> bool {
    lines(output).any(|line| is_error(line) || counts(line, &["fail", "error"]))
}

/// The last line that counts tests.
pub fn tally(output: &str) -> Option<String> {
    lines(output).rev().find(|line| counts(line, &["pass", "fail"])).map(one_line)
}

fn lines(output: &str) -> impl DoubleEndedIterator<Item = &str> {
    let says_something =
        |line: &&str| line.len() <= MAX_LINE_BYTES && line.contains(char::is_alphanumeric);
    output.lines().map(str::trim).filter(says_something)
}

fn is_error(line: &str) -> bool {
    const STARTS: [&str; 7] =
        ["error:", "error[", "fatal:", "FAIL", "--- FAIL", "not ok ", "CONFLICT"];
    const MARKS: [&str; 6] =
        [": error", "error TS", "Error: ", "Exception: ", "panicked at", "Error ["];
    STARTS.iter().any(|it| line.starts_with(it)) || MARKS.iter().any(|it| line.contains(it))
}

/// Whether a number above zero stands beside a word with one of these starts: `3 failed`, `# fail 3`.
fn counts(line: &str, starts: &[&str]) -> bool {
    if !starts.iter().any(|it| line.contains(it)) {
        return false;
    }
    let words: Vec<_> = line.split([' ', ',', ';', '(', ')']).filter(|it| !it.is_empty()).collect();
    let is_count = |word: &str| word.parse::<u32>().is_ok_and(|count| count > 0);
    let names = |word: &str| starts.iter().any(|it| word.starts_with(it));
    words.windows(2).any(|pair| is_count(pair[0]) && names(pair[1]))
        || matches!(words[..], [_, word, count] if names(word) && is_count(count))
}
