//! What a summary says of the work: failures, tests, files, commits and names.

use std::collections::{HashMap, HashSet};

use super::{Branch, Item, Part, size};
use crate::{
    conversation::{Argument, Entry, Fact},
    language::names,
    tool_runs::{Outcome, Purpose, ToolRun, error_line, open_failures, runs, test_counts},
};

/// Names are taken from this many of the last prompts and replies. Older ones weigh a little less.
const NAMING_ENTRIES: usize = 200;
const AGE_DECAY: f64 = 0.98;
const MAX_NAMES: usize = 150;
const MAX_ATTEMPTS: usize = 8;

pub fn items(branch: Branch<'_>) -> Vec<Item> {
    let all = runs(branch.entries, branch.cwd);
    let dropped = &all[..all.partition_point(|run| run.position < branch.dropped)];
    let open: HashSet<_> = open_failures(&all).iter().map(|run| run.position).collect();

    let failed = dropped.iter().rev().filter(|run| run.outcome == Outcome::Failed);
    let (unresolved, resolved): (Vec<_>, Vec<_>) =
        failed.partition(|run| open.contains(&run.position));
    let mut listed: HashSet<_> = unresolved.iter().map(|run| run.text()).collect();
    let has_output =
        |run: &&ToolRun| !branch.entries[run.position].entry().text().starts_with("(no output)");
    let attempts = resolved.into_iter().filter(has_output).filter(|run| listed.insert(run.text()));
    let last = |purpose| {
        dropped.iter().rev().find(|run| run.purpose() == purpose && run.outcome != Outcome::Unknown)
    };

    let mut items = facts(dropped);
    items.extend(unresolved.into_iter().map(|run| result(branch, run, Part::Failures)));
    items.extend(attempts.take(MAX_ATTEMPTS).map(|run| result(branch, run, Part::Attempts)));
    items.extend(last(Purpose::Test).map(|run| result(branch, run, Part::Tests).ranked(1)));
    items.extend(last(Purpose::Check).map(|run| result(branch, run, Part::Tests)));
    items.extend(recent_names(branch));
    items
}

fn result(branch: Branch<'_>, run: &ToolRun, part: Part) -> Item {
    let (output, failed) = (branch.entries[run.position].words(), run.outcome == Outcome::Failed);
    let line = match part {
        Part::Tests => test_counts(&output).or_else(|| error_line(&output).filter(|_| failed)),
        _ => error_line(&output),
    };
    let clip = |text: &str, most| size::clip(text, most * size::UNIT);
    let quote = line.map(|line| format!(": “{}”", clip(&line, 60))).unwrap_or_default();
    let text =
        format!("`{}` {}{quote}", clip(&run.text(), 40), if failed { "failed" } else { "passed" });
    Item::new(part, run.position, text).clipped_at(110)
}

/// Each file, cited at its last change, each commit and each pull request.
fn facts(runs: &[ToolRun]) -> Vec<Item> {
    let facts = runs.iter().rev().flat_map(|run| run.facts.iter().map(|fact| (run.position, fact)));
    let (positions, facts): (Vec<_>, Vec<_>) = facts.unzip();
    let item = |at: usize| match facts[at] {
        Fact::Commit { hash: name, subject } | Fact::PullRequest { url: name, title: subject } => {
            let subject = size::clip(subject, 18 * size::UNIT);
            Item::new(Part::Commits, positions[at], format!("{name} {subject}").trim().to_owned())
        }
        Fact::Changed { path } | Fact::Read { path } => {
            Item::new(Part::Files, positions[at], path.clone())
        }
    };
    Fact::distinct(&facts).into_iter().map(item).collect()
}

/// The names that the user and the agent used most in recent messages.
fn recent_names(branch: Branch<'_>) -> Vec<Item> {
    let messages = branch.entries[..branch.dropped].iter().enumerate().rev();
    let messages = messages.filter(|(_, seen)| seen.is_prompt() || seen.is_reply());
    let unmasked = |entry: &Entry| {
        let calls = entry.calls().filter(|call| call.argument(Argument::Script).is_none());
        calls.fold(entry.text(), |text, call| text + "\n" + &call.text())
    };
    let texts: Vec<_> =
        messages.take(NAMING_ENTRIES).map(|(at, seen)| (at, unmasked(seen.entry()))).collect();
    let names_by_entry: Vec<(usize, HashSet<&str>)> =
        texts.iter().map(|(at, text)| (*at, names(text).collect())).collect();

    let (mut scores, mut weight) = (HashMap::<&str, f64>::new(), 1.0);
    for (_, names) in &names_by_entry {
        names.iter().for_each(|name| *scores.entry(name).or_default() += weight);
        weight *= AGE_DECAY;
    }
    let mut best: Vec<_> = scores.into_iter().collect();
    best.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
    best.truncate(MAX_NAMES);

    // A citation takes as much room as two names, so prefer to cite entries that hold many names.
    let mut holders: Vec<_> = names_by_entry.iter().collect();
    holders.sort_by_cached_key(|(_, names)| {
        usize::MAX - best.iter().filter(|(name, _)| names.contains(name)).count()
    });
    // Masking is slow, so only the entries that are cited are masked.
    let mut masked = HashMap::new();
    let item = |(place, (name, _)): (usize, &(&str, f64))| {
        let (position, _) = holders.iter().find(|(_, names)| names.contains(name))?;
        let text =
            masked.entry(*position).or_insert_with(|| branch.entries[*position].text(|| None));
        let item = Item::new(Part::Names, *position, (*name).to_owned());
        text.as_ref()?.contains(name).then(|| item.ranked(MAX_NAMES - place))
    };
    best.iter().enumerate().filter_map(item).collect()
}
