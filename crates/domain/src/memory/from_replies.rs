//! Memories from what models wrote: the agent's replies, and summaries.

use super::{
    MemoryKind, Speaker,
    learn::Candidate,
    wording::{MAX_QUOTE_CHARS, Wording, stands_alone},
};
use crate::{
    compaction::summary_by_others,
    conversation::Seen,
    language::{
        Cue, Firmness, Intent, Rules, approvals, names, one_line, prose, sentences, without_markup,
    },
};

/// How a sentence opens that recommends something, and does not only muse.
const RECOMMENDATIONS: &str = "i recommend, id recommend, my recommendation, recommendation, \
    i propose, id go with, i would use, id use";
/// How a sentence opens that states a choice as made.
const CHOICES: &str =
    "we decided, i decided, we chose, i chose, we agreed, we settled on, decision";

/// They are never preferences.
pub fn of(branch: &[Seen<'_>], rules: &Rules) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    let approved = approvals(branch).into_iter().filter(|approval| !approval.is_choice);
    let approved: Vec<_> = approved.map(|approval| approval.proposal).collect();
    for (position, seen) in branch.iter().enumerate() {
        let (speaker, quotes) = if let Some(summary) = summary_by_others(seen) {
            (Speaker::Summary, listed_in(&summary))
        } else if seen.is_reply() {
            let is_approved = approved.binary_search(&position).is_ok();
            let is_report = seen.is_report(branch.get(position + 1));
            if !is_approved && !is_report {
                continue;
            }
            (Speaker::Assistant, Vec::from_iter(decided_in(&seen.words(), is_approved, is_report)))
        } else {
            continue;
        };
        let candidate = |(kind, text)| Candidate::new(kind, speaker, position, text);
        candidates.extend(quotes.into_iter().map(candidate));
    }
    candidates.retain(|candidate| !rules.is_outdated(&candidate.text));
    candidates
}

/// The first decision in a reply. What the agent says between tool calls is mostly guesswork, so
/// only reports and approved proposals count. The cause of a bug is left out: it is true only
/// until the bug is fixed.
fn decided_in(reply: &str, is_approved: bool, is_report: bool) -> Option<(MemoryKind, String)> {
    let is_decision = |sentence: &String| {
        let intent = Intent::of(sentence);
        if !intent.has(&[Cue::Propose, Cue::Decide]) {
            return false;
        }
        let wording = Wording::of(sentence);
        // The order of words is known only for English.
        let is_other_script = sentence.starts_with(|c: char| c.is_alphabetic() && !c.is_ascii());
        let opens = |phrases| is_other_script || wording.opens_with(phrases);
        let proposes =
            intent.has(&[Cue::Propose]) && opens(RECOMMENDATIONS) && intent.subject().count() >= 3;
        let decides = intent.has(&[Cue::Decide])
            && intent.has(&[Cue::Because, Cue::InsteadOf])
            && opens(CHOICES);
        ((is_approved && proposes) || (is_report && decides))
            && wording.is_specific()
            && stands_alone(sentence, &intent)
    };
    let decision = sentences(reply).map(without_markup).find(is_decision)?;
    Some((MemoryKind::Decision, one_line(&decision)))
}

/// The items under a summary's headings for decisions, constraints and context.
fn listed_in(summary: &str) -> Vec<(MemoryKind, String)> {
    let (mut listed, mut heading) = (Vec::new(), String::new());
    for line in prose(summary) {
        if line.starts_with('#') {
            heading = line.to_lowercase();
        } else if line.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '-' | '*')) {
            let text = one_line(&without_markup(line));
            listed.extend(kind_of_item(&heading, &text).map(|kind| (kind, text)));
        }
    }
    listed
}

fn kind_of_item(heading: &str, text: &str) -> Option<MemoryKind> {
    let intent = Intent::of(text);
    let (subject, has_name) = (intent.subject().count(), names(text).next().is_some());
    let is_whole =
        !text.ends_with(':') && !text.starts_with('(') && text.chars().count() <= MAX_QUOTE_CHARS;
    let is_about_itself = text.contains("conversation") && text.contains("summary");
    // Among the constraints, a model also lists the tasks that it was given.
    let binds = intent.firmness > Firmness::None
        || has_name
        || text.contains('`')
        || text.to_lowercase().contains("prefer");
    let wording = Wording::of(text);
    // These hold only as long as the work that they belong to.
    let is_about_task = wording.opens_with("fix") || wording.has("fixing old");
    match () {
        () if !is_whole || is_about_itself || is_about_task || subject < 2 => None,
        () if wording.topic_words() == 0 => None,
        () if heading.contains("decision") => Some(MemoryKind::Decision),
        () if heading.contains("constraint") || heading.contains("preference") => {
            binds.then_some(MemoryKind::Decision)
        }
        () => (heading.contains("critical context") && has_name && subject >= 4)
            .then_some(MemoryKind::Fact),
    }
}
