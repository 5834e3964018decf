//! The files that were changed, and the commits and pull requests.

use std::collections::HashSet;

use super::{
    Item, Part,
    size::{UNIT, clip},
};
use crate::{
    conversation::Fact,
    tool_runs::{Fate, ToolRun, changed_files},
};

pub fn items(runs: &[ToolRun]) -> Vec<Item> {
    let mut items = commits(runs);
    let has_committed = runs.iter().any(ToolRun::committed);
    let mut uncommitted = 0;
    for (path, file) in changed_files(runs) {
        let is_in_project = !path.starts_with('/');
        let (part, text) = match file.fate {
            Fate::Changed => (Part::Files, path),
            Fate::Deleted => (Part::GoneFiles, format!("{path} (deleted)")),
            Fate::MovedTo(to) => (Part::GoneFiles, format!("{path} (moved to {to})")),
            Fate::Reverted => (Part::GoneFiles, format!("{path} (reverted)")),
            Fate::Stashed => (Part::GoneFiles, format!("{path} (uncommitted changes stashed)")),
        };
        uncommitted += usize::from(part == Part::Files && is_in_project && file.is_uncommitted);
        items.push(Item::new(part, file.position, text).ranked(is_in_project.into()));
    }
    if let Some(last) = runs.last().filter(|_| has_committed && uncommitted > 0) {
        let text = format!("(files changed since the last of these commits: {uncommitted})");
        items.push(Item::new(Part::Commits, last.position, text).ranked(1));
    }
    items
}

/// Each commit and pull request. A commit that seems to have been amended says so.
fn commits(runs: &[ToolRun]) -> Vec<Item> {
    let facts = runs.iter().rev().flat_map(|run| run.facts.iter().map(|fact| (run.position, fact)));
    let (positions, facts): (Vec<_>, Vec<_>) = facts.unzip();
    let mut subjects = HashSet::new();
    let item = |at: usize| {
        let (name, subject, is_redone) = match facts[at] {
            Fact::Commit { hash, subject } => {
                (hash, subject, !subject.is_empty() && !subjects.insert(subject))
            }
            Fact::PullRequest { url, title } => (url, title, false),
            Fact::Changed { .. } | Fact::Read { .. } => return None,
        };
        let name = if name.is_empty() { "(hash not printed)" } else { name };
        let text = match is_redone {
            true => format!("{name} (a later commit has its subject)"),
            false => format!("{name} {}", clip(subject, 24 * UNIT)),
        };
        Some(
            Item::new(Part::Commits, positions[at], text.trim().into()).ranked((!is_redone).into()),
        )
    };
    Fact::distinct(&facts).into_iter().filter_map(item).collect()
}
