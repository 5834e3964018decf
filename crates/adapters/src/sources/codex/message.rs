//! Tells what the user typed from all else that Codex files as a message.

use hoarder_domain::conversation::{Block, Body, OTHER_AGENT};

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
/// The tags around a message from another agent.
const AGENTS: [&str; 2] = ["subagent_notification", "agent_message_board_notification"];
/// The tags around other messages that nobody typed.
const NOTICES: [&str; 3] = ["realtime_delegation", "startup_context", "user_verification_notice"];
/// The field in which current versions say who supplied each part, and its values for software.
const METADATA: &str = "internal_chat_message_metadata_passthrough";
const SOFTWARE: [&str; 5] = ["harness", "tool", "skills", "agents_md", "developer_instructions"];

/// The content in the field `key`: a string, or a list of parts.
pub fn blocks(holder: &Object<'_>, key: &str) -> Vec<Block> {
    holder.blocks(key, |part| Some(block(part)))
}

pub fn block(part: &Object<'_>) -> Block {
    match part.string("text") {
        Some(text) => Block::Text { text },
        None if part.kind() == "input_image" => {
            let media_type = |url: &str| Some(url.strip_prefix("data:")?.split_once(';')?.0.into());
            Block::Image { media_type: part.text("image_url").and_then(|url| media_type(&url)) }
        }
        None => Block::Other { kind: part.string("type") },
    }
}

/// Classifies a `message` that has the role `user` and this `content`.
pub fn of_user(content: Vec<Block>, message: &Object<'_>) -> Body {
    let parts = message.object(METADATA).list("content_item_metadata");
    let provenance = |at: usize| {
        let part = parts.get(at).filter(|_| parts.len() == content.len());
        part.map(|part| part.object("provenance").kind()).unwrap_or_default()
    };
    let is_typed = |(at, block): &(usize, &Block)| match block {
        Block::Text { text } => {
            !is_passive(text) && !is_from_software(text) && !SOFTWARE.contains(&&*provenance(*at))
        }
        _ => true,
    };
    let own: Vec<_> = content.iter().enumerate().filter(is_typed).map(|it| it.1.clone()).collect();
    if !own.is_empty() {
        return Body::Prompt { content: own };
    }
    let text = Block::text_of(&content);
    if let Some(body) = command(&text).or_else(|| goal(&text)) {
        return body;
    }
    if is_context(&text) || matches!(&*provenance(0), "agents_md" | "skills") {
        return Body::system(content);
    }
    let is_from_agent = tags::opening(&text).is_some_and(|tag| AGENTS.contains(&tag));
    Body::note(if is_from_agent { OTHER_AGENT } else { "Codex" }, content)
}

/// Whether a message with the role `user` starts a round of the model's work. Stored fingerprints
/// depend on this, so a new kind of message belongs in [`is_from_software`].
pub fn starts_round(content: &[Block]) -> bool {
    content.iter().any(|block| !matches!(block, Block::Text { text } if is_passive(text)))
}

/// Whether a text only informs the model.
fn is_passive(text: &str) -> bool {
    let is_added = |tag| EVENTS.contains(&tag) || tag == "user_shell_command";
    let is_warning = WARNINGS.iter().any(|start| text.starts_with(start));
    is_context(text)
        || tags::opening(text).is_some_and(is_added)
        || is_lone_tag(text, "image")
        || is_warning
}

/// Whether Codex wrote a text, in the cases that [`is_passive`] does not cover.
fn is_from_software(text: &str) -> bool {
    let is_whole = |tag| {
        (NOTICES.contains(&tag) || AGENTS.contains(&tag) || tag.starts_with("external_"))
            && text.trim_end().ends_with(&format!("</{tag}>"))
    };
    tags::opening(text).is_some_and(is_whole)
        || is_lone_tag(text, "audio")
        || text.starts_with("Warning: Your account was flagged for potentially high-risk")
}

/// Whether `text` only opens or closes the element `name`, which Codex puts around an attachment.
fn is_lone_tag(text: &str, name: &str) -> bool {
    tags::opening(text).is_some_and(|tag| tag.strip_prefix('/').unwrap_or(tag) == name)
        && text.find('>') == Some(text.len() - 1)
}

fn is_context(text: &str) -> bool {
    text.trim_start().starts_with("# AGENTS.md instructions")
        || tags::opening(text).is_some_and(|tag| CONTEXT.contains(&tag))
}

/// What the user typed after `/goal`.
fn goal(text: &str) -> Option<Body> {
    let rest = text.trim_start().strip_prefix(r#"<codex_internal_context source="user_goal">"#)?;
    let quoted = rest.trim_start().lines().next()?.strip_prefix("User set the goal: ")?;
    Some(Body::Prompt { content: vec![Block::Text { text: serde_json::from_str(quoted).ok()? }] })
}

/// A command that the user ran with `!`.
fn command(text: &str) -> Option<Body> {
    tags::opening(text).filter(|tag| *tag == "user_shell_command")?;
    let (command, rest) = text.split_once("<command>")?.1.split_once("</command>")?;
    let (status, output) = tags::inside(rest, "result")?.split_once("Output:")?;
    let exit_code = status.lines().find_map(|line| line.strip_prefix("Exit code: ")?.parse().ok());
    Some(Body::command(command.trim().into(), output.trim_matches('\n').into(), exit_code))
}

/// A compaction's summary, without the line that introduces it. A summary made by the server is
/// encrypted, so the result is empty.
pub fn summary(text: &str) -> String {
    let introduced = text.strip_prefix("Another language model started to solve this problem");
    introduced.and_then(|rest| rest.split_once('\n')).map_or(text, |(_, rest)| rest).trim().into()
}
