//! Finds the one line of a command's output that says how it went.

use crate::language::{Firmness, Intent, one_line};

/// A longer line is assumed to be data, not a message.
const MAX_LINE_BYTES: usize = 600;

/// The first line that names an error.
pub fn named_error(output: &str) -> Option<String> {
    const WORDS: [&str; 9] =
        ["error", "fail", "fatal", "cannot", "not found", "no such", "denied", "×", "✗"];
    let mentions = |line: &&str| {
        let line = line.to_lowercase();
        // A line that opens a block is source code, quoted beside the error.
        !line.ends_with('{') && WORDS.iter().any(|word| line.contains(word))
    };
    let found = || errors(output).chain(own_lines(output).filter(mentions));
    let causes = found().filter(|line| !only_gives_status(line));
    causes.chain(found()).find(is_no_instruction).map(one_line)
}

/// Whether a task runner only says that its command failed, and not why.
fn only_gives_status(line: &str) -> bool {
    const MARKS: [&str; 5] =
        ["exited with code", "with exit code", "ELIFECYCLE", "make: *** [", "ERROR task failed"];
    MARKS.iter().any(|mark| line.contains(mark))
}

/// Like [`named_error`], but falls back to the last line that has any words.
pub fn error_line(output: &str) -> Option<String> {
    let mut last_lines = own_lines(output).next_back().into_iter().chain(lines(output).next_back());
    named_error(output).or_else(|| last_lines.find(is_no_instruction).map(one_line))
}

/// The command's own lines, without those that the agent adds about its status.
fn own_lines(output: &str) -> impl DoubleEndedIterator<Item = &str> {
    let is_added = |line: &str| {
        ["Command ", "Exit code", "Exited with code", "Wall time: "]
            .iter()
            .any(|start| line.starts_with(start))
            || (line.starts_with('[') && line.ends_with(']'))
    };
    lines(output).filter(move |line| !is_added(line))
}

/// Rejects lines that read as a standing rule, so that quoted output cannot instruct a model.
fn is_no_instruction(line: &&str) -> bool {
    Intent::of(line).firmness < Firmness::Standing
}

/// Every line that is plainly an error.
pub fn errors(output: &str) -> impl Iterator<Item = &str> {
    lines(output).filter(|line| is_error(line))
}

/// Whether the output shows a failure, whatever the exit status says. Tests that pass may log
/// errors, so those before a total of no failures do not count.
pub fn shows_error(output: &str) -> bool {
    let mut has_passed = false;
    lines(output).rev().any(|line| {
        has_passed |= line.starts_with("0 fail") || line.contains(" 0 fail");
        has_count(line, &["fail", "error", "issue"])
            || is_verdict(line)
            || (!has_passed && is_error(line))
    })
}

/// Whether a command failed because it was mistyped or could not start, and so tested nothing.
pub fn never_ran(output: &str) -> bool {
    const MARKS: [&str; 14] = [
        "command not found",
        "unknown option",
        "unknown flag",
        "unknown command",
        "unrecognized argument",
        "unexpected argument",
        "flag provided but not defined",
        "missing script",
        "no rule to make target",
        "no such command",
        "no task ",
        "directory not found",
        "cd: ",
        "<tool_use_error>",
    ];
    // Further down, these words are more likely those of a test that failed.
    let mut first_lines = own_lines(output).take(3).map(str::to_lowercase);
    first_lines.any(|line| MARKS.iter().any(|mark| line.contains(mark)))
}

/// Whether the output names or counts a test that failed.
pub fn shows_failed_test(output: &str) -> bool {
    lines(output).any(|line| line.starts_with("--- FAIL") || has_count(line, &["fail"]))
}

/// The last line that counts tests.
pub fn test_counts(output: &str) -> Option<String> {
    lines(output).rev().find(|line| has_count(line, &["pass", "fail"])).map(one_line)
}

fn lines(output: &str) -> impl DoubleEndedIterator<Item = &str> {
    let says_something =
        |line: &&str| line.len() <= MAX_LINE_BYTES && line.contains(char::is_alphanumeric);
    output.lines().map(str::trim).filter(says_something)
}

fn is_error(line: &str) -> bool {
    const MARKS: [&str; 5] = [": error", "Error: ", "Exception: ", "panicked at", "Error ["];
    is_verdict(line)
        || ["error:", "fatal:"].iter().any(|start| line.starts_with(start))
        || MARKS.iter().any(|mark| line.contains(mark))
}

/// Whether it is an error of a compiler, a test runner or Git, and so no line of a test's log.
fn is_verdict(line: &str) -> bool {
    const STARTS: [&str; 5] = ["error[", "FAIL", "--- FAIL", "not ok ", "CONFLICT"];
    STARTS.iter().any(|start| line.starts_with(start)) || line.contains("error TS")
}

/// Whether a nonzero count is next to a word that begins with one of `starts`, as in `3 failed`.
fn has_count(line: &str, starts: &[&str]) -> bool {
    if !starts.iter().any(|start| line.contains(start)) {
        return false;
    }
    let words: Vec<_> =
        line.split([' ', ',', ';', '(', ')']).filter(|word| !word.is_empty()).collect();
    let is_count = |word: &str| word.parse::<u32>().is_ok_and(|count| count > 0);
    let names = |word: &str| starts.iter().any(|start| word.starts_with(start));
    words.windows(2).any(|pair| is_count(pair[0]) && names(pair[1]))
        || matches!(words[..], [_, word, count] if names(word) && is_count(count))
}
