//! Finds the pull requests that a session opened.

use std::sync::LazyLock;

use regex::Regex;

use super::{arguments_of, option, subject_of};
use crate::{conversation::Fact, shell};

/// The title of the pull request that a command opens, if any. Empty if the command gives no title.
pub fn requested_title(command: &str) -> Option<String> {
    command.contains(" create").then_some(())?;
    shell::steps(command).into_iter().find_map(|(_, step)| {
        let arguments = arguments_of("gh", step).or_else(|| arguments_of("glab", step))?;
        let creates = |pair: &[String]| {
            matches!(&*pair[0], "pr" | "mr") && pair[1].trim_end_matches(')') == "create"
        };
        let title = || option(&arguments, "--title", 't').and_then(subject_of).unwrap_or_default();
        (arguments.windows(2).any(creates) && !arguments.contains(&"--dry-run".into())).then(title)
    })
}

/// The pull request whose address is in the output of a call that was to open one.
pub fn pull_request(title: String, output: &str) -> Option<Fact> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"https?://[-.:/_0-9A-Za-z]{1,500}/(pull|merge_requests|pull-requests)/[0-9]+";
        Regex::new(pattern).expect("the pattern is valid")
    });
    // A command prints the URL on its own line, perhaps after other URLs; a tool, in JSON.
    let mut lines = output.lines().rev().map(str::trim);
    let alone = lines.find_map(|line| ADDRESS.find(line).filter(|url| url.len() == line.len()));
    let url =
        alone.or_else(|| ADDRESS.find(output)).filter(|_| !output.contains("already exists"))?;
    Some(Fact::PullRequest { url: url.as_str().into(), title })
}
