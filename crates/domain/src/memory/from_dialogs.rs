//! Decisions that the user took when the agent offered a choice.

use std::collections::HashMap;

use serde_json::Value;

use super::{MemoryKind, Speaker, learn::Candidate, wording::Wording};
use crate::{
    conversation::{Body, ModelView, Planning, Seen},
    language::{Cue, Intent, Rules, one_line, sentences},
    search::{is_stop_word, whole_words},
    tool_runs::{Planned, planned},
};

/// A longer question with its answer is too long to be a memory.
const MAX_DECISION_CHARS: usize = 400;
/// Only this many questions of a dialog are read, which keeps the time linear.
const MAX_QUESTIONS: usize = 16;
/// With fewer words on its topic, a decision says too little.
const MIN_TOPIC_WORDS: usize = 5;
/// Words of a question that asks for a choice, and not for what happened.
const CHOOSING: &str = "prefer should want";
/// Words of a question about the work in hand, and not about the project.
const THIS_TASK: &str = "next now proceed scope these this those";
/// Words of an answer that hands the work in, or puts it off.
const HANDING_IN: &str = "amend commit later merge pr push rebase skip";

pub fn of(branch: &[Seen<'_>], rules: &Rules) -> Vec<Candidate> {
    let calls = branch.iter().flat_map(|seen| seen.entry().calls());
    let mut calls: HashMap<_, _> = calls.map(|call| (&call.id, call)).collect();
    let mut candidates = Vec::new();
    for Planned { position, planning, .. } in planned(branch) {
        let Planning::Questions { asked, answers: Some(answers) } = planning else { continue };
        let Body::ToolResult { call_id, .. } = &branch[position].entry().body else { continue };
        let mut options = HashMap::new();
        if let Some(call) = calls.remove(call_id) {
            explanations(&call.arguments, &mut options);
        }
        let decided = asked.iter().take(MAX_QUESTIONS).filter_map(|question| {
            let answer = answer_to(question, &answers)?;
            let explanation = options.get(answer).copied().flatten().map(ModelView::masked);
            let [question, answer] = [question.as_str(), answer].map(ModelView::masked);
            lasting(&question, &answer, explanation.as_deref())
        });
        let candidate = |text| Candidate::new(MemoryKind::Decision, Speaker::User, position, text);
        candidates.extend(decided.filter(|text| !rules.is_outdated(text)).map(candidate));
    }
    candidates
}

/// Finds it in a list of `"question" → "answer"`. One with quotes of its own has no certain end.
fn answer_to<'a>(question: &str, answers: &'a str) -> Option<&'a str> {
    let (_, rest) = answers.split_once(&format!("\"{question}\" → \""))?;
    let (answer, after) = rest.split_once('"')?;
    (after.is_empty() || after.starts_with([',', ' ', '\n'])).then_some(answer)
}

/// Collects each option's explanation by its label. An option is an object of texts, of which the
/// first is the label and the second explains it. A label that two options share has none.
fn explanations<'a>(arguments: &'a Value, found: &mut HashMap<&'a str, Option<&'a str>>) {
    match arguments {
        Value::Array(items) => items.iter().for_each(|item| explanations(item, found)),
        Value::Object(fields) if fields.values().all(Value::is_string) => {
            let mut texts = fields.values().filter_map(Value::as_str);
            let Some(label) = texts.next() else { return };
            found.entry(label).and_modify(|known| *known = None).or_insert(texts.next());
        }
        Value::Object(fields) => fields.values().for_each(|field| explanations(field, found)),
        _ => {}
    }
}

/// The decision as a quote, if it says how the project should be and makes sense alone.
fn lasting(question: &str, answer: &str, explanation: Option<&str>) -> Option<String> {
    let answer = answer.trim_end_matches("(Recommended)").trim_end();
    let text = one_line(&match explanation.and_then(|text| sentences(text).next()) {
        Some(explanation) => format!("{question} → {answer}: {explanation}"),
        None => format!("{question} → {answer}"),
    });
    if text.chars().count() > MAX_DECISION_CHARS {
        return None;
    }
    let [asked, answered, whole] = [question, answer, &text].map(Wording::of);
    // "Release channel?" asks for a choice too.
    let is_choice =
        asked.has(CHOOSING) || !whole_words(question).iter().any(|word| is_stop_word(word));
    let is_about_work = asked.has(THIS_TASK) || answered.has(HANDING_IN) || whole.has("i me");
    let typed = explanation.is_none().then(|| Intent::of(answer));
    let is_open =
        |typed: Intent| typed.is_question || typed.has(&[Cue::Hedge, Cue::OutsideReference]);
    let is_settled = !typed.is_some_and(is_open) && !Intent::of(&text).has(&[Cue::Temporary]);
    // "Everything" and "both" point at options that the quote lacks.
    let is_whole = asked.topic_words() > 0
        && (answered.topic_words() > 0 || asked.opens_with("should"))
        && whole.topic_words() >= MIN_TOPIC_WORDS;
    (is_choice && !is_about_work && is_settled && is_whole).then_some(text)
}
