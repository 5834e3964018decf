//! Tells what the user typed from all else that Claude Code files under the role `user`.

use hoarder_domain::conversation::{Block, Body, PARENT_AGENT, SLASH_COMMAND};

use crate::sources::{injected, jsonl::tags};

/// The tags that Claude Code adds before or after a prompt or a tool's result.
const ADDED: [&str; 4] = ["system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics"];
/// The tags that start a message which Claude Code wrote itself.
const INJECTED: [&str; 11] = [
    "cross-session-message",
    "agent-message",
    "task-notification",
    "bash-notification",
    "agent-notification",
    "teammate-message",
    "local-command-stdout",
    "local-command-stderr",
    "user-prompt-submit-hook",
    "session-start-hook",
    "tick",
];
/// How Claude Code's notices begin that have no tag.
const NOTICES: [&str; 2] = ["[Request interrupted by user", "Operation stopped by hook"];
/// The built-in commands whose arguments are a request to the model.
const REQUESTS: [&str; 3] = ["/btw", "/goal", "/plan"];
const CLAUDE_CODE: &str = "Claude Code";

/// What a message with the role `user` really is.
pub enum UserMessage {
    /// The user's own words.
    Prompt(Vec<Block>),
    /// A slash command, or the warning that comes before one.
    Slash(Body),
    /// A plan that the user approved, and what they said about it.
    Plan(Body, Option<String>),
    /// A command after `!`, whose output is the next message.
    Command(String),
    /// The output of a command after `!`.
    Output(String),
    /// Claude Code's own text.
    Injected(Body),
}

impl UserMessage {
    /// `injected` says that Claude Code marked the message as not the user's.
    pub fn of(content: Vec<Block>, injected: bool) -> Self {
        let own = without_additions(content.clone());
        let text = Block::text_of(&own);
        let (plan, feedback) = text.split_once("\n\nUser feedback on this plan: ").unzip();
        if let Some(plan) = injected::plan(plan.unwrap_or(&text)) {
            return Self::Plan(plan, feedback.map(Into::into));
        }
        let inside = |tag| tags::inside(&text, tag).unwrap_or_default().trim();
        match tags::opening(&text) {
            Some("local-command-caveat") => Self::Slash(hidden_note(content)),
            Some("fork-boilerplate") => {
                let directive =
                    text.rsplit_once("Your directive:").map_or(&*text, |(_, rest)| rest);
                Self::Injected(injected::note(PARENT_AGENT, &text, directive))
            }
            _ if injected => Self::Injected(hidden_note(content)),
            Some("bash-input") => Self::Command(inside("bash-input").into()),
            Some("bash-stdout" | "bash-stderr") => Self::Output(
                format!("{}\n{}", inside("bash-stdout"), inside("bash-stderr")).trim().into(),
            ),
            Some(first @ ("command-name" | "command-message")) => {
                let arguments = inside("command-args");
                let text = format!("{} {arguments}", inside("command-name")).trim().into();
                // A custom command goes to the model, and starts with `<command-message>`.
                let is_for_model =
                    first == "command-message" || REQUESTS.contains(&inside("command-name"));
                if is_for_model && !arguments.is_empty() {
                    return Self::Prompt(vec![Block::Text { text }]);
                }
                Self::Slash(Body::note(SLASH_COMMAND, vec![Block::Text { text }]))
            }
            Some(tag) if INJECTED.contains(&tag) => Self::Injected(own_note(own)),
            _ if NOTICES.iter().any(|start| text.starts_with(start)) => {
                Self::Injected(own_note(own))
            }
            _ if own.is_empty() => Self::Injected(hidden_note(content)),
            _ => Self::Prompt(own),
        }
    }

    /// Whether the user can rewind to just before this message.
    pub fn begins_turn(&self) -> bool {
        matches!(self, Self::Prompt(_) | Self::Plan(..) | Self::Slash(_) | Self::Command(_))
    }
}

/// Text of Claude Code's that it does not show.
fn hidden_note(content: Vec<Block>) -> Body {
    Body::Note { source: Some(CLAUDE_CODE.into()), content, shown: false }
}

/// Text that Claude Code wrote itself.
pub fn own_note(content: Vec<Block>) -> Body {
    Body::note(CLAUDE_CODE, content)
}

/// `content` without reminders and the editor's context.
pub fn without_additions(mut content: Vec<Block>) -> Vec<Block> {
    content.retain_mut(|block| {
        let Block::Text { text } = block else { return true };
        let own = tags::without(text, &ADDED);
        if own.len() < text.len() {
            *text = own.to_owned();
        }
        !text.trim().is_empty()
    });
    content
}

/// A compaction's summary, without the instructions around it.
pub fn summary(text: &str) -> String {
    const CLOSINGS: [&str; 3] = [
        "\nIf you need specific details from before compaction",
        "\nPlease continue the conversation from where we left",
        "\nContinue the conversation from where it left off",
    ];
    let opened = text.strip_prefix("This session is being continued");
    let text = opened.and_then(|rest| rest.split_once('\n')).map_or(text, |(_, rest)| rest);
    let end = CLOSINGS.iter().filter_map(|closing| text.rfind(closing)).min();
    text[..end.unwrap_or(text.len())].trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_hook_says_when_it_stops_a_prompt_is_no_prompt() {
        let text = "Operation stopped by hook: Another session is active".into();
        let message = UserMessage::of(vec![Block::Text { text }], false);
        assert!(matches!(message, UserMessage::Injected(_)));
    }
}
