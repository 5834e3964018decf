//! Judges a command that ran to its end: it succeeded, or a fault that it met explains why not.

use std::process::Output;

use crate::faults::Met;

/// What the system and SQLite say of a full disk or a file-size limit.
const NO_SPACE: [&str; 5] = [
    "No space left on device",
    "File too large",
    "database or disk is full",
    "disk I/O error",
    "unable to open database file",
];
const NO_ANSWER: [&str; 4] =
    ["cannot upload to ", "cannot delete from ", "cannot read from ", "cannot list "];
/// No injected fault excuses these, even in a warning.
const NEVER: [&str; 6] = ["panicked", "hit a bug", "is missing", "corrupt", "damaged", "denied"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Succeeded,
    FullDisk,
    S3Fault,
}

impl Verdict {
    pub fn of(kind: &str, output: &Output, met: Met) -> Result<Self, String> {
        let stderr = String::from_utf8_lossy(&output.stderr);
        let complaints =
            || stderr.lines().filter(|it| !it.starts_with("note:") && !it.starts_with("hint:"));
        if let Some(line) = complaints().find(|line| has_any(line, &NEVER)) {
            return Err(format!("it reports damage: {line}"));
        }
        let explain = |line: &str| match line {
            _ if met.full_disk && has_any(line, &NO_SPACE) => Ok(Self::FullDisk),
            _ if met.s3 && has_any(line, &NO_ANSWER) => Ok(Self::S3Fault),
            _ => Err(format!("no fault explains {line:?}")),
        };
        let errors = complaints().filter(|line| line.starts_with("error:")).map(explain);
        match (output.status.code(), errors.collect::<Result<Vec<_>, _>>()?.first()) {
            (Some(0), None) => Ok(Self::Succeeded),
            (Some(1), None) if kind == "search" => Ok(Self::Succeeded),
            (Some(2), Some(verdict)) => Ok(*verdict),
            _ => Err(format!("it ended with {}", output.status)),
        }
    }
}

fn has_any(line: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| line.contains(phrase))
}
