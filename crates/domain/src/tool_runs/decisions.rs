//! What the user decided in a dialog, which an agent records as the result of a tool.

use crate::conversation::{Body, Seen};

/// The tools with which agents ask the user to choose, in lower case and without underscores.
const ASKING_TOOLS: [&str; 6] = [
    "askuserquestion",
    "askuser",
    "askfollowupquestion",
    "requestuserinput",
    "question",
    "questionnaire",
];

pub enum Decision {
    /// The questions, each with the answer that the user gave.
    Answers(String),
    /// The text of a plan that the user approved.
    Plan(String),
}

/// The decision in a tool's result, with its secrets masked.
pub fn decision(seen: &Seen<'_>) -> Option<Decision> {
    let Body::ToolResult { tool: Some(tool), is_error: None | Some(false), .. } =
        &seen.entry().body
    else {
        return None;
    };
    let tool = tool.to_lowercase().replace('_', "");
    if tool == "exitplanmode" {
        let text = seen.words();
        let (_, plan) = text.split_once("## Approved Plan")?.1.split_once('\n')?;
        return Some(Decision::Plan(plan.into()));
    }
    let text = ASKING_TOOLS.contains(&tool.as_str()).then(|| seen.words())?;
    // Claude Code puts a sentence of its own on each side of `"question"="answer"`.
    let answers = match text.rsplit_once(". You can now continue") {
        Some((start, _)) => start.split_once(": ").map_or(start, |(_, answers)| answers),
        None => &text,
    };
    Some(Decision::Answers(answers.replace("\"=\"", "\" → \"")))
}
