//! Finds the proposals that the user said yes to.

use super::{Cue, Intent, sentences};
use crate::{conversation::Seen, search::whole_words};

/// A longer prompt is a new request, not an approval.
const MAX_APPROVAL_BYTES: usize = 400;

/// A reply and the prompt that approved it, as positions in the branch.
#[derive(Clone, Copy, Debug)]
pub struct Approval {
    pub proposal: usize,
    pub prompt: usize,
    /// The prompt only names one of several options.
    pub is_choice: bool,
}

pub fn approvals(branch: &[Seen<'_>]) -> Vec<Approval> {
    let (mut approvals, mut last_reply) = (Vec::new(), None);
    for (position, seen) in branch.iter().enumerate() {
        if seen.is_reply() && !seen.entry().text().trim().is_empty() {
            last_reply = Some(position);
        }
        let Some(proposal) = last_reply.take_if(|_| seen.is_prompt()) else { continue };
        let next = branch[position..].iter().find(|later| later.is_reply());
        let acted = next.is_some_and(|reply| reply.entry().calls().next().is_some());
        let (prompt, reply) = (seen.entry().text(), branch[proposal].entry().text());
        if prompt.len() > MAX_APPROVAL_BYTES {
            continue;
        }
        let is_choice = chooses(&prompt, &reply);
        if is_choice || approves(&prompt, &reply, acted) {
            approvals.push(Approval { proposal, prompt: position, is_choice });
        }
    }
    approvals
}

/// Whether a short prompt such as "B" or "go with option 2" picks an option listed in the reply.
fn chooses(prompt: &str, reply: &str) -> bool {
    let words = whole_words(prompt);
    let is_label = |word: &&String| word.len() == 1 && words.len() < 6 && !prompt.contains('?');
    let Some(label) = words.last().filter(is_label) else { return false };
    reply.to_lowercase().lines().any(|line| {
        let line = line.trim_start_matches(['#', '*', '-', '(', ' ']).trim_start_matches("option ");
        line.strip_prefix(label).is_some_and(|rest| rest.starts_with([')', '.', ':']))
    })
}

/// Whether `prompt` approves `reply`. If the reply is a plan that asks no question, a bare "ok"
/// counts only if the agent then `acted`.
fn approves(prompt: &str, reply: &str, acted: bool) -> bool {
    let Some(intent) = sentences(prompt).next().map(Intent::of) else { return false };
    let refuses = intent.has(&[Cue::Not, Cue::Dont, Cue::Never]) && !intent.begins_with(Cue::Yes);
    if intent.is_question || refuses {
        return false;
    }
    let asks = reply.trim_end().lines().rev().take(3).any(|line| line.contains(['?', '？']));
    let only_says_okay = intent.subject().next().is_none() && intent.has(&[Cue::Okay]);
    let is_yes = sentences(prompt)
        .map(Intent::of)
        .any(|intent| intent.has(&[Cue::Yes]) && !intent.is_question);
    let proposes = || {
        let is_step =
            |line: &&str| line.trim_start().starts_with(|c: char| c.is_ascii_digit() || c == '-');
        reply.lines().filter(is_step).count() > 1
            || sentences(reply).any(|sentence| Intent::of(sentence).has(&[Cue::Propose]))
            || reply.to_lowercase().contains("plan")
    };
    (is_yes || only_says_okay) && (asks || ((is_yes || acted) && proposes()))
}
