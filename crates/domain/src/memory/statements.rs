//! What the user says about a project without giving an order: its habits, how its parts should
//! behave, and where things are.

use super::{
    MemoryKind,
    prompt::Setting,
    wording::{MAX_ORDER_SUBJECTS, Wording, is_whole_and_firm, stands_alone},
};
use crate::{
    is_among,
    language::{Cue, Firmness, Intent},
};

/// How a preference opens that may be meant for one request, if it is part of one.
const PLAIN_PREFERENCES: &str = "no need for, theres no need for, we dont need, we dont want, \
    i dont like, im fine, i dont care about";
/// How a sentence opens that speaks for the whole team, or of a habit, wherever it is said.
const HABITS: &str = "we dont use, we dont support, we dont care about, we should not, we shouldnt, \
    we should never, we should always, we should only, we always, we never, we only, we usually, \
    we use, i usually, i never use";
/// How the user asks the agent to remember something about them.
const REMINDERS: &str = "remember that i, remember that id, remember that we, remember that wed, \
    remember i, remember id, remember we, remember wed";
/// With this many words on its topic, a reminder is clear even if it has an "it".
const CLEAR_TOPIC_WORDS: usize = 5;
/// Words that make a wish hold for every case.
const UNIVERSALS: &str = "always any default every never only";
/// Subjects of "should" that are no part of the project.
const PRONOUNS: &str = "i it that there they which you";
/// Words of a sentence that locates a fault or one of its traces, which will soon be gone.
const FAULTS: &str = "bug error failure fix issue log logs output plan problem screenshot tmp";

pub fn kind_of_statement(sentence: &str, setting: Setting) -> Option<MemoryKind> {
    if setting == Setting::Pasted {
        return None;
    }
    let intent = Intent::of(sentence);
    if intent.has(&[Cue::Standing, Cue::Always, Cue::Never]) && reminds(sentence, &intent) {
        return Some(MemoryKind::Preference);
    }
    if !stands_alone(sentence, &intent) {
        return None;
    }
    let (wording, subjects) = (Wording::of(sentence), intent.subject().count());
    // A sentence on what should be shown, with the text in quotes, asks for one change.
    if wording.has("should shouldnt") && !wording.has(UNIVERSALS) && sentence.contains(['"', '“'])
    {
        return None;
    }
    let is_brief = subjects <= MAX_ORDER_SUBJECTS && wording.topic_words() >= 2;
    // "I want to", "I want you" and "I want a" ask for work.
    let wishes = wording.opens_with("i want") && subjects <= 4 && !wording.has("to you a an");
    let is_meant_to_last =
        setting == Setting::Remark || (wording.is_deliberate && !wording.is_about_one_step());
    let prefers = wording.opens_with(HABITS)
        || (is_meant_to_last && (wishes || wording.opens_with(PLAIN_PREFERENCES)));
    let informs = intent.firmness < Firmness::Order
        && ((intent.has(&[Cue::Note, Cue::States]) && subjects >= 3)
            || locates(sentence, &wording));
    match () {
        () if is_brief && prefers => Some(MemoryKind::Preference),
        () if informs => Some(MemoryKind::Fact),
        () => (is_brief && setting == Setting::Remark && specifies(&wording))
            .then_some(MemoryKind::Decision),
    }
}

/// Whether it is like "remember that I'd rather mock the clock than sleep in tests".
fn reminds(sentence: &str, intent: &Intent) -> bool {
    let wording = Wording::of(sentence);
    let is_clear = !intent.needs_context || wording.topic_words() >= CLEAR_TOPIC_WORDS;
    wording.opens_with(REMINDERS)
        && is_clear
        && wording.topic_words() > 0
        && is_whole_and_firm(sentence, intent)
}

/// Whether it says how every thing of a kind should behave. Said of one thing, that is a task.
fn specifies(wording: &Wording<'_>) -> bool {
    let Some((subject, _)) = wording.around("should") else { return false };
    (1..=4).contains(&subject.len())
        && !subject.iter().any(|word| is_among(PRONOUNS, word))
        && wording.topic_words() >= 3
        && wording.has(UNIVERSALS)
}

/// Whether it is like "the backend is in ../server".
fn locates(sentence: &str, wording: &Wording<'_>) -> bool {
    let words: Vec<_> = sentence.split(' ').collect();
    let [subject @ .., "is" | "are", "in" | "at" | "under", place] = &words[..] else {
        return false;
    };
    (1..=4).contains(&subject.len()) && place.contains('/') && !wording.has(FAULTS)
}
