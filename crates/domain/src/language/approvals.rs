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
        let is_choice =
            chosen_labels(&prompt).iter().any(|label| !option_named(&reply, label).is_empty());
        if is_choice || approves(&prompt, &reply, acted) {
            approvals.push(Approval { proposal, prompt: position, is_choice });
        }
    }
    approvals
}

/// The labels that a short prompt such as "B" or "let's do 2 and 3" picks, in lower case.
pub fn chosen_labels(prompt: &str) -> Vec<String> {
    const PICKING: [&str; 10] =
        ["option", "approach", "do", "with", "for", "to", "take", "pick", "prefer", "try"];
    let Some(sentence) = sentences(prompt).next() else { return Vec::new() };
    // What follows a comma may pick another: "not 1, do 2".
    let picks = |clause: &&str| {
        let intent = Intent::of(clause);
        !intent.is_question && !intent.has(&[Cue::Not, Cue::Dont, Cue::Never, Cue::InsteadOf])
    };
    let mut labels = Vec::new();
    for words in sentence.split(',').filter(picks).map(whole_words) {
        let mut is_listing = false;
        for (at, word) in words.iter().enumerate() {
            let previous = at.checked_sub(1).map_or("", |at| words[at].as_str());
            let next = words.get(at + 1).map(String::as_str);
            // In "do 2 commits" and "try a mock", the next word shows that nothing is picked.
            let stands_alone = next.is_none_or(|next| {
                next.len() == 1 || ["and", "then", "please", "first", "now", "but"].contains(&next)
            });
            let is_picked = previous == "option"
                || (stands_alone && (is_listing || words.len() < 4 || PICKING.contains(&previous)));
            let is_label = matches!(word.as_bytes(), [b'1'..=b'9' | b'a'..=b'f']) && is_picked;
            is_listing = is_label || (is_listing && word == "and");
            match (is_label, labels.contains(word)) {
                (true, false) => labels.push(word.clone()),
                // Another number may be picked too, and half a choice would mislead.
                (false, false) if matches!(word.as_bytes(), [b'1'..=b'9']) => return Vec::new(),
                _ => {}
            }
        }
    }
    labels
}

/// The lines of `reply` that offer the option with this label. "Option 2" beats a list's "2.".
pub fn option_named<'a>(reply: &'a str, label: &str) -> Vec<&'a str> {
    let starting = |prefix: String, ends: &[char]| {
        let offers = |line: &&str| {
            let start = line.trim_start_matches(['#', '*', '-', '(', '|', ' ']);
            let split = start.split_at_checked(prefix.len());
            split.is_some_and(|(name, rest)| {
                name.eq_ignore_ascii_case(&prefix)
                    && rest.starts_with(ends)
                    && !rest[1..].starts_with(|c: char| c.is_ascii_digit())
            })
        };
        reply.lines().filter(offers).collect::<Vec<_>>()
    };
    match starting(format!("option {label}"), &[')', '.', ':', ' ', '*']) {
        named if named.is_empty() => starting(label.into(), &[')', '.', ':']),
        named => named,
    }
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
