//! Tells what the user typed from all else that Codex files as a message.

use hoarder_domain::conversation::{Block, Body};

use crate::sources::jsonl::{Object, tags};

/// The tags of context that is much the same in every session.
const CONTEXT: [&str; 6] = [
    "environment_context",
    "user_instructions",
    "skill",
    "recommended_plugins",
    "goal_context",
    "codex_internal_context",
];
/// The tags that tell the model of an event.
const EVENTS: [&str; 4] = ["turn_aborted", "subagent_notification", "hook_prompt", "user_action"];
const WARNINGS: [&str; 2] =
    ["Warning: apply_patch was requested via", "Warning: The maximum number of unified exec"];

/// The content in the field `key`: a string, or a list of parts.
pub fn blocks(holder: &Object<'_>, key: &str) -> Vec<Block> {
    match holder.string(key) {
        Some(text) => vec![Block::Text { text }],
        None => holder.list(key).iter().map(block).collect(),
    }
}

fn block(part: &Object<'_>) -> Block {
    match part.string("text") {
        Some(text) => Block::Text { text },
        None if part.kind() == "input_image" => {
            let media_type = |url: &str| Some(url.strip_prefix("data:")?.split_once(';')?.0.into());
            Block::Image { media_type: part.text("image_url").and_then(|url| media_type(&url)) }
        }
        None => Block::Other { kind: part.string("type") },
    }
}

pub fn system(content: Vec<Block>) -> Body {
    Body::System { content, sections: vec![], tools_added: vec![], tools_removed: vec![] }
}

/// What a message with the role `user` is.
pub fn of_user(content: Vec<Block>) -> Body {
    let own: Vec<_> = content.iter().filter_map(typed).collect();
    if !own.is_empty() {
        return Body::Prompt { content: own };
    }
    let text = Block::text_of(&content);
    command(&text).unwrap_or_else(|| match is_context(&text) {
        true => system(content),
        false => Body::Note { source: Some("Codex".into()), content, shown: true },
    })
}

/// The part of a block that the user typed.
fn typed(block: &Block) -> Option<Block> {
    let Block::Text { text } = block else { return Some(block.clone()) };
    let is_added = |tag| EVENTS.contains(&tag) || tag == "user_shell_command";
    let labels_image = matches!(tags::opening(text), Some("image" | "/image"))
        && text.find('>') == Some(text.len() - 1);
    let is_warning = WARNINGS.iter().any(|start| text.starts_with(start));
    if is_context(text) || tags::opening(text).is_some_and(is_added) || labels_image || is_warning {
        return None;
    }
    // An editor puts its open files before the request.
    let request =
        text.split_once("## My request for Codex:").map(|(_, request)| request.trim_start());
    Some(Block::Text { text: request.unwrap_or(text).into() })
}

fn is_context(text: &str) -> bool {
    text.trim_start().starts_with("# AGENTS.md instructions")
        || tags::opening(text).is_some_and(|tag| CONTEXT.contains(&tag))
}

/// A command that the user ran with `!`.
fn command(text: &str) -> Option<Body> {
    tags::opening(text).filter(|tag| *tag == "user_shell_command")?;
    let (command, rest) = text.split_once("<command>")?.1.split_once("</command>")?;
    let (status, output) = tags::inside(rest, "result")?.split_once("Output:")?;
    let exit_code = status.lines().find_map(|line| line.strip_prefix("Exit code: ")?.parse().ok());
    Some(Body::command(command.trim().into(), output.trim_matches('\n').into(), exit_code))
}

/// A compaction's summary, without the line that introduces it. One made by the server is encrypted,
/// and empty here.
pub fn summary(text: &str) -> String {
    let introduced = text.strip_prefix("Another language model started to solve this problem");
    introduced.and_then(|rest| rest.split_once('\n')).map_or(text, |(_, rest)| rest).trim().into()
}
