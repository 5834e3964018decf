//! Failures whose fix can be quoted.

use std::collections::{HashMap, HashSet};

use super::{Memory, MemoryKind, learn::Candidate, procedures::MAX_COMMAND_BYTES};
use crate::{
    conversation::{DiffPart, Fact, ModelView, Seen},
    language::one_line,
    tool_runs::{Invocation, Outcome, Purpose, ToolRun, error_line, errors, named_error},
};

/// A pass more than this many runs after a failure is not counted as its fix.
const MAX_FIX_RUNS: usize = 40;
/// A longer error line is data.
const MAX_ERROR_BYTES: usize = 240;
/// A change whose old and new lines are longer than this together is not quoted.
const MAX_CHANGE_BYTES: usize = 300;
/// Words in a command that runs a linter.
const LINTERS: [&str; 4] = ["flake8", "lint", "ruff", "shellcheck"];

pub fn of(branch: &[Seen<'_>], runs: &[ToolRun]) -> Vec<Candidate> {
    let mut first_changes = HashMap::new();
    for run in runs.iter().rev() {
        first_changes.extend(changed(run).map(|path| (path, run.position)));
    }
    let episode = |(index, pass): (usize, &ToolRun)| {
        let (failure, between) =
            last_failure(&runs[index.saturating_sub(MAX_FIX_RUNS)..index], pass)?;
        let output = branch[failure.position].words();
        let finding = lint_finding(failure, &output);
        let fix = match between.iter().flat_map(changed).collect::<Vec<_>>()[..] {
            [] => format!("running `{}`.", fixing_command(between)?),
            // A slip in a file that the session was writing will not happen again, but a linter
            // holds all new code to its rule.
            [path] if first_changes[path] > failure.position || finding.is_some() => {
                let change = only_change(&branch[failure.position..pass.position])?;
                format!("a change to {path}.\n{change}")
            }
            _ => return None,
        };
        let error = finding.or_else(|| cause(&output, failure.purpose()))?;
        let text = format!("`{}` failed with “{error}”, and passed after {fix}", pass.text());
        let former = text.split_once('\n').map(|(first_line, _)| Memory::hash_of(first_line));
        Some(Candidate { former, ..Candidate::of_run(MemoryKind::Episode, branch, pass, text) })
    };
    runs.iter().enumerate().filter_map(episode).collect()
}

/// The previous run of the command that `pass` ran, if it failed, and the runs since.
fn last_failure<'a>(before: &'a [ToolRun], pass: &ToolRun) -> Option<(&'a ToolRun, &'a [ToolRun])> {
    let Invocation::Shell(command) = &pass.invocation else { return None };
    let is_short = command.text.len() <= MAX_COMMAND_BYTES;
    if pass.outcome != Outcome::Passed || pass.purpose() < Purpose::Tool || !is_short {
        return None;
    }
    let steps = pass.steps();
    let at =
        before.iter().rposition(|run| run.steps() == steps && run.outcome != Outcome::Unknown)?;
    before[at..].split_first().filter(|(run, _)| run.outcome == Outcome::Failed)
}

/// The line that says why a run failed. Tests that pass log errors too, so of several different
/// errors in a test run, none is known to be the cause.
fn cause(output: &str, purpose: Purpose) -> Option<String> {
    let error = named_error(output).filter(|line| explains(line))?;
    let is_rival = |line: &str| explains(line) && one_line(line) != error;
    (purpose != Purpose::Test || !errors(output).any(is_rival)).then_some(error)
}

/// A linter's only complaint, if it is a line such as `a.go:3:1: empty branch (staticcheck)`.
fn lint_finding(run: &ToolRun, output: &str) -> Option<String> {
    let has_place = |line: &&str| {
        let are_numbers: Vec<_> = line.split(':').map(|part| part.parse::<u32>().is_ok()).collect();
        are_numbers.windows(3).any(|parts| parts == [false, true, true])
    };
    let command = run.text();
    let lints = LINTERS.iter().any(|name| command.contains(name));
    let mut findings = output.lines().filter(|_| lints).filter(has_place);
    let (Some(line), None) = (findings.next(), findings.next()) else { return None };
    // A compiler's error or something left over tells nothing of the project's rules.
    let is_slip = ["typecheck", "undefined", "unused"].iter().any(|word| line.contains(word));
    error_line(line).filter(|line| !is_slip && explains(line))
}

/// Whether an error line says what went wrong, and not only which test or package failed. One
/// in a tag is from the agent, which did not run the command.
pub fn explains(line: &str) -> bool {
    line.len() <= MAX_ERROR_BYTES
        && !line.starts_with('<')
        && !["exited with code", "test failed"].iter().any(|words| line.contains(words))
        && line.split(' ').count() >= 3
        && !["FAIL", "--- FAIL", "(fail)"].iter().any(|start| line.starts_with(start))
}

pub fn changed(run: &ToolRun) -> impl Iterator<Item = &str> {
    run.facts.iter().filter_map(|fact| match fact {
        Fact::Changed { path } => Some(path.as_str()),
        _ => None,
    })
}

/// The only command that did more than look or test. Of several, any may have been the fix.
fn fixing_command(between: &[ToolRun]) -> Option<String> {
    let acts = |run: &&ToolRun| {
        matches!(run.invocation, Invocation::Shell(_))
            && matches!(run.purpose(), Purpose::Other | Purpose::Tool)
            && run.outcome == Outcome::Passed
    };
    let [run] = between.iter().filter(acts).collect::<Vec<_>>()[..] else { return None };
    // An edit by `sed` is seldom more than a slip put right.
    Some(run.text()).filter(|text| text.len() <= MAX_COMMAND_BYTES && !text.contains("sed -i"))
}

/// Quotes the lines that differ, if these entries make one small replacement and no other.
fn only_change(entries: &[Seen<'_>]) -> Option<String> {
    let calls = entries.iter().flat_map(|seen| seen.entry().calls());
    let mut parts = calls.filter(|call| call.changes_a_file()).flat_map(|call| call.diff());
    let mut next = || {
        parts.find_map(|part| match part {
            DiffPart::Replacement { old, new } => Some([old, new]),
            DiffPart::File { .. } => None,
        })
    };
    let (Some(texts), None) = (next(), next()) else { return None };
    let texts = texts.map(|text| ModelView::masked(&text));
    let [old, new] = [0, 1].map(|side| texts[side].lines().collect::<Vec<_>>());
    let is_same = |(old, new): &(&&str, &&str)| old == new;
    let start = old.iter().zip(&new).take_while(is_same).count();
    let (old, new) = (&old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(is_same).count();
    let spans = [old, new].map(|lines| &lines[..lines.len() - end]);
    let [mut old, mut new] = spans.map(|lines| one_line(&lines.join(" ")));
    if old.len() + new.len() > MAX_CHANGE_BYTES {
        [old, new] = [0, 1].map(|side| without_shared_lines(spans[side], spans[1 - side]));
    }
    match (old.as_str(), new.as_str()) {
        _ if old == new || old.len() + new.len() > MAX_CHANGE_BYTES => None,
        ("", _) => Some(format!("It added “{new}”.")),
        (_, "") => Some(format!("It removed “{old}”.")),
        _ => Some(format!("It replaced “{old}” with “{new}”.")),
    }
}

/// The stretches of `lines` that `others` lacks, with an ellipsis between them.
fn without_shared_lines(lines: &[&str], others: &[&str]) -> String {
    let others: HashSet<_> = others.iter().collect();
    let stretches = lines.split(|line| others.contains(line)).filter(|lines| !lines.is_empty());
    one_line(&stretches.map(|lines| lines.join(" ")).collect::<Vec<_>>().join(" … "))
}
