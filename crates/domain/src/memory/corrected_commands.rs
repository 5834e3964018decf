//! Episodes in which the command itself was at fault, and passed once something was added to it.

use super::{
    Condition, MemoryKind,
    episodes::{changed, explains},
    learn::Candidate,
    procedures::MAX_COMMAND_BYTES,
    shape::{Reach, Shape},
};
use crate::{
    Digest,
    conversation::Seen,
    shell,
    tool_runs::{Invocation, Outcome, Purpose, ToolRun, error_line},
};

/// The same addition mends many commands, so such episodes are variants of one.
pub fn of(branch: &[Seen<'_>], runs: &[ToolRun]) -> Vec<Candidate> {
    let acts = |run: &&ToolRun| run.purpose() > Purpose::Look || changed(run).next().is_some();
    let acting: Vec<_> = runs.iter().filter(acts).collect();
    let episode = |pair: &[&ToolRun]| {
        let failure = short_command(pair[0], Outcome::Failed)?;
        let pass = short_command(pair[1], Outcome::Passed)?;
        let added = correction(failure, pass)?;
        let output = branch[pair[0].position].words();
        let telling: Vec<_> = output.lines().filter(|line| explains(line.trim())).collect();
        let error = error_line(&telling.join("\n")).filter(|line| line.contains(": "))?;
        let text = format!("`{failure}` failed with “{error}”, and passed as `{pass}`.");
        let group = Digest::of(format!("added {}", added.join(" ")));
        let condition =
            Condition::BestVariant { group, reach: Reach::Project, needs_repeat: false };
        Some(Candidate {
            condition,
            ..Candidate::of_run(MemoryKind::Episode, branch, pair[1], text)
        })
    };
    acting.windows(2).filter_map(episode).collect()
}

fn short_command(run: &ToolRun, outcome: Outcome) -> Option<&str> {
    let Invocation::Shell(command) = &run.invocation else { return None };
    let is_certain = command.purpose > Purpose::Tool || !command.hides_status;
    (run.outcome == outcome && is_certain && command.text.len() <= MAX_COMMAND_BYTES)
        .then_some(&command.text)
}

/// The words that `pass` adds to `failure`, unless they only make it test less or print more.
fn correction(failure: &str, pass: &str) -> Option<Vec<String>> {
    let [(_, failed_step)] = shell::steps(failure)[..] else { return None };
    let (_, passed_step) = shell::steps(pass).pop()?;
    let (before, after) = (Shape::of(failed_step.trim())?, Shape::of(passed_step.trim())?);
    let mut kept = shell::words(failure).peekable();
    let added: Vec<_> = shell::words(pass).filter(|word| kept.next_if_eq(word).is_none()).collect();
    let has_prefix = shell::words(pass).next() != shell::words(failure).next();
    let adds_option = after.words.len() > before.words.len()
        && added.first().is_some_and(|word| word.starts_with('-'));
    let is_same_work = kept.next().is_none()
        && (before.purpose, before.reach) == (after.purpose, after.reach)
        && before.words.iter().all(|word| after.words.contains(word));
    (is_same_work && (has_prefix || adds_option)).then_some(added)
}
