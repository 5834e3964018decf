//! Memories from prompts, replies and summaries: preferences, decisions and facts.

use std::collections::HashSet;

use super::{MemoryKind, Speaker, learn::Candidate};
use crate::{
    compaction::summary_by_others,
    conversation::Seen,
    language::{
        Cue, Firmness, Intent, Rules, approvals, names, one_line, prose, sentences, without_markup,
    },
};

/// A longer quote is too long to be a memory.
const MAX_QUOTE_CHARS: usize = 320;
/// A longer prompt with headings is a document, such as a skill, that the user only passed on.
const MAX_MESSAGE_BYTES: usize = 1000;

pub fn of_user(branch: &[Seen<'_>], rules: &Rules) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    let is_document = |seen: &Seen<'_>| {
        let text = seen.entry().text();
        text.len() > MAX_MESSAGE_BYTES
            && prose(&text).any(|line| line.starts_with("# ") || line.starts_with("##"))
    };
    let prompts = branch.iter().enumerate().filter(|(_, seen)| seen.is_prompt());
    let prompts: Vec<_> = prompts.filter(|(_, seen)| !is_document(seen)).collect();
    let is_long = |seen: &Seen<'_>| seen.entry().text().len() > MAX_MESSAGE_BYTES;
    let long: HashSet<_> =
        prompts.iter().filter(|(_, seen)| is_long(seen)).map(|(at, _)| *at).collect();
    let mut add = |kind, position, text: &str| {
        if prompts.binary_search_by_key(&position, |(at, _)| *at).is_err() {
            return;
        }
        candidates.push(Candidate { kind, speaker: Speaker::User, position, text: one_line(text) });
    };
    // A rule that overturns a memory must become a memory too, however it is worded.
    let mut inherited = vec![None; rules.all.len()];
    for (number, rule) in rules.all.iter().enumerate() {
        // A long prompt is often pasted text, with wrapped lines and a "must" for one task only.
        let is_deliberate = || {
            let is_firm =
                rule.intent.has(&[Cue::Dont, Cue::Decide]) && rule.text.ends_with(['.', '!', '。']);
            !long.contains(&rule.position) || rule.intent.firmness == Firmness::Standing || is_firm
        };
        let own = kind_of_rule(&rule.intent)
            .filter(|_| stands_alone(&rule.text, &rule.intent) && is_deliberate());
        let Some(kind) = own.or(inherited[number]) else { continue };
        let successor = rule.reversed_by.map(|by| (by, &rules.all[by].intent));
        successor.into_iter().for_each(|(by, _)| inherited[by] = Some(kind));
        // "Scratch that" means nothing out of context, so drop both it and the withdrawn rule.
        let is_withdrawn = successor.is_some_and(|(_, by)| !by.reverses(&rule.intent));
        if !is_withdrawn && rule.intent.subject().next().is_some() {
            add(kind, rule.position, &rule.text);
        }
    }
    for &(position, seen) in &prompts {
        for sentence in sentences(&seen.words()) {
            let intent = Intent::of(sentence);
            let informs =
                intent.has(&[Cue::Note, Cue::States]) && intent.firmness < Firmness::Order;
            if informs && intent.subject().count() >= 3 && stands_alone(sentence, &intent) {
                add(MemoryKind::Fact, position, sentence);
            }
        }
    }
    candidates
}

fn kind_of_rule(intent: &Intent) -> Option<MemoryKind> {
    let subject = intent.subject().count();
    let switches =
        intent.has(&[Cue::Use]) && intent.has(&[Cue::InsteadOf, Cue::NotBut, Cue::Change]);
    match intent.firmness {
        Firmness::Standing => Some(MemoryKind::Preference),
        Firmness::Order if intent.has(&[Cue::Decide]) => Some(MemoryKind::Decision),
        // A long order is a task.
        Firmness::Order if !(2..=10).contains(&subject) => None,
        Firmness::Order if switches => Some(MemoryKind::Decision),
        Firmness::Order if intent.has(&[Cue::Must]) || intent.begins_with(Cue::Dont) => {
            Some(MemoryKind::Preference)
        }
        Firmness::Order if intent.begins_with(Cue::Use) && intent.has(&[Cue::Scope, Cue::Not]) => {
            Some(MemoryKind::Decision)
        }
        _ => None,
    }
}

/// Memories from the agent's replies and from models' summaries. They are never preferences.
pub fn of_models(branch: &[Seen<'_>], rules: &Rules) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    let approved = approvals(branch).into_iter().filter(|approval| !approval.is_choice);
    let approved: Vec<_> = approved.map(|approval| approval.proposal).collect();
    for (position, seen) in branch.iter().enumerate() {
        let (speaker, quotes) = if let Some(summary) = summary_by_others(seen) {
            (Speaker::Summary, listed_in(&summary))
        } else if seen.is_reply() {
            let is_approved = approved.binary_search(&position).is_ok();
            let is_report = seen.is_report(branch.get(position + 1));
            (Speaker::Assistant, said_in(&seen.words(), is_approved, is_report))
        } else {
            continue;
        };
        let candidate = |(kind, text)| Candidate { kind, speaker, position, text };
        candidates.extend(quotes.into_iter().map(candidate));
    }
    candidates.retain(|candidate| !rules.is_outdated(&candidate.text));
    candidates
}

/// At most one decision and one fact from a reply. Facts come only from reports, because what the
/// agent says between tool calls is mostly guesswork.
fn said_in(reply: &str, is_approved: bool, is_report: bool) -> Vec<(MemoryKind, String)> {
    let mut found: Vec<(MemoryKind, String)> = Vec::new();
    for sentence in sentences(reply).map(without_markup) {
        let intent = Intent::of(&sentence);
        let subject = intent.subject().count();
        let is_specific =
            subject >= 4 && (sentence.contains('`') || names(&sentence).next().is_some());
        let proposes = intent.has(&[Cue::Propose, Cue::Decide]) && subject >= 2;
        let decides = intent.has(&[Cue::Decide]) && intent.has(&[Cue::Because, Cue::InsteadOf]);
        let informs = intent.has(&[Cue::Cause, Cue::States]) && intent.firmness < Firmness::Order;
        let kind = match () {
            () if (is_approved && proposes) || decides => MemoryKind::Decision,
            () if is_report && is_specific && informs => MemoryKind::Fact,
            () => continue,
        };
        if stands_alone(&sentence, &intent) && found.iter().all(|(known, _)| *known != kind) {
            found.push((kind, one_line(&sentence)));
        }
    }
    // A short approved plan is stored whole, as one decision.
    let steps = prose(reply).filter(|line| line.starts_with(|c: char| c.is_ascii_digit())).count();
    let plan =
        one_line(&prose(reply).filter(|line| !line.contains('?')).collect::<Vec<_>>().join(" "));
    if is_approved && found.is_empty() && steps > 1 && plan.chars().count() <= MAX_QUOTE_CHARS {
        found.push((MemoryKind::Decision, plan));
    }
    found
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
    match () {
        () if !is_whole || is_about_itself || subject < 2 => None,
        () if heading.contains("decision") => Some(MemoryKind::Decision),
        () if heading.contains("constraint") || heading.contains("preference") => {
            binds.then_some(MemoryKind::Decision)
        }
        () => (heading.contains("critical context") && has_name && subject >= 4)
            .then_some(MemoryKind::Fact),
    }
}

/// Whether a sentence means the same to someone who has not read the conversation.
pub fn stands_alone(sentence: &str, intent: &Intent) -> bool {
    !intent.is_question
        && !intent.needs_context
        && !intent.begins_with(Cue::But)
        && !intent.has(&[Cue::Hedge, Cue::Temporary])
        && ![" the", " a", " an", " and", " of", ","].iter().any(|cut| sentence.ends_with(cut))
        && !sentence.starts_with('#')
        && !sentence.ends_with([':', '：'])
        && sentence.chars().count() <= MAX_QUOTE_CHARS
        && intent.subject().next().is_some()
}
