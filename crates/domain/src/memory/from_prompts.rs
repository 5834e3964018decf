//! Memories from what the user said: preferences, decisions and facts.
//!
//! The weaker a sentence's [`Setting`], the more plainly it must say that it is meant to last. What
//! is left out can still be found as a fallback.

use std::collections::HashMap;

use super::{
    MemoryKind, Speaker,
    learn::Candidate,
    prompt::{Prompt, Setting},
    statements::kind_of_statement,
    wording::{MAX_ORDER_SUBJECTS, Wording, stands_alone},
};
use crate::{
    conversation::Seen,
    is_among,
    language::{Cue, Firmness, Intent, Rules, one_line},
    search::is_stop_word,
};

/// Words that state a standing rule in a remark, but in a request only qualify its work.
const QUALIFIERS: &str = "avoid prefer rather constraint requirement remember forget whenever";
/// How an English prohibition opens.
const PROHIBITIONS: &str = "no, stop, dont, do not, i dont want, i do not want";
/// After "no", these begin a new clause, as in "no thats wrong".
const CONTRACTIONS: &str = "dont im lets thats theres theyre youre";

pub fn of(branch: &[Seen<'_>], rules: &Rules) -> Vec<Candidate> {
    let first_reply = branch.iter().position(Seen::is_reply).unwrap_or(branch.len());
    let texts = branch.iter().enumerate().filter(|(_, seen)| seen.is_prompt());
    let texts: Vec<_> = texts.map(|(position, seen)| (position, seen.words())).collect();
    let mut prompts: HashMap<_, _> =
        texts.iter().map(|(at, text)| (*at, Prompt::of(text, *at > first_reply))).collect();
    if let Some(prompt) = first_task(branch, first_reply).and_then(|at| prompts.get_mut(&at)) {
        prompt.is_first_task = true;
    }
    let candidate = |kind, position, sentence: &str| Candidate {
        condition: prompts[&position].condition(sentence),
        ..Candidate::new(kind, Speaker::User, position, one_line(sentence))
    };

    let mut candidates = Vec::new();
    for (position, _) in &texts {
        let prompt = &prompts[position];
        for sentence in &prompt.sentences {
            let kind = prompt.setting(sentence).and_then(|it| kind_of_statement(sentence, it));
            candidates.extend(kind.map(|kind| candidate(kind, *position, sentence)));
        }
    }
    // A rule that overturns a memory must become a memory too, however it is worded.
    let mut inherited = vec![None; rules.all.len()];
    for (number, rule) in rules.all.iter().enumerate() {
        let setting = prompts.get(&rule.position).and_then(|prompt| prompt.setting(&rule.text));
        let Some(setting) = setting else { continue };
        let inherits = inherited[number].filter(|_| setting > Setting::Pasted);
        let Some(kind) = kind_of_rule(&rule.text, &rule.intent, setting).or(inherits) else {
            continue;
        };
        let successor = rule.reversed_by.map(|by| (by, &rules.all[by].intent));
        successor.into_iter().for_each(|(by, _)| inherited[by] = Some(kind));
        // "Scratch that" means nothing out of context, so drop both it and the withdrawn rule.
        let is_withdrawn = successor.is_some_and(|(_, by)| !by.reverses(&rule.intent));
        if !is_withdrawn && rule.intent.subject().next().is_some() {
            candidates.push(candidate(kind, rule.position, &rule.text));
        }
    }
    candidates
}

/// The position of the prompt that the agent first replied to, if it went to work with its tools.
fn first_task(branch: &[Seen<'_>], first_reply: usize) -> Option<usize> {
    let (before, after) = branch.split_at(first_reply);
    let mut turn = after.iter().take_while(|seen| !seen.is_prompt());
    let works = turn.any(|seen| seen.entry().calls().next().is_some());
    before.iter().rposition(Seen::is_prompt).filter(|_| works)
}

fn kind_of_rule(sentence: &str, intent: &Intent, setting: Setting) -> Option<MemoryKind> {
    if intent.firmness < Firmness::Order || !stands_alone(sentence, intent) {
        return None;
    }
    let wording = Wording::of(sentence);
    let topic_words = wording.topic_words();
    if intent.firmness == Firmness::Standing {
        let lasts = match setting {
            Setting::Remark => true,
            Setting::Task => !wording.has(QUALIFIERS) || wording.opens_with("i prefer, we prefer"),
            Setting::Pasted => intent.has(&[Cue::Standing]) && !wording.has(QUALIFIERS),
        };
        return (lasts && topic_words > 0).then_some(MemoryKind::Preference);
    }
    let switches =
        intent.has(&[Cue::Use]) && intent.has(&[Cue::InsteadOf, Cue::NotBut, Cue::Change]);
    if intent.has(&[Cue::Decide]) {
        // "Go with the small one" answers a question that the quote would lack.
        let is_whole = topic_words >= 3
            || (topic_words == 2 && intent.has(&[Cue::Scope, Cue::InsteadOf, Cue::Because]))
            || (topic_words > 0 && !sentence.is_ascii());
        let only_mentions = wording.has("decision") && !wording.opens_with("decision");
        let decides = setting > Setting::Pasted && is_whole && !only_mentions;
        return decides.then_some(MemoryKind::Decision);
    }
    let is_general = topic_words > 0
        && (2..=MAX_ORDER_SUBJECTS).contains(&intent.subject().count())
        && !wording.sets_task()
        && !wording.is_about_one_step();
    let picks = intent.opens_with(Cue::Use)
        && intent.has(&[Cue::Scope, Cue::Not, Cue::Dont])
        && !wording.opens_with("use the, use a, use an, use your");
    match () {
        () if setting < Setting::Remark || !is_general => None,
        () if switches => Some(MemoryKind::Decision),
        () if intent.has(&[Cue::Must]) || forbids(sentence, intent, &wording) => {
            Some(MemoryKind::Preference)
        }
        () => picks.then_some(MemoryKind::Decision),
    }
}

/// "No mocks" and "stop adding comments" forbid, but "no, just push" and "stop the server" do not.
fn forbids(sentence: &str, intent: &Intent, wording: &Wording<'_>) -> bool {
    let next = |opening| wording.after_opening(opening).and_then(<[String]>::first);
    let is_answer = sentence.to_lowercase().contains("no,")
        || next("no more, no")
            .is_some_and(|word| is_stop_word(word) || is_among(CONTRACTIONS, word));
    intent.opens_with(Cue::Dont)
        && (!wording.has("no stop dont not")
            || wording.opens_with(PROHIBITIONS)
            || !sentence.is_ascii())
        && !is_answer
        && !wording.opens_with("no need, no problem, no worries, no idea, i dont want you")
        && next("stop").is_none_or(|word| word.ends_with("ing"))
}
