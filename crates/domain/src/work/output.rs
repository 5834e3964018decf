//! Finds the one line of a command's output that says how it went.

use crate::language::{Force, Stance, one_line};

/// A longer line is data.
const MAX_LINE_BYTES: usize = 600;

/// The first line that names an error.
pub fn named_error(output: &str) -> Option<String> {
    const WORDS: [&str; 9] =
        ["error", "fail", "fatal", "cannot", "not found", "no such", "denied", "×", "✗"];
    let mentions = |line: &&str| {
        let line = line.to_lowercase();
        WORDS.iter().any(|it| line.contains(it))
    };
    let plain = lines(output).filter(|line| is_error(line));
    plain.chain(said(output).filter(mentions)).find(is_inert).map(one_line)
}

/// The same, or else the last line that says anything.
pub fn error_line(output: &str) -> Option<String> {
    let last =
        || said(output).next_back().into_iter().chain(lines(output).next_back()).find(is_inert);
    named_error(output).or_else(|| last().map(one_line))
}

/// The lines that are the command's own, and not the agent's about its status.
fn said(output: &str) -> impl DoubleEndedIterator<Item = &str> {
    lines(output)
        .filter(|line| !["Command ", "Exit code", "["].iter().any(|it| line.starts_with(it)))
}

/// Output is shown as evidence, never as something to obey.
fn is_inert(line: &&str) -> bool {
    Stance::of(line).force < Force::Standing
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
