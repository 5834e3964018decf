//! Reads what was run on a branch, and how it went.

mod output;
mod runs;
mod shell;

pub use output::{error_line, named_error, tally};
pub use runs::{Action, Outcome, Run, open_failures, runs};
pub use shell::{Purpose, only_looks};

/// `path` from the working folder `cwd`, if it is below that.
pub fn relative<'a>(path: &'a str, cwd: Option<&str>) -> &'a str {
    let below = cwd.and_then(|cwd| path.strip_prefix(cwd.trim_end_matches(['/', '\\'])));
    match below {
        Some("") => ".",
        Some(rest) if rest.starts_with(['/', '\\']) => &rest[1..],
        _ => path.strip_prefix("./").unwrap_or(path),
    }
}
