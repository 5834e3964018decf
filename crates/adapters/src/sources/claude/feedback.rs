//! Finds what the person typed in answer to a tool call, which Claude Code files as the call's result.

use hoarder_domain::conversation::Block;
use serde_json::Value;

use crate::sources::{
    injected::before,
    jsonl::{Object, tree},
};

const REFUSALS: [&str; 2] =
    ["The user doesn't want to proceed", "Permission for this tool use was denied"];
const LEAD_INS: [&str; 3] = ["the user said:\n", "The user said:\n", "reason for the rejection:"];

/// Takes the person's reason out of the result of a call that they rejected.
pub fn take_reason(content: &mut [Block]) -> Option<String> {
    let Block::Text { text } = content.first_mut()? else { return None };
    REFUSALS.iter().find(|opening| text.starts_with(**opening))?;
    let start =
        LEAD_INS.iter().filter_map(|lead_in| Some(text.find(lead_in)? + lead_in.len())).min()?;
    let reason = before(&text[start..], "\n\nNote: The user's next message").trim().to_owned();
    // This is Claude Code's text for the choice "Chat about this".
    if reason.is_empty() || reason.starts_with("The user wants to clarify") {
        return None;
    }
    text.truncate(text[..start].trim_end().len());
    Some(reason)
}

/// What the person typed in answer to the model's questions. The options are the model's words.
pub fn typed_answers(line: &Object<'_>) -> Option<String> {
    let result = line.object("toolUseResult");
    let answers = tree(result.raw("answers")?.get());
    let [questions, notes] = ["questions", "annotations"].map(|key| tree(result.json(key)));
    let mut typed = Vec::new();
    for question in questions.as_array()? {
        let (asked, options) = (question["question"].as_str()?, question["options"].as_array()?);
        let labels = options.iter().filter_map(|option| option["label"].as_str());
        // Several chosen options are joined by commas.
        let is_typed = |answer: &&str| {
            let rest =
                labels.clone().fold(answer.to_string(), |rest, label| rest.replacen(label, "", 1));
            rest.contains(char::is_alphanumeric)
        };
        typed.extend(answers.get(asked).and_then(Value::as_str).filter(is_typed));
        typed.extend(notes[asked]["notes"].as_str());
    }
    typed.dedup_by_key(|text| text.trim());
    Some(typed.join("\n")).filter(|text| !text.trim().is_empty())
}
