//! The commands and tool calls of a branch: what each was for, and whether it passed.

mod command;
mod failures;
mod file_effects;
mod file_steps;
mod files;
mod output;
mod planned;
mod runs;

pub use command::{Purpose, ShellCommand, only_looks};
pub use failures::open_failures;
use file_steps::FileStep;
pub use files::{Fate, changed_files};
pub use output::{error_line, errors, named_error, test_counts};
pub use planned::{Planned, planned};
pub use runs::{Invocation, Outcome, ToolRun, only_reads, runs, was_stopped_by_user};

/// `path` relative to the working folder `cwd`, if it is inside that folder.
pub fn relative<'a>(path: &'a str, cwd: Option<&str>) -> &'a str {
    let below = cwd.and_then(|cwd| path.strip_prefix(cwd.trim_end_matches(['/', '\\'])));
    match below {
        Some("") => ".",
        Some(rest) if rest.starts_with(['/', '\\']) => &rest[1..],
        _ => path.strip_prefix("./").unwrap_or(path),
    }
}
